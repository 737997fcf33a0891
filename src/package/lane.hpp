#pragma once

// A lane holds the values of one kind that a part has for one column. A column with integers and
// text has two lanes, so that its type need not be chosen yet.

#include <arrow/array/array_binary.h>

#include <cstdint>
#include <memory>

#include "package/manifest.hpp"
#include "schema/arrow_cells.hpp"

namespace stowline {

namespace part_field {
/// In a part whose JSON had nulls, where dlt's `discard_row` would look at them: the columns that
/// the row sets to null, each followed by a line break.
inline constexpr const char* nulls = "_stowline_nulls";
}  // namespace part_field

/// The type of the array that holds values of a kind.
DataType lane_type(Kind kind);

/// Whether a plain cast gives every value of the lane its column's type, unchanged.
bool warehouse_can_cast(const LaneInfo& lane, const Column& column);

/// A lane with its values, one slot for each row of its part.
struct Lane {
  LaneInfo info;
  ArrayPtr values;
  ArrayPtr spellings;  ///< Null when no value needs one.

  [[nodiscard]] bool has(std::int64_t row) const { return values->IsValid(row); }
  /// The text of the result points into this lane.
  [[nodiscard]] Value at(std::int64_t row) const;
  /// This root lane, repeated for nested rows that belong to the given root rows.
  [[nodiscard]] Lane inherited_by(const ArrayPtr& root_rows) const;
};

}  // namespace stowline
