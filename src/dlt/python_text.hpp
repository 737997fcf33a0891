#pragma once

// How the Python libraries under dlt read and write text. They read many more spellings than
// Stowline does, so each reading here can also answer that it does not know.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/json/json_numbers.hpp"

namespace stowline {

/// What dlt's `parse_iso_like_datetime` makes of a string.
struct IsoReading {
  enum class Form : std::uint8_t {
    None,
    Date,
    Time,
    Timestamp,
    /// Perhaps a date or a time, but no timestamp.
    UnknownPart,
    Unknown
  };
  Form form = Form::None;
  /// Since 1970 in UTC, or since midnight.
  std::int64_t micros = 0;
};
IsoReading read_iso(std::string_view text);

/// False only where `float` and `Decimal` surely refuse the text, and it is not hex after `0x`.
bool may_be_python_number(std::string_view text);
/// The same for `int`.
bool may_be_python_integer(std::string_view text);

/// A JSON document as that writer spells it. Nothing if it is not one.
std::optional<std::string> respelled_json(std::string_view text, JsonWriter writer);

}  // namespace stowline
