#pragma once

// Joins what was packed apart, by several runs or by the workers of a spread load, into one load
// for each root table.

#include <string>
#include <vector>

#include "package/manifest.hpp"

namespace stowline {

/// All that some packages hold for one root table, as if one run had read their inputs in order.
struct CombinedLoad {
  PackedLoad load;
  /// Each package's id, with its number of records.
  Named<std::int64_t> packages;
  std::int64_t created_at = 0;  ///< Of the newest.
};

/// Adds what was read of the same table after `all`, but for its `source_paths` and its
/// `rejects_file`. `more` must not itself be made of several loads.
void append_load(PackedLoad& all, const PackedLoad& more);

/// Refuses a package given twice, and packages for one table that were made with other options.
std::vector<CombinedLoad> combine_packages(const std::vector<Manifest>& packages);

}  // namespace stowline
