#pragma once

// How other programs write floating-point numbers in JSON. Ids are hashes of such text and json
// columns store it, so every character counts.

#include <cstdint>
#include <string>
#include <string_view>

namespace stowline {

/// The words that Python writes for the numbers that JSON lacks.
inline bool is_non_finite(std::string_view token) {
  return token == "NaN" || token == "Infinity" || token == "-Infinity";
}

/// Who writes the JSON that dlt stores: its own library, or the warehouse from a Parquet file.
enum class JsonWriter : std::uint8_t { Orjson, Yyjson };

/// The shortest digits that give the number back, with an exponent where that writer has one. A
/// number that is not finite is `null`.
void append_json_number(std::string& json, double number, JsonWriter writer);

}  // namespace stowline
