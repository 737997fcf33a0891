#pragma once

// In a change feed without `missing_fields`, an update clears the fields that only other records
// name. This warns of a feed in which that happens.

#include "prepare/shape/context.hpp"
#include "prepare/shape/verdicts.hpp"

namespace stowline {

void warn_of_uneven_updates(const PrepareContext& context, const Verdicts& verdicts,
                            Findings& findings);

}  // namespace stowline
