#include "normalize/marked_values.hpp"

#include "base/text.hpp"
#include "schema/calendar.hpp"
#include "schema/numbers.hpp"

namespace stowline {

std::optional<Value> read_marked_value(std::string_view marked, std::string& scratch) {
  if (marked.empty()) return std::nullopt;
  const std::string_view text = marked.substr(1);
  const auto moment_as = [&](Kind kind, std::optional<Moment> moment) -> std::optional<Value> {
    if (!moment) return std::nullopt;
    // A value that has a type has no spelling to keep, unless digits would be lost without it.
    return Value{.kind = kind,
                 .integer = moment->micros,
                 .text = moment->cut ? text : std::string_view(),
                 .cut = moment->cut};
  };
  switch (marked[0]) {
    case 't': return moment_as(Kind::Timestamp, parse_timestamp(text));
    case 'h': return moment_as(Kind::Time, parse_time(text));
    case 'd':
      if (const auto days = parse_date(text)) return Value{.kind = Kind::Date, .integer = *days};
      break;
    case 'n':
      if (classify_number(text)) return decimal_value(text);
      break;
    case 'b':
      if (auto bytes = from_base64(text))
        return Value{.kind = Kind::Binary, .text = scratch = std::move(*bytes)};
      break;
    default: break;
  }
  return std::nullopt;
}

}  // namespace stowline
