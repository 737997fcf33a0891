#pragma once

// A resumed package may come after other loads of its table. Only the stored rows can tell whether
// those loads brought the same records, so these checks compare the two in the warehouse.

#include "prepare/shape/shape.hpp"
#include "prepare/shape/verdicts.hpp"

namespace stowline {

/// Refuses a package with records that the cursor has dropped although the table lacks them. Under
/// `force` it takes those records back in.
void rescue_passed_records(const PrepareContext& context, const LoadShape& shape,
                           Verdicts& verdicts);

/// Refuses a staged append whose records, or some of them, a later load has appended too.
void refuse_if_retried(const PrepareContext& context, const LoadShape& shape,
                       const PreparedLoad& load);

}  // namespace stowline
