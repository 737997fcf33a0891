#pragma once

// Reads and writes dates, times and timestamps. Dates count days since 1970-01-01; the others count
// microseconds. Years run from 1 to 9999, which every destination can store.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace stowline {

inline constexpr std::int64_t micros_per_second = 1'000'000;
inline constexpr std::int64_t micros_per_hour = 3600 * micros_per_second;
inline constexpr std::int64_t micros_per_day = 24 * micros_per_hour;

inline constexpr std::array<std::string_view, 12> month_names = {
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};

struct Moment {
  std::int64_t micros = 0;
  bool cut = false;  ///< The text had non-zero digits past the microsecond.
};

/// `YYYY-MM-DD`.
std::optional<std::int64_t> parse_date(std::string_view text);
/// `HH:MM[:SS[.fraction]]`.
std::optional<Moment> parse_time(std::string_view text);
/// A date, `T` or a space, a time and perhaps a zone. With no zone it is UTC.
std::optional<Moment> parse_timestamp(std::string_view text);
/// The same with a space before the zone, which is `UTC` or an offset.
std::optional<Moment> parse_spaced_timestamp(std::string_view text);
/// Text in a `format` hint's spelling: %Y %y %m %b %B %d %H %I %p %M %S %f %z and %%.
std::optional<Moment> parse_with_format(std::string_view text, std::string_view format);
/// The first directive in `format` that `parse_with_format` does not know.
std::optional<std::string> unknown_directive(std::string_view format);

bool is_storable_moment(std::int64_t micros);
std::int64_t floor_divide(std::int64_t value, std::int64_t divisor);

std::string format_date(std::int64_t days);
/// The fraction is left out when it is zero.
std::string format_time(std::int64_t micros);
std::string format_timestamp(std::int64_t micros, char separator, std::string_view zone);

}  // namespace stowline
