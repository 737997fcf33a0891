#pragma once

#include <vector>

#include "prepare/part_fitter.hpp"

namespace stowline {

/// Describes one table's fitted parts as staged rows, and adds the variant columns that they use
/// to `target`.
StagedTable staged_table(const LoadShape& shape, const TableShape& table,
                         const std::vector<FittedPart>& parts, Table& target);

}  // namespace stowline
