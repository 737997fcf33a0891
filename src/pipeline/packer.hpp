#pragma once

#include <string>
#include <vector>

#include "normalize/shape_rules.hpp"
#include "package/manifest.hpp"
#include "pipeline/environment.hpp"

namespace stowline {

/// One root table's input, checked and ready to be read.
struct TableInput {
  /// With the dataset that its name gives, if any.
  TableRef table;
  const TableOptions* options = nullptr;
  std::vector<std::string> files;
  JsonColumns stored_json_columns;
  /// The warehouse has shown that it needs none of this.
  bool is_applied = false;
};

/// Refuses bad options, names and patterns before anything is read. The result points into
/// `tables`.
std::vector<TableInput> resolve_inputs(const Named<TableOptions>& tables);

/// Writes the parts of a package into `folder`, and returns its manifest, not yet sealed.
Manifest pack_inputs(FileSystem& files, const std::vector<TableInput>& inputs, const Path& folder,
                     const std::string& package_id, const RunOptions& options);

}  // namespace stowline
