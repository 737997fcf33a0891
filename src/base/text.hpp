#pragma once

// Helpers for strings: showing them in messages, taking them apart, and encoding them.

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stowline {

/// A user's value or name for a message: in quotes, printable, and cut short when long.
std::string shown(std::string_view text);

/// The same for source text, which has quotes of its own: its first line, in backticks.
std::string excerpt(std::string_view text);

bool is_utf8(std::string_view text);
std::string ascii_lower(std::string_view text);
bool equals_ignoring_case(std::string_view left, std::string_view right);
std::string_view trimmed(std::string_view text);
std::vector<std::string> split(std::string_view text, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// The number that is all of `text`, if it is one and fits the type.
template <class Number>
std::optional<Number> parse_all_as(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

std::string to_hex(std::string_view bytes);
std::optional<std::string> from_hex(std::string_view hex);
std::string to_base64(std::string_view bytes);
/// Only the one padded spelling of some bytes is read, so that the text can be had back.
std::optional<std::string> from_base64(std::string_view text);

/// `text` as a JSON string, with its quotes. Stored json values, scd2 row hashes and cursor ties
/// hold these very bytes, so no library can stand in: they write a tab as `\t`, and this `\u0009`.
std::string json_quoted(std::string_view text);

}  // namespace stowline
