#pragma once

// `schema_evolution: strict`, under which a load may not change tables that are stored.

#include <string>
#include <vector>

#include "prepare/fit/part_fitter.hpp"

namespace stowline {

/// Refuses the `changes` to the tables of `root`, but for columns that Stowline fills itself.
/// `parts` tell which value asked for a variant.
void refuse_schema_changes(const std::string& root, const LoadShape& shape,
                           const std::vector<SchemaChange>& changes,
                           const std::vector<FittedPart>& parts);

}  // namespace stowline
