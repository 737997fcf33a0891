#include "dlt/segment_settler.hpp"

#include <arrow/array/array_primitive.h>
#include <arrow/buffer.h>

#include <numeric>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "dlt/row_typer.hpp"
#include "normalize/row_ids.hpp"
#include "prepare/shape/segment_reader.hpp"
#include "schema/dlt_ids.hpp"
#include "schema/names.hpp"

namespace stowline {
namespace {

// dlt takes a row's own scalars first, and then its objects from the last to the first.
void sort_as_flattened(std::vector<Lane>& lanes, const Part& part) {
  std::map<std::string, std::vector<std::ptrdiff_t>> ranks;
  std::map<std::string, std::ptrdiff_t> objects;
  for (const LaneInfo& lane : part.lanes) {
    std::vector<std::ptrdiff_t> rank;
    for (auto at = lane.path.find('.'); at != std::string::npos; at = lane.path.find('.', at + 1))
      rank.push_back(objects.emplace(lane.path.substr(0, at), -std::ssize(objects)).first->second);
    ranks.emplace(lane.column, std::move(rank));
  }
  std::ranges::stable_sort(lanes, {}, [&](const Lane& lane) { return ranks[lane.info.column]; });
}

ArrayPtr positions_array(const std::vector<std::int64_t>& positions) {
  CellBuilder builder(DataType::of(TypeName::Bigint));
  for (std::int64_t i = 0; i < std::ssize(positions); ++i) builder.set(i, {.whole = positions[i]});
  return builder.finish(std::ssize(positions));
}

class SegmentSettler {
 public:
  SegmentSettler(const SettleJob& job, const PackedLoad& load, std::size_t index, bool may_grow)
      : job_(job),
        load_(load),
        index_(index),
        may_grow_(may_grow),
        reader_(job.files, load, index),
        copies_(job.schema.propagation(load.table)) {
    copies_.erase(link::root_id);
  }

  // The old parts stay as they are, so that an attempt can be given up.
  Segment run() && {
    Segment settled{.first_source = reader_.segment().first_source};
    for (const Part& part : reader_.segment().parts) {
      Part made = settle(part);
      if (made.rows == 0 && part.rows > 0 && part.table.empty()) break;
      if (made.rows > 0 || part.table.empty()) settled.parts.push_back(std::move(made));
    }
    return settled;
  }

 private:
  // dlt does not link a row that has its own id to its parent, and the links cannot be null.
  std::vector<std::string> nested_links(const Part& part, const JobTable& table) {
    const bool has_own_ids = reader_.has_field(part, own_ids_field);
    if (table.target_of(link::id) != nullptr &&
        has_own_ids == (table.target_of(link::parent_id) != nullptr))
      fail(ErrorKind::Data, "only some rows of {} have a {} of their own", table.name, link::id);
    if (has_own_ids) return {link::id};
    return {link::parent_id, link::list_index, link::id};
  }

  [[nodiscard]] TypingRules rules_for(const Part& part) {
    TypingRules rules{.schema = job_.schema,
                      .table = job_.schema.table(table_name(load_.table, part.table)),
                      .frame_nested = job_.frame_nested ? &*job_.frame_nested : nullptr,
                      .may_grow = may_grow_};
    if (job_.frame_nested) return rules;
    rules.links = {link::load_id, link::id};
    if (!part.table.empty()) rules.links = nested_links(part, rules.table);
    if (!part.table.empty() && load_.options.root_key == true)
      rules.links.insert(rules.links.begin(), link::root_id);
    return rules;
  }

  void add_copies(const Part& part, std::vector<Lane>& lanes) {
    for (const auto& [to, from] : copies_) {
      const PackedTable* packed = find_by(load_.tables, &PackedTable::name, part.table);
      if (contains(packed->columns, to) || is_reserved_column(to, Layout::Linked))
        fail(ErrorKind::Data, "propagation would overwrite the column {} of nested rows", to);
      std::vector<Lane> originals = reader_.own_lanes(reader_.root(), from);
      if (from == link::id) originals = {{.values = reader_.field(reader_.root(), link::id)}};
      if (from == link::load_id) {
        CellBuilder ids({});
        for (std::int64_t row = 0; row < reader_.root().rows; ++row)
          ids.set(row, {.text = job_.load_id});
        originals = {{.values = ids.finish(reader_.root().rows)}};
      }
      for (const Lane& original : originals) {
        lanes.push_back(original.inherited_by(reader_.field(part, part_field::root_row)));
        lanes.back().info.column = to;
      }
    }
  }

  // Records that repeat a key share an id, so a row is known by its record too.
  std::pair<std::int64_t, std::string> row_key(const Part& part, std::int64_t row, const char* id) {
    return {reader_.root_row(part, row), std::string(cell_at(*reader_.field(part, id), row).text)};
  }

  std::vector<std::int64_t> type_rows(const Part& part, RowTyper& typer) {
    std::vector<std::int64_t> kept;
    kept.reserve(static_cast<std::size_t>(part.rows));
    const bool may_be_orphans = !discarded_.empty();
    for (std::int64_t row = 0; row < part.rows; ++row) {
      const bool is_orphan =
          may_be_orphans && discarded_.contains(row_key(part, row, link::parent_id));
      if (!is_orphan && typer.add_row(row)) {
        kept.push_back(row);
      } else {
        discarded_.insert(row_key(part, row, link::id));
      }
    }
    return kept;
  }

  Part settle(const Part& part) {
    const TypingRules rules = rules_for(part);
    std::map<std::string, int> counts;
    for (const LaneInfo& lane : part.lanes) ++counts[lane.column];
    std::vector<LaneInfo> unchanged;
    std::vector<Lane> busy;
    for (const LaneInfo& lane : part.lanes) {
      if (counts[lane.column] == 1 && is_plainly_fit(lane, rules)) {
        unchanged.push_back(lane);
      } else {
        busy.push_back(reader_.lane(part, lane));
      }
    }
    sort_as_flattened(busy, part);
    if (!part.table.empty()) add_copies(part, busy);
    RowTyper typer(rules, busy);
    const std::vector<std::int64_t> kept = type_rows(part, typer);
    if (part.table.empty()) kept_roots_ = kept;
    for (std::size_t i = 0; i < busy.size(); ++i) {
      if (typer.is_unchanged(i)) unchanged.push_back(busy[i].info);
    }
    std::vector<Lane> made = typer.finish(part.rows);
    if (job_.adds_id) made.push_back(new_ids(part.rows));

    Part settled = part;
    settled.rows = std::ssize(kept);
    const bool is_same = made.empty() && unchanged.size() == part.lanes.size() &&
                         settled.rows == part.rows &&
                         std::ssize(kept_roots_) == reader_.root().rows;
    settled.lanes = std::move(unchanged);
    if (!is_same && (settled.rows > 0 || part.rows == 0)) rewrite(part, kept, made, settled);
    for (LaneInfo& lane : settled.lanes) {
      // Each value was checked against it, so the warehouse can cast them.
      if (is_number(lane.kind)) lane.source_type = rules.table.target_of(lane.column)->stored;
    }
    return settled;
  }

  [[nodiscard]] Lane new_ids(std::int64_t rows) const {
    RowIds ids(RowIds::Seed::random(), index_);
    std::vector<std::uint32_t> numbers(static_cast<std::size_t>(rows));
    std::iota(numbers.begin(), numbers.end(), ids.reserve(static_cast<std::uint32_t>(rows)));
    return {.info = {.column = link::id, .path = link::id}, .values = ids.render(numbers)};
  }

  // The fields that belong to no lane: ids, and places in the input.
  std::vector<NamedArray> other_fields(const Part& part) {
    std::set<std::string> of_lanes;
    for (const LaneInfo& lane : part.lanes) of_lanes.insert({lane.field, lane.spelling_field});
    std::vector<NamedArray> fields;
    for (const std::string& name : reader_.file(part).field_names()) {
      if (!of_lanes.contains(name)) fields.push_back({name, reader_.field(part, name)});
    }
    return fields;
  }

  [[nodiscard]] ArrayPtr renumbered_roots(const arrow::Array& root_rows) const {
    std::vector<std::int32_t> numbers(static_cast<std::size_t>(root_rows.length()));
    for (std::int64_t row = 0; row < root_rows.length(); ++row) {
      numbers[row] = static_cast<std::int32_t>(
          std::ranges::lower_bound(kept_roots_, cell_at(root_rows, row).whole) -
          kept_roots_.begin());
    }
    return std::make_shared<arrow::Int32Array>(root_rows.length(),
                                               arrow::Buffer::FromVector(std::move(numbers)));
  }

  void rewrite(const Part& part, const std::vector<std::int64_t>& kept,
               const std::vector<Lane>& made, Part& settled) {
    std::vector<NamedArray> fields = other_fields(part);
    for (const LaneInfo& lane : settled.lanes) {
      for (const std::string& name : {lane.field, lane.spelling_field}) {
        if (!name.empty()) fields.push_back({name, reader_.field(part, name)});
      }
    }
    for (const Lane& lane : made) {
      settled.lanes.emplace_back(lane.info).field = lane.info.column;
      fields.push_back({lane.info.column, lane.values});
    }
    const ArrayPtr rows = settled.rows < part.rows ? positions_array(kept) : nullptr;
    std::map<std::string, std::int64_t> values;
    for (NamedArray& field : fields) {
      if (rows) field.array = take(field.array, rows);
      if (field.name == part_field::root_row) field.array = renumbered_roots(*field.array);
      values[field.name] = field.array->length() - field.array->null_count();
    }
    for (LaneInfo& lane : settled.lanes) lane.values = values.at(lane.field);
    settled.file.replace_extension("typed.parquet");
    const WrittenFile written = write_parquet(job_.files, settled.file, fields);
    settled.bytes = written.bytes;
    settled.checksum = written.checksum;
  }

  const SettleJob& job_;
  const PackedLoad& load_;
  std::size_t index_;
  bool may_grow_;
  SegmentReader reader_;
  std::map<std::string, std::string> copies_;
  std::vector<std::int64_t> kept_roots_;
  std::set<std::pair<std::int64_t, std::string>> discarded_;
};

}  // namespace

void settle_segments(const SettleJob& job, PackedLoad& load) {
  std::vector<std::optional<Segment>> settled(load.segments.size());
  const auto settle_in_order = [&](std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      fail_if_stopped(job.workers.stop);
      if (!settled[i]) settled[i] = SegmentSettler(job, load, i, /*may_grow=*/true).run();
    }
  };
  // A column never changes its type, so rows that need no new one come out the same in any order.
  // Most columns are there after the first segment.
  if (!job.is_ordered && !settled.empty()) {
    settle_in_order(1);
    for_each_index(job.workers, settled.size() - 1, [&](std::size_t i) {
      try {
        settled[i + 1] = SegmentSettler(job, load, i + 1, /*may_grow=*/false).run();
      } catch (const SchemaMustGrow&) {
        settled[i + 1].reset();
      } catch (const Error& error) {
        // An earlier row may yet give the column another type.
        if (error.kind() != ErrorKind::Data) throw;
      }
    });
  }
  settle_in_order(settled.size());

  const std::vector<Segment> packed = std::exchange(load.segments, {});
  for (std::size_t i = 0; i < packed.size(); ++i) {
    const Segment& segment = settled[i].value();
    for (const Part& part : packed[i].parts) {
      if (find_by(segment.parts, &Part::file, part.file) == nullptr) job.files.remove(part.file);
    }
    if (!segment.parts.empty()) load.segments.push_back(segment);
  }
}

}  // namespace stowline
