// The stored form of a manifest's loads.
#pragma once

#include <nlohmann/json.hpp>

#include "package/manifest.hpp"

namespace stowline {

/// The text of which a manifest's checksum is taken.
std::string dump_manifest(const nlohmann::json& document);
nlohmann::json load_to_json(const PackedLoad& load);
/// Throws a data error, or one of nlohmann's, for an entry that is not whole.
PackedLoad load_from_json(const nlohmann::json& entry, const Path& folder);

/// Refuses any other value, which the library would convert, or overflow on.
std::int64_t whole_number_in(const nlohmann::json& number, std::int64_t most);

}  // namespace stowline
