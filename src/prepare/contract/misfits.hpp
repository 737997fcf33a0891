#pragma once

// Finds the records that the warehouse cannot take, which only the commit can know: a package is
// made for no warehouse in particular. They are bad records, so they go to `rejects` or refuse the
// load.

#include <vector>

#include "prepare/shape/shape.hpp"
#include "prepare/shape/verdicts.hpp"

namespace stowline {

/// Whether the load must be looked through. It reads no part.
bool may_have_misfits(const PrepareContext& context);

/// Drops them among the records that are not dropped yet, and returns their positions.
std::vector<Position> reject_misfits(const PrepareContext& context, const LoadShape& shape,
                                     Verdicts& verdicts);

/// Refuses a column under a name that the warehouse keeps for itself.
void refuse_reserved_columns(const PrepareContext& context, const LoadShape& shape);

}  // namespace stowline
