#include "prepare/contract/misfits.hpp"

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "package/rejects_file.hpp"
#include "prepare/contract/record_text.hpp"
#include "prepare/contract/value_fit.hpp"
#include "prepare/fit/column_fitter.hpp"
#include "schema/names.hpp"

namespace stowline {
namespace {

bool has_nul(const Value& value) {
  if (value.kind != Kind::Json && value.kind != Kind::Nested)
    return value.text.find('\0') != std::string_view::npos;
  for (auto at = value.text.find('\\'); at != std::string_view::npos;
       at = value.text.find('\\', at + 2)) {
    if (value.text.substr(at).starts_with("\\u0000")) return true;
  }
  return false;
}

bool may_be_too_wide(const Capabilities& capabilities, const Part& part) {
  constexpr std::size_t own_columns = 8;
  return capabilities.row_limit &&
         part.lanes.size() + own_columns > capabilities.row_limit->harmless_columns;
}

bool rejects_conflicts(const PrepareContext& context) {
  return conflict_rule(context.options()) == TypeConflict::Reject;
}

// The misfits of one segment.
struct SegmentMisfits {
  std::set<std::int64_t> root_rows;
  /// For the rejects file.
  std::string lines;
};

class MisfitSearch {
 public:
  MisfitSearch(const PrepareContext& context, const LoadShape& shape, std::size_t segment,
               const SegmentVerdicts& verdicts)
      : context_(context),
        shape_(shape),
        verdicts_(verdicts),
        reader_(context.files, context.load, segment) {}

  SegmentMisfits run() && {
    for (const Part& part : reader_.segment().parts) {
      if (rejects_conflicts(context_)) find_conflicts(part);
      if (!context_.capabilities.holds_nul) find_nuls(part);
      if (may_be_too_wide(context_.capabilities, part)) find_wide_rows(part);
    }
    if (reasons_.empty()) return {};
    if (context_.load.rejects_file.empty()) {
      const auto& [record, reason] = *reasons_.begin();
      fail_at(ErrorKind::Data, reader_.locate(reader_.root(), record),
              "{}, or set such records aside with rejects: FILE", reason);
    }
    SegmentMisfits found;
    for (const auto& [record, reason] : reasons_) found.root_rows.insert(record);
    for (const auto& [record, text] : record_texts(reader_, context_.load, found.root_rows))
      found.lines += reject_line(reader_.locate(reader_.root(), record), reasons_.at(record), text);
    return found;
  }

 private:
  void note(const Part& part, std::int64_t row, const std::string& reason) {
    const std::int64_t record = reader_.root_row(part, row);
    if (verdicts_[record] != Verdict::Drop) reasons_.try_emplace(record, reason);
  }

  void find_conflicts(const Part& part) {
    const TableOptions& options = context_.options();
    const TableShape& table = shape_.table(part.table);
    for (const LaneInfo& info : part.lanes) {
      const Column* column = table.target.columns.find(info.column);
      if (column == nullptr || takes_whole_lane(options, *column, info)) continue;
      const Lane lane = reader_.lane(part, info);
      for (std::int64_t row = 0; row < part.rows; ++row) {
        if (!lane.has(row) ||
            !missing_variant(options, table, table.target.columns, *column, lane.at(row)))
          continue;
        note(part, row, describe_misfit(info, lane.at(row), table, *column));
      }
    }
  }

  void find_nuls(const Part& part) {
    for (const LaneInfo& info : part.lanes) {
      if (!info.may_have_nul || info.inherited) continue;
      const Column* column = shape_.table(part.table).target.columns.find(info.column);
      // As text, JSON's escape is six plain characters.
      if (column == nullptr || (info.kind == Kind::Json && column->type.is(TypeName::Text)))
        continue;
      const Lane lane = reader_.lane(part, info);
      for (std::int64_t row = 0; row < part.rows; ++row) {
        if (!lane.has(row) || !has_nul(lane.at(row))) continue;
        note(part, row,
             fmt::format("the field {} has {}, and this warehouse cannot hold a NUL. Take that "
                         "character out",
                         shown(info.path), describe(lane.at(row))));
      }
    }
  }

  void find_wide_rows(const Part& part) {
    const RowLimit& limit = context_.capabilities.row_limit.value();
    const TableShape& shape = shape_.table(part.table);
    const Table& table = shape.target;
    RowLimit::Lengths of_every_row;
    constexpr std::size_t length_of_an_id = 12;
    for (const Column& column : table.columns) {
      auto& length = of_every_row.emplace_back();
      if (is_reserved_column(column.name, shape_.layout)) length = length_of_an_id;
      if (const auto constant = shape.constants.find(column.name);
          constant != shape.constants.end())
        length = constant->second.text.value_or("").size();
    }
    std::vector<std::pair<std::ptrdiff_t, Lane>> lanes;
    for (const LaneInfo& info : part.lanes) {
      if (const Column* column = table.columns.find(info.column))
        lanes.emplace_back(column - &*table.columns.begin(), reader_.lane(part, info));
    }
    std::string scratch;
    for (std::int64_t row = 0; row < part.rows; ++row) {
      RowLimit::Lengths lengths = of_every_row;
      for (const auto& [position, lane] : lanes) {
        if (lane.has(row)) lengths[position] = spelling_of(lane.at(row), scratch).size();
      }
      const std::size_t bytes = limit.bytes_of(table.columns, lengths);
      if (bytes <= limit.most_bytes) continue;
      note(part, row,
           fmt::format("a row of {} would take {} bytes, and this warehouse allows {}. Keep "
                       "objects whole with max_table_nesting or a json column",
                       table.ref.name, bytes, limit.most_bytes));
    }
  }

  const PrepareContext& context_;
  const LoadShape& shape_;
  const SegmentVerdicts& verdicts_;
  SegmentReader reader_;
  /// By root row.
  std::map<std::int64_t, std::string> reasons_;
};

// The first value in a column.
std::pair<Location, std::string> first_use(const PrepareContext& context, const TableShape& table,
                                           const std::string& column) {
  for (std::size_t index = 0; index < context.load.segments.size(); ++index) {
    SegmentReader reader(context.files, context.load, index);
    const Part* part = find_by(reader.segment().parts, &Part::table, table.suffix);
    if (part == nullptr) continue;
    for (const Lane& lane : reader.own_lanes(*part, column)) {
      for (std::int64_t row = 0; row < part->rows; ++row) {
        if (lane.has(row)) return {reader.locate(*part, row), lane.info.path};
      }
    }
  }
  return {{}, column};
}

}  // namespace

bool may_have_misfits(const PrepareContext& context) {
  const Capabilities& capabilities = context.capabilities;
  return rejects_conflicts(context) ||
         std::ranges::any_of(context.load.segments, [&](const Segment& segment) {
           return std::ranges::any_of(segment.parts, [&](const Part& part) {
             return may_be_too_wide(capabilities, part) ||
                    (!capabilities.holds_nul &&
                     std::ranges::any_of(part.lanes, &LaneInfo::may_have_nul));
           });
         });
}

std::vector<Position> reject_misfits(const PrepareContext& context, const LoadShape& shape,
                                     Verdicts& verdicts) {
  if (!may_have_misfits(context)) return {};
  std::vector<SegmentMisfits> found(context.load.segments.size());
  for_each_index(context.workers(), found.size(), [&](std::size_t index) {
    found[index] = MisfitSearch(context, shape, index, verdicts.of(index)).run();
  });
  RejectsFile file(context.files, context.load.rejects_file);
  std::vector<Position> misfits;
  for (std::size_t index = 0; index < found.size(); ++index) {
    if (!found[index].lines.empty() && !context.is_dry_run) file.add(found[index].lines);
    for (const std::int64_t row : found[index].root_rows)
      misfits.push_back({.segment = index, .row = row});
  }
  for (const Position misfit : misfits) verdicts.at(misfit) = Verdict::Drop;
  return misfits;
}

void refuse_reserved_columns(const PrepareContext& context, const LoadShape& shape) {
  for (const TableShape& table : shape.tables) {
    for (const std::string& name : context.capabilities.reserved_columns) {
      const Column* column = table.target.columns.find(name);
      if (column == nullptr || column->name_to_create() != name) continue;
      const auto [place, path] = first_use(context, table, name);
      fail_at(ErrorKind::Data, place,
              "the field {} maps to {}.{}, a name that this warehouse keeps for a system column. "
              "Give it another with rename: {{{}: another_name}}",
              shown(path), table.target.ref.name, name, printable(path));
    }
  }
}

}  // namespace stowline
