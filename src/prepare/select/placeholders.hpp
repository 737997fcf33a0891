#pragma once

// The values of `extra_placeholders`, which a user's SQL may name: constants, and the minimum, the
// maximum or the distinct values of a column in the records that are left.

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "prepare/shape/shape.hpp"
#include "prepare/shape/verdicts.hpp"

namespace stowline {

using PlaceholderValue = std::variant<Literal, std::vector<Literal>>;
using PlaceholderValues = std::map<std::string, PlaceholderValue>;

/// The `extra_placeholders` that are constants.
PlaceholderValues constant_placeholders(const TableOptions& options);
/// Adds those that come from the records. They leave out nulls, which SQL's IN never matches.
void derive_placeholders(const PrepareContext& context, const LoadShape& shape,
                         const Verdicts& verdicts, PlaceholderValues& values);

}  // namespace stowline
