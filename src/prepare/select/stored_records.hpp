#pragma once

// Asks the warehouse which of a load's records a table already has, where no cursor can tell. The
// root table must be stored. A dry run may not ask, and then there is no answer.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "prepare/shape/shape.hpp"
#include "prepare/shape/verdicts.hpp"

namespace stowline {

/// The ids of the staged records that a stored one equals, among the roots that meet `where`.
/// `staged` has each table of `shape`, or null for one with no staged rows.
std::optional<std::multiset<std::string>> find_twins(const PrepareContext& context,
                                                     const LoadShape& shape,
                                                     const std::vector<const Table*>& staged,
                                                     Predicate where);

/// The positions of the `records` that the table lacks, by `key` or, if that is empty, by content.
/// They must have been staged by `stage_with_positions`.
std::optional<std::vector<Row>> lacking_records(const PrepareContext& context,
                                                const LoadShape& shape, const Verdicts& records,
                                                std::vector<KeyTerm> key);

/// Drops those records that the stored table has, by key and cursor or else by content. Only the
/// records that `suspects` do not drop are looked for.
void drop_stored_records(const PrepareContext& context, const LoadShape& shape, Verdicts suspects,
                         Verdicts& verdicts);

}  // namespace stowline
