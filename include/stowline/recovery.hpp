#pragma once

// Past loads, and packages that were sealed but not committed. Threading is as in pipeline.hpp.

#include <string>
#include <vector>

#include "stowline/pipeline.hpp"

namespace stowline {

struct PendingPackage {
  std::string id;
  std::string folder;
  std::string created_at;
  Target target;
  std::string trx_id;
  std::vector<std::string> tables;
  std::int64_t records = 0;
  std::string problem;  ///< Why the package cannot be opened, if it cannot.
};

struct PastLoad {
  std::string load_id;
  std::string trx_id;
  std::string table;
  std::string write;
  std::string committed_at;
  std::int64_t records = 0;
};

/// The packages in the work folder that no running process owns, oldest first.
[[nodiscard]] std::vector<PendingPackage> pending_packages(const RunOptions& options = {});

/// The receipts in a dataset, newest first.
[[nodiscard]] std::vector<PastLoad> past_loads(const Target& target,
                                               const RunOptions& options = {});

/// Commits a pending package to the target that it was made for, and removes it. Unless it only
/// appends, one that is older than its table's last commit needs `force`.
Report resume(const std::string& package_id, bool force, const RunOptions& options = {});

/// Removes a pending package without loading it.
void discard(const std::string& package_id, const RunOptions& options = {});

[[nodiscard]] std::string to_json(const std::vector<PendingPackage>& pending,
                                  const std::vector<PastLoad>& loads);

}  // namespace stowline
