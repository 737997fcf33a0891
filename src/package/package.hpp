#pragma once

// A package is a folder of Parquet parts. It counts as sealed once its manifest is in place.

#include <string>
#include <vector>

#include "base/file_system.hpp"
#include "base/parallel.hpp"
#include "package/manifest.hpp"

namespace stowline {

/// Makes the parts durable, and then the manifest.
void seal_package(FileSystem& files, const Path& folder, const Manifest& manifest,
                  const Workers& workers);

void unseal_package(FileSystem& files, const Path& folder);
bool is_sealed(FileSystem& files, const Path& folder);

/// Refuses a folder that is unsealed, has a damaged manifest, or is of a newer format.
Manifest read_manifest(FileSystem& files, const Path& folder);

/// Refuses a package with a part that is missing or differs from its checksum.
void verify_parts(FileSystem& files, const Path& folder, const Manifest& manifest,
                  const Workers& workers);

}  // namespace stowline
