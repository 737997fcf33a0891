#pragma once

// Decides how the values of an incremental cursor are ordered. In a text column they are ordered as
// numbers if they are all strings of digits, except under `compat: dlt`.

#include <optional>

#include "prepare/select/digit_order.hpp"
#include "prepare/select/owned_cell.hpp"
#include "prepare/shape/shape.hpp"

namespace stowline {

struct CursorOrder {
  bool as_numbers = false;
  /// The values are ordered as text, and as numbers they would give another result.
  bool is_doubtful = false;

  /// What to compare in a value's place. It points into the value.
  [[nodiscard]] Cell rank(const Cell& value) const {
    return as_numbers ? number_rank(value.text) : value;
  }
};

/// Reads the load's cursor values, if they are text. `start` is where the load starts from. Dropped
/// records count too, so that every pass over a load finds the same order.
CursorOrder find_cursor_order(const PrepareContext& context, const LoadShape& shape,
                              const std::optional<OwnedCell>& start);

/// Whether both are strings of digits, and compare one way as text and another as numbers.
bool orders_disagree(std::string_view left, std::string_view right);

}  // namespace stowline
