#pragma once

// A change feed under `missing_fields`. Each key's records are played in order against what is
// stored, so that the result is the same however the feed is cut into loads. What comes of them is
// staged as one row, with a mask of the columns that it sets and a flag for each list that it
// replaces.

#include <map>
#include <string>

#include "prepare/shape/shape.hpp"

namespace stowline {

/// Puts folded rows in place of the staged rows of `load`, which must hold every record that has an
/// op. `required` are the root's columns that must have a value, each with the reason.
void fold_changes(const PrepareContext& context, const LoadShape& shape,
                  const std::map<std::string, std::string>& required, PreparedLoad& load,
                  Findings& findings);

}  // namespace stowline
