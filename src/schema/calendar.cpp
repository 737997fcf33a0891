#include "schema/calendar.hpp"

#include <fmt/format.h>

#include <chrono>

#include "base/letters.hpp"
#include "base/text.hpp"

namespace stowline {
namespace {

// Reads the fields of a date or time. Once a read fails, `finish` gives nothing.
class MomentScanner {
 public:
  explicit MomentScanner(std::string_view text) : rest_(text) {}

  int year = 1970, month = 1, day = 1, hour = 0, minute = 0, second = 0;

  bool accept(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  void expect(char c) { require(accept(c)); }
  void require(bool condition) { valid_ = valid_ && condition; }
  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  int digits(int least, int most) {
    int value = 0;
    int count = 0;
    for (; count < most && at_digit(); ++count) value = (value * 10) + take_digit();
    require(count >= least);
    return value;
  }

  bool accept_word(std::string_view word) {
    if (!equals_ignoring_case(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void iso_date() {
    year = digits(4, 4);
    expect('-');
    month = digits(2, 2);
    expect('-');
    day = digits(2, 2);
  }

  void iso_time() {
    hour = digits(2, 2);
    expect(':');
    minute = digits(2, 2);
    if (!accept(':')) return;
    second = digits(2, 2);
    if (accept('.') || accept(',')) fraction();
  }

  void fraction() {
    require(at_digit());
    for (std::int64_t unit = micros_per_second / 10; at_digit(); unit /= 10) {
      const int digit = take_digit();
      fraction_ += digit * unit;
      cut_ = cut_ || (unit == 0 && digit != 0);
    }
  }

  void zone() {
    if (accept('Z') || accept('z')) return;
    const bool west = accept('-');
    if (!west) expect('+');
    const int hours = digits(2, 2);
    const int minutes = accept(':') || at_digit() ? digits(2, 2) : 0;
    require(hours < 24 && minutes < 60);
    offset_minutes_ = ((hours * 60) + minutes) * (west ? -1 : 1);
  }

  void month_name() {
    month = 1;
    for (const std::string_view name : month_names) {
      if (accept_word(name) || accept_word(name.substr(0, 3))) return;
      ++month;
    }
  }

  [[nodiscard]] std::optional<Moment> finish() const {
    if (!valid_ || !at_end() || year < 1 || hour > 23 || minute > 59 || second > 59) return {};
    const auto date = std::chrono::year(year) / month / day;
    if (!date.ok()) return std::nullopt;
    const std::int64_t days = std::chrono::sys_days(date).time_since_epoch().count();
    const std::int64_t seconds = (((hour * 60) + minute - offset_minutes_) * 60) + second;
    const std::int64_t micros = (days * micros_per_day) + (seconds * micros_per_second) + fraction_;
    if (!is_storable_moment(micros)) return std::nullopt;
    return Moment{micros, cut_};
  }

 private:
  [[nodiscard]] bool at_digit() const { return !rest_.empty() && is_digit(rest_[0]); }
  int take_digit() {
    const int digit = rest_[0] - '0';
    rest_.remove_prefix(1);
    return digit;
  }

  std::string_view rest_;
  std::int64_t fraction_ = 0;
  int offset_minutes_ = 0;
  bool cut_ = false;
  bool valid_ = true;
};

// Where fields of digits touch, as in %Y%m%d, only their full widths tell them apart.
bool touches_digit_field(std::string_view format, std::size_t letter) {
  const auto is_digit_field = [&](std::size_t at) {
    return at < format.size() && format[at - 1] == '%' &&
           std::string_view("YymdHIMSf").find(format[at]) != std::string_view::npos;
  };
  return is_digit_field(letter + 2) || (letter >= 3 && is_digit_field(letter - 2));
}

}  // namespace

std::optional<std::int64_t> parse_date(std::string_view text) {
  MomentScanner scan(text);
  scan.iso_date();
  const auto moment = scan.finish();
  if (!moment) return std::nullopt;
  return moment->micros / micros_per_day;
}

std::optional<Moment> parse_time(std::string_view text) {
  MomentScanner scan(text);
  scan.iso_time();
  return scan.finish();
}

std::optional<Moment> parse_timestamp(std::string_view text) {
  MomentScanner scan(text);
  scan.iso_date();
  scan.require(scan.accept('T') || scan.accept(' ') || scan.accept('t'));
  scan.iso_time();
  if (!scan.at_end()) scan.zone();
  return scan.finish();
}

std::optional<Moment> parse_spaced_timestamp(std::string_view text) {
  MomentScanner scan(text);
  scan.iso_date();
  scan.require(scan.accept('T') || scan.accept(' '));
  scan.iso_time();
  scan.expect(' ');
  // `12:00 -13:00` may as well be the hours of a shift.
  const bool has_seconds = text.size() > 16 && text[16] == ':';
  if (!scan.accept_word("utc")) {
    scan.require(has_seconds);
    scan.zone();
  }
  return scan.finish();
}

std::optional<Moment> parse_with_format(std::string_view text, std::string_view format) {
  MomentScanner scan(text);
  bool afternoon = false;
  for (std::size_t i = 0; i < format.size(); ++i) {
    if (format[i] != '%' || i + 1 == format.size()) {
      scan.expect(format[i]);
      continue;
    }
    const int least = touches_digit_field(format, ++i) ? 2 : 1;
    switch (format[i]) {
      case 'Y': scan.year = scan.digits(4, 4); break;
      case 'y':
        // POSIX's pivot.
        scan.year = scan.digits(2, 2);
        scan.year += scan.year < 69 ? 2000 : 1900;
        break;
      case 'm': scan.month = scan.digits(least, 2); break;
      case 'b':
      case 'B': scan.month_name(); break;
      case 'd': scan.day = scan.digits(least, 2); break;
      case 'H': scan.hour = scan.digits(least, 2); break;
      case 'I':
        scan.hour = scan.digits(least, 2);
        scan.require(scan.hour >= 1 && scan.hour <= 12);
        scan.hour %= 12;
        break;
      case 'p':
        afternoon = scan.accept_word("pm");
        scan.require(afternoon || scan.accept_word("am"));
        break;
      case 'M': scan.minute = scan.digits(least, 2); break;
      case 'S': scan.second = scan.digits(least, 2); break;
      case 'f': scan.fraction(); break;
      case 'z': scan.zone(); break;
      default: scan.expect(format[i]);
    }
  }
  if (afternoon && scan.hour < 12) scan.hour += 12;
  return scan.finish();
}

std::optional<std::string> unknown_directive(std::string_view format) {
  constexpr std::string_view known = "YymbBdHIpMSfz%";
  for (auto at = format.find('%'); at != std::string_view::npos; at = format.find('%', at + 2)) {
    if (at + 1 == format.size() || known.find(format[at + 1]) == std::string_view::npos) {
      return std::string(format.substr(at, 2));
    }
  }
  return std::nullopt;
}

bool is_storable_moment(std::int64_t micros) {
  constexpr std::int64_t year_1 = -719'162;
  constexpr std::int64_t year_10000 = 2'932'897;
  return micros >= year_1 * micros_per_day && micros < year_10000 * micros_per_day;
}

std::int64_t floor_divide(std::int64_t value, std::int64_t divisor) {
  return (value / divisor) - (value % divisor < 0 ? 1 : 0);
}

std::string format_date(std::int64_t days) {
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

std::string format_time(std::int64_t micros) {
  const std::int64_t seconds = micros / micros_per_second;
  std::string text =
      fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  if (micros % micros_per_second != 0) text += fmt::format(".{:06}", micros % micros_per_second);
  return text;
}

std::string format_timestamp(std::int64_t micros, char separator, std::string_view zone) {
  const std::int64_t time = ((micros % micros_per_day) + micros_per_day) % micros_per_day;
  return fmt::format("{}{}{}{}", format_date(floor_divide(micros, micros_per_day)), separator,
                     format_time(time), zone);
}

}  // namespace stowline
