#include "prepare/cells/csv_load.hpp"

#include <fmt/format.h>

#include "base/containers.hpp"
#include "prepare/cells/root_rewriter.hpp"
#include "prepare/shape/logical_columns.hpp"
#include "schema/names.hpp"

namespace stowline {

CsvLoad::CsvLoad(const PrepareContext& context)
    : context_(&context), load_(context.load), forms_(load_.sources.size()) {
  for (std::size_t form = 0; form < load_.csv_forms.size(); ++form) {
    for (const std::int32_t source : load_.csv_forms[form].sources)
      forms_.at(static_cast<std::size_t>(source)) = form;
  }
  const TableOptions& options = context.options();
  const auto family = context.snapshot.family(load_.table);
  if (family.contains(load_.table) && !options.write_disposition.recreate)
    stored_ = with_logical_columns(family.at(load_.table), load_, context.capabilities.sql.names);

  const PackedTable* root = find_by(load_.tables, &PackedTable::name, "");
  const auto resolve = [&](const std::string& spelling) {
    return NameResolver(options).resolve(spelling, {}, [&](const std::string& name) {
      return (root != nullptr && contains(root->columns, name)) || stored_column(name) != nullptr;
    });
  };
  for (const auto& [spelling, hint] : options.columns) hints_.emplace(resolve(spelling), hint);
  for (const std::string& spelling : options.primary_key) keys_.insert(resolve(spelling));
  for (const std::string& spelling : options.merge_key) keys_.insert(resolve(spelling));
}

const Column* CsvLoad::stored_column(const std::string& name) const {
  return stored_ ? stored_->columns.find(name) : nullptr;
}

const ColumnHint& CsvLoad::hint(const std::string& column) const {
  return at_or_empty(hints_, column);
}

std::optional<DataType> CsvLoad::fixed_type(const std::string& column) const {
  if (auto declared = declared_type(hint(column))) return declared;
  const Column* stored = stored_column(column);
  return stored != nullptr ? std::optional(stored->type) : std::nullopt;
}

std::map<std::string, std::vector<LaneInfo>> CsvLoad::lanes() const {
  std::map<std::string, std::vector<LaneInfo>> by_column;
  for (const Segment& segment : load_.segments) {
    for (const LaneInfo& lane : segment.parts.front().lanes) {
      if (lane.values > 0) by_column[lane.column].push_back(lane);
    }
  }
  return by_column;
}

std::optional<std::size_t> CsvLoad::form_of(const Segment& segment, const arrow::Array& sources,
                                            std::int64_t row) const {
  return forms_.at(static_cast<std::size_t>(segment.first_source + cell_at(sources, row).whole));
}

std::optional<Location> CsvLoad::find(const LaneFilter& chosen,
                                      const std::function<bool(const RootCell&)>& matches) const {
  for (std::size_t index = 0; index < load_.segments.size(); ++index) {
    SegmentReader reader(context_->files, load_, index);
    const Part& root = reader.root();
    for (const LaneInfo& info : root.lanes) {
      if (!chosen(info)) continue;
      const Lane lane = reader.lane(root, info);
      const arrow::Array& sources = *reader.field(root, part_field::source);
      for (std::int64_t row = 0; row < root.rows; ++row) {
        if (lane.has(row) && matches({.column = info.column,
                                      .value = lane.at(row),
                                      .form = form_of(reader.segment(), sources, row)}))
          return reader.locate(root, row);
      }
    }
  }
  return std::nullopt;
}

void CsvLoad::change(const LaneFilter& chosen, const Change& change) {
  ++changes_;
  for_each_index(context_->workers(), load_.segments.size(),
                 [&](std::size_t index) { change_segment(index, chosen, change); });
}

void CsvLoad::change_segment(std::size_t index, const LaneFilter& chosen, const Change& change) {
  SegmentReader reader(context_->files, load_, index);
  const Part& root = reader.root();
  std::set<std::string> columns;
  for (const LaneInfo& lane : root.lanes) {
    // CSV shares no segment with a source that has types.
    if (!lane.source_type && chosen(lane)) columns.insert(lane.column);
  }
  if (columns.empty()) return;
  const arrow::Array& sources = *reader.field(root, part_field::source);
  RootRewriter rewriter(reader);
  std::string scratch;
  for (const std::string& column : columns) {
    const std::vector<Lane> lanes = reader.own_lanes(root, column);
    std::vector<bool> is_chosen;
    is_chosen.reserve(lanes.size());
    for (const Lane& lane : lanes) is_chosen.push_back(chosen(lane.info));
    rewriter.rebuild(lanes, [&](std::size_t lane, std::int64_t row, const Value& value) {
      const auto form = is_chosen[lane] ? form_of(reader.segment(), sources, row) : std::nullopt;
      return form ? change({.column = column, .value = value, .form = form}, scratch) : value;
    });
  }
  load_.segments[index].parts.front() = rewriter.write(
      context_->files, context_->scratch_file(fmt::format("cells-{}-{}", changes_, index)));
}

}  // namespace stowline
