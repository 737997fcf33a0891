#pragma once

// The stage between a package of records and the plan that writes them: it shapes the tables,
// selects the records and fits their values.

#include <optional>
#include <string>
#include <vector>

#include "plan/dlt_merge.hpp"
#include "plan/prepared_load.hpp"
#include "prepare/select/placeholders.hpp"
#include "prepare/shape/context.hpp"

namespace stowline {

struct Preparation {
  PreparedLoad load;
  /// The cursor to store with the load, if it moved.
  std::optional<Cursor> cursor;
  PlaceholderValues placeholders;
  /// Fields that were null throughout, as `table.column`.
  std::vector<std::string> null_fields;
  Findings findings;
  /// Set where a merge must leave the rows and ids that dlt would.
  std::optional<DltMerge> dlt_merge;
};

/// Fits one root table's packed records to the warehouse, decides all that the load alone can
/// decide, and stages the rows that are left. It changes nothing in the warehouse.
Preparation prepare(const PrepareContext& context);

}  // namespace stowline
