#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/file_system.hpp"
#include "base/parallel.hpp"
#include "normalize/shape_rules.hpp"
#include "package/manifest.hpp"

namespace stowline {

struct NormalizeSettings {
  Workers workers;
  std::size_t chunk_bytes = 0;
  /// A dry run counts rejected records without writing their file.
  bool write_rejects = true;
};

/// Reads `inputs` on every worker, and writes their parts to files whose names start with `stem`.
PackedLoad normalize(const std::vector<std::string>& inputs, const ShapeRules& rules,
                     FileSystem& files, const Path& stem, const NormalizeSettings& settings);

}  // namespace stowline
