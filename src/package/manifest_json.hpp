// The stored form of a manifest's loads.
#pragma once

#include <nlohmann/json.hpp>

#include "package/manifest.hpp"

namespace stowline {

using ManifestJson = nlohmann::json;

/// The text of which a manifest's checksum is taken.
std::string dump_manifest(const ManifestJson& document);
ManifestJson load_to_json(const PackedLoad& load);
/// Throws a data error, or one of nlohmann's, for an entry that is not whole.
PackedLoad load_from_json(const ManifestJson& entry, const Path& folder);

/// Refuses any other value, which the library would convert, or overflow on.
std::int64_t whole_number_in(const ManifestJson& number, std::int64_t most);

}  // namespace stowline
