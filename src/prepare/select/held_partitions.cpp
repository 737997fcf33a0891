#include "prepare/select/held_partitions.hpp"

#include <mutex>

#include "base/fail.hpp"
#include "prepare/fit/column_fitter.hpp"
#include "prepare/fit/segment_tasks.hpp"

namespace stowline {
namespace {

PartitionSet listed_partitions(PartitionSet set, const std::vector<Constant>& values) {
  for (const Constant& value : values) {
    // A month or a year may be written without its first day.
    std::optional<std::string> text = value.text;
    const auto* unit = std::get_if<Granularity>(&set.partitioning().rule);
    if (text && unit != nullptr && *unit == Granularity::Year && text->size() == 4) *text += "-01";
    if (text && unit != nullptr && *unit >= Granularity::Month && text->size() == 7) *text += "-01";
    set.add({{}, text});
    // A date among hourly partitions means all its hours.
    for (int hour = 1;
         text && unit != nullptr && *unit == Granularity::Hour && parse_date(*text) && hour < 24;
         ++hour) {
      set.add(Literal::of_text(fmt::format("{} {:02}:00", *text, hour)));
    }
  }
  if (!set.out_of_range().empty())
    fail(ErrorKind::Usage, "a listed partition lies outside {}", set.partitioning().describe());
  return set;
}

PartitionSet no_partitions(const LoadShape& shape) {
  const Partitioning& partitioning = shape.root().target.lineage.partitioning.value();
  return {partitioning, shape.root().target.columns.at(partitioning.column).type};
}

PartitionSet only_partitions(const LoadShape& shape, const WriteDisposition& write) {
  return listed_partitions(no_partitions(shape),
                           write.only_partitions.value_or(std::vector<Constant>()));
}

PartitionSet held_by_segment(FileSystem& files, const PackedLoad& load, const LoadShape& shape,
                             std::size_t index, const SegmentVerdicts& rows) {
  const WriteDisposition& write = load.options.write_disposition;
  const PartitionSet none = no_partitions(shape);
  const PartitionSet allowed = only_partitions(shape, write);
  const Partitioning& partitioning = none.partitioning();
  const DataType& type = shape.root().target.columns.at(partitioning.column).type;
  SegmentReader reader(files, load, index);
  const ArrayPtr values = fit_root_column(load.options, shape, reader, rows, partitioning.column);
  PartitionSet held = none;
  for (std::int64_t row = 0; row < values->length(); ++row) {
    // A record that only names a key to remove does not speak for the rest of its partition.
    const bool only_removes = rows[row] == Verdict::Remove &&
                              (values->IsNull(row) ||
                               (!shape.primary_key.empty() && write.moved_keys != MovedKeys::Keep));
    if (rows[row] == Verdict::Drop || only_removes) continue;
    const auto value = values->IsNull(row) ? std::nullopt : std::optional(cell_at(*values, row));
    if (!held.add(value)) continue;
    PartitionSet added = none;
    added.add(value);
    const bool out_of_range = !added.out_of_range().empty();
    if (!out_of_range && (!write.only_partitions || added.without(allowed).empty())) continue;
    fail_at(ErrorKind::Data, reader.locate(reader.root(), row), "{} is {}, which is outside {}",
            partitioning.column, value ? to_literal(*value, type).text.value() : "null",
            out_of_range
                ? fmt::format("the partitions of {}. Mend the value, or widen the range",
                              partitioning.describe())
                : "only_partitions. Leave the record out, or add its partition to the list");
  }
  return held;
}

}  // namespace

PartitionSet partitions_to_replace(const PrepareContext& context, const LoadShape& shape,
                                   const Verdicts& verdicts) {
  const WriteDisposition& write = context.options().write_disposition;
  PartitionSet partitions = listed_partitions(only_partitions(shape, write), write.partitions);
  std::vector<std::size_t> here;
  std::vector<std::size_t> away;
  for (std::size_t index = 0; index < context.load.segments.size(); ++index)
    (suits_a_task(context, verdicts.of(index)) ? away : here).push_back(index);
  std::mutex mutex;
  for_each_index(context.workers(), here.size(), [&](std::size_t i) {
    const PartitionSet held =
        held_by_segment(context.files, context.load, shape, here[i], verdicts.of(here[i]));
    const std::scoped_lock lock(mutex);
    partitions.add_all(held);
  });
  for (const Wire& result : run_on_segments(context, shape, TaskKind::Partitions, away)) {
    for (const Literal& member : unwired<std::vector<Literal>>(result)) partitions.add(member);
  }
  return partitions;
}

Wire run_partitions_task(const Wire& task, FileSystem& files) {
  const SegmentTask given = SegmentTask::from(task);
  const Verdicts all_written(given.load);
  PartitionSet held = no_partitions(given.shape);
  for (std::size_t index = 0; index < given.load.segments.size(); ++index)
    held.add_all(held_by_segment(files, given.load, given.shape, index, all_written.of(index)));
  std::vector<Literal> members = held.starts();
  if (held.has_null()) members.emplace_back();
  return wired(members);
}

}  // namespace stowline
