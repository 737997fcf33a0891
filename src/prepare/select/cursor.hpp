#pragma once

// Incremental loading. A cursor is the highest value of a column that has been loaded, and marks
// the records that have it.

#include <optional>
#include <string>

#include "prepare/shape/shape.hpp"
#include "prepare/shape/verdicts.hpp"

namespace stowline {

struct CursorOutcome {
  /// The cursor to store, if it moved.
  std::optional<Cursor> next;
  /// The stored cursor, if records past it may be stored too. As text, "9" is the highest of "9"
  /// and "10", so a cursor that was kept in the other order may be behind rows that are loaded. A
  /// merge writes those again to the same effect; an append must not.
  std::optional<std::string> doubtful_start;
};

/// Drops the records behind the stored cursor, or below `initial_value` if there is none.
CursorOutcome apply_cursor(const PrepareContext& context, const LoadShape& shape,
                           Verdicts& verdicts, Findings& findings);

/// Drops the records past a `doubtful_start` that the table has. It stages them to find out, so
/// whatever is rejected or discarded must be gone by then.
void drop_loaded_in_other_order(const PrepareContext& context, const LoadShape& shape,
                                const std::string& start, Verdicts& verdicts);

/// Drops only the records below `initial_value`, as if no cursor were stored.
void apply_initial_value(const PrepareContext& context, const LoadShape& shape, Verdicts& verdicts);

}  // namespace stowline
