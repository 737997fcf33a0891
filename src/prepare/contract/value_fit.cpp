#include "prepare/contract/value_fit.hpp"

#include "package/lane.hpp"
#include "prepare/fit/column_fitter.hpp"
#include "schema/evolution.hpp"

namespace stowline {

bool takes_whole_lane(const TableOptions& options, const Column& column, const LaneInfo& lane) {
  // A cell that reads two ways lacks a hint and not a column, and fitting it says which hint.
  if (lane.kind == Kind::Ambiguous) return true;
  return warehouse_can_cast(lane, column) ||
         (is_string(lane.kind) && column.type.is(TypeName::Text) &&
          options.layout == Layout::Linked);
}

std::optional<Column> missing_variant(const TableOptions& options, const TableShape& table,
                                      const Columns& columns, const Column& column,
                                      const Value& value) {
  std::string scratch;
  if (!is_other_sort(options, value, column) && convert(value, column, scratch))
    return std::nullopt;
  const bool may_vary =
      conflict_rule(options) == TypeConflict::Variant && !table.exact.contains(column.name);
  auto variant = may_vary ? variant_that_fits(table, columns, column, value) : std::nullopt;
  if (!variant) return variant_columns(column.name, value.kind).front();
  if (columns.has(variant->name)) return std::nullopt;
  return variant;
}

}  // namespace stowline
