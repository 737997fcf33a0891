#pragma once

// The second half of `new_files_only`. A package was made with no look at the table's list of
// files, or with one that may be out of date by now. So each attempt to commit it compares the
// package's files with the list again, after the snapshot that the commit depends on.

#include <string>
#include <vector>

#include "destination/capabilities.hpp"
#include "ledger/snapshot.hpp"
#include "package/manifest.hpp"

namespace stowline {

struct FileCheck {
  /// For each of the load's sources, whether its records must be dropped. Empty if none must.
  std::vector<bool> dropped_sources;
  /// The rows for the list. They point into the load.
  std::vector<const LoadedFile*> to_record;
  std::vector<std::string> warnings;
  /// The list speaks of rows that are gone, or that go with this commit.
  bool forgets_list = false;

  [[nodiscard]] bool leaves_nothing() const {
    return !dropped_sources.empty() && warnings.empty() &&
           std::ranges::find(dropped_sources, false) == dropped_sources.end();
  }
};

/// Refuses `new_files_only` where the list cannot commit with the rows.
void require_file_list(const TableOptions& options, const Capabilities& capabilities);

/// Refuses a changed file, and a partition that the package does not hold whole.
FileCheck check_files(const PackedLoad& load, const Snapshot& snapshot, TableReader& reader,
                      FileSystem& files);

}  // namespace stowline
