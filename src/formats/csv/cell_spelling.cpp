#include "formats/csv/cell_spelling.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "base/containers.hpp"
#include "base/letters.hpp"
#include "base/text.hpp"
#include "schema/calendar.hpp"
#include "schema/numbers.hpp"

namespace stowline {
namespace {

// No country writes the month first between dots.
constexpr std::array<std::string_view, 19> known_date_formats = {
    "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y",  "%m-%d-%Y", "%d.%m.%Y", "%d. %m. %Y", "%Y/%m/%d",
    "%Y.%m.%d", "%Y-%m-%d", "%d/%m/%y",  "%m/%d/%y", "%y/%m/%d", "%d.%m.%y",   "%d %b %Y",
    "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%b %d %Y", "%d/%b/%Y"};

constexpr std::array<std::string_view, 11> known_time_formats = {
    "%H:%M:%S",       "%H:%M",        "%H:%M:%S.%f",    "%I:%M:%S %p",
    "%I:%M %p",       "%H:%M:%S%z",   "%H:%M:%S %z",    "%H:%M:%S.%f%z",
    "%H:%M:%S.%f %z", "%H:%M:%S UTC", "%H:%M:%S.%f UTC"};

// Besides the mark that is not the decimal one: spaces of three widths, and apostrophes.
constexpr std::array<std::string_view, 6> group_separators = {" ",      "\u00A0", "\u202F",
                                                              "\u2009", "'",      "\u2019"};

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::size_t take_digits(std::string_view& text, std::string& into) {
  const auto count =
      static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
  into += text.substr(0, count);
  text.remove_prefix(count);
  return count;
}

// Takes the groups of three that follow a first one of `first` digits. India's are of two, but the
// last.
bool take_groups(std::string_view& text, std::size_t first, DecimalMark mark, std::string& into) {
  std::string_view separator = mark == DecimalMark::Point ? "," : ".";
  for (const std::string_view other : group_separators)
    separator = text.starts_with(other) ? other : separator;
  std::size_t groups = 0;
  std::size_t pairs = 0;
  std::size_t last = 3;
  while (take_prefix(text, separator)) {
    if (last != 3 && (last != 2 || separator != ",")) return false;
    last = take_digits(text, into);
    pairs += last == 2 ? 1 : 0;
    ++groups;
  }
  // Nobody groups the digits of a number with an exponent, so 1.234e3 has a decimal point.
  if (groups > 0 && text.find_first_of("eE") != std::string_view::npos) return false;
  const bool may_be_address = separator == "." && groups == 3 && text.empty();
  return groups == 0 || (last == 3 && first >= 1 && first <= (pairs > 0 ? 2U : 3U) &&
                         (pairs == 0 || pairs == groups - 1) && !may_be_address);
}

bool has_bookkeepers_sign(std::string_view text) {
  return text.ends_with('-') || (text.starts_with('(') && text.ends_with(')'));
}

// The number in JSON's syntax, which is left in `token`.
std::optional<Value> number_with_mark(std::string_view text, DecimalMark mark, std::string& token) {
  // These signs count on amounts only, as +4930123 and (30) are parts of phone numbers.
  const bool needs_fraction = has_bookkeepers_sign(text) || text.starts_with('+');
  if (has_bookkeepers_sign(text)) {
    if (text.back() == ')') text.remove_prefix(1);
    text.remove_suffix(1);
    token = "-";
  } else {
    token = !take_prefix(text, "+") && (take_prefix(text, "-") || take_prefix(text, "\u2212")) ? "-"
                                                                                               : "";
  }
  const bool starts_with_zero = text.starts_with('0');
  const std::size_t first = take_digits(text, token);
  if (first > 0 && !starts_with_zero && !take_groups(text, first, mark, token)) return std::nullopt;
  if (take_prefix(text, mark == DecimalMark::Point ? "." : ",")) {
    token += first == 0 && mark == DecimalMark::Point ? "0." : ".";
    const std::size_t fraction = take_digits(text, token);
    // So is +49.30123456, and (1,234) may well be a whole amount.
    if (needs_fraction && fraction > 2) return std::nullopt;
  } else if (needs_fraction) {
    return std::nullopt;
  }
  if (!text.empty() && text[0] != 'e' && text[0] != 'E') return std::nullopt;
  return classify_number(token += text);
}

std::string_view without_padding(std::string_view cell) {
  return cell.front() <= ' ' || cell.back() <= ' ' ? trimmed(cell) : cell;
}

bool may_be_number(std::string_view text) {
  return !text.empty() && (is_digit(text.back()) || has_bookkeepers_sign(text)) &&
         (is_digit(text[0]) ||
          std::string_view("-+.(\xE2").find(text[0]) != std::string_view::npos);
}

// A date, with the time of day that follows it.
struct DateAndTime {
  std::string_view date;
  std::optional<Moment> time;

  static std::optional<DateAndTime> of(std::string_view text) {
    if (text.size() < 6 || text.size() > 48 || std::ranges::count_if(text, is_digit) < 3)
      return std::nullopt;
    const auto colon = text.find(':');
    if (colon == std::string_view::npos) return DateAndTime{text, std::nullopt};
    const auto gap = text.find_last_of(" T", colon);
    if (gap == std::string_view::npos || gap == 0) return std::nullopt;
    const std::string time = replace_all(text.substr(gap + 1), "\u202F", " ");
    for (const std::string_view format : known_time_formats) {
      if (const auto moment = parse_with_format(time, format))
        return DateAndTime{text.substr(0, text[gap - 1] == ',' ? gap - 1 : gap), moment};
    }
    return std::nullopt;
  }

  // Returns those of `formats` that read the date, and whether they all give `micros`.
  [[nodiscard]] std::pair<DateFormats, bool> read(DateFormats formats, std::int64_t& micros) const {
    DateFormats fitting = 0;
    bool agree = true;
    for (std::size_t i = 0; i < known_date_formats.size(); ++i) {
      // Version numbers such as 1.2.10 are not padded.
      if ((formats >> i & 1U) == 0 || (known_date_formats.at(i) == "%d.%m.%y" && date.size() != 8))
        continue;
      const auto moment = parse_with_format(date, known_date_formats.at(i));
      if (!moment) continue;
      agree = agree && (fitting == 0 || moment->micros == micros);
      micros = moment->micros;
      fitting |= 1U << i;
    }
    return {fitting, agree};
  }
};

bool is_truth_value(std::string_view text) {
  return (text.size() == 4 || text.size() == 5) &&
         equals_ignoring_case(text, text.size() == 4 ? "true" : "false");
}

std::optional<Value> read_number(const CellSpelling& spelling, std::string_view text,
                                 std::string& scratch) {
  const bool has_dot = text.find('.') != std::string_view::npos;
  if (!has_dot || spelling.decimal_mark == DecimalMark::Point ||
      (!spelling.decimal_mark && spelling.dot_is_point)) {
    if (auto plain = classify_number(text)) return plain;
  }
  if (spelling.decimal_mark) return number_with_mark(text, *spelling.decimal_mark, scratch);
  std::string other;
  const bool fits_comma = number_with_mark(text, DecimalMark::Comma, other).has_value();
  const auto with_point = number_with_mark(text, DecimalMark::Point, scratch);
  if (with_point && fits_comma && other != scratch)
    return Value{.kind = Kind::Ambiguous, .text = text};
  return with_point ? with_point : number_with_mark(text, DecimalMark::Comma, scratch);
}

std::optional<Value> read_date(const CellSpelling& spelling, std::string_view text) {
  const auto parts = spelling.date_formats != 0 ? DateAndTime::of(text) : std::nullopt;
  std::int64_t micros = 0;
  const auto [fitting, agree] =
      parts ? parts->read(spelling.date_formats, micros) : std::pair(DateFormats{0}, true);
  if (fitting == 0) return std::nullopt;
  if (!agree || spelling.has_mixed_dates) return Value{.kind = Kind::Ambiguous, .text = text};
  if (!parts->time)
    return Value{
        .kind = Kind::DateText, .integer = floor_divide(micros, micros_per_day), .text = text};
  if (!is_storable_moment(micros + parts->time->micros) || parts->time->cut) return std::nullopt;
  return Value{.kind = Kind::TimestampText, .integer = micros + parts->time->micros, .text = text};
}

}  // namespace

Value CellSpelling::read(std::string_view cell, std::string& scratch) const {
  // Most numbers are written as JSON writes them.
  if (!is_text && (decimal_mark == DecimalMark::Point || (!decimal_mark && dot_is_point))) {
    if (const auto plain = classify_number(cell)) return *plain;
  }
  const std::string_view text = without_padding(cell);
  if (is_text || text.empty()) return {.text = cell};
  std::optional<Value> value = classify_string(text);
  if (value->kind == Kind::Text)
    value = may_be_number(text) ? read_number(*this, text, scratch) : std::nullopt;
  if (!value && is_truth_value(text)) {
    value = {.kind = Kind::Bool,
             .integer = text.size() == 4 ? 1 : 0,
             .text = text == "true" || text == "false" ? std::string_view() : text};
  }
  if (!value) value = read_date(*this, text);
  if (!value) return {.text = cell};
  // A value that ends up in a text column must be the cell, so its spelling is kept where it
  // differs.
  const bool is_rewritten = is_number(value->kind) && !is_held_as_text(value->kind) &&
                            text.find_first_not_of("0123456789-") != std::string_view::npos &&
                            (decimal_mark == DecimalMark::Comma || !classify_number(text));
  if (is_rewritten || (text.size() < cell.size() &&
                       (!is_held_as_text(value->kind) || value->kind == Kind::Ambiguous)))
    value->text = cell;
  return *value;
}

void SpellingEvidence::add(std::string_view cell) {
  const std::string_view text = cell.empty() ? cell : without_padding(cell);
  if (text.empty()) return;
  has_values_ = true;
  if (text.find_first_not_of("0123456789") == std::string_view::npos) {
    ++numbers_;
    has_codes_ = has_codes_ || (text.size() > 1 && text[0] == '0');
    return;
  }
  if (classify_string(text).kind != Kind::Text || is_truth_value(text)) return;
  const bool is_numeric = may_be_number(text) && add_number(text);
  numbers_ += is_numeric ? 1 : 0;
  if (add_date(text) || is_numeric) return;
  if (++words_ == 1) first_word_ = text;
  has_broken_numbers_ =
      has_broken_numbers_ || text.find_first_not_of("0123456789.,") == std::string_view::npos;
}

bool SpellingEvidence::add_number(std::string_view cell) {
  std::string point_token;
  std::string comma_token;
  const bool fits_point = number_with_mark(cell, DecimalMark::Point, point_token).has_value();
  const bool fits_comma = number_with_mark(cell, DecimalMark::Comma, comma_token).has_value();
  points_ += fits_point && !fits_comma ? 1 : 0;
  commas_ += fits_comma && !fits_point ? 1 : 0;
  has_groups_ = has_groups_ ||
                (fits_point && std::ranges::count_if(cell, is_digit) > 3 &&
                 point_token.size() + (cell[0] == '(' || cell[0] == '+' ? 1 : 0) < cell.size());
  has_bookkeepers_signs_ =
      has_bookkeepers_signs_ || ((fits_point || fits_comma) && has_bookkeepers_sign(cell));
  if (fits_point && fits_comma && point_token != comma_token) {
    std::string& example = cell.find('.') != std::string_view::npos ? two_way_dot_ : two_way_comma_;
    if (example.empty()) example = cell;
  }
  return fits_point || fits_comma;
}

bool SpellingEvidence::add_date(std::string_view cell) {
  const auto parts = DateAndTime::of(cell);
  if (!parts || classify_number(cell)) return false;
  std::int64_t micros = 0;
  const auto [fitting, agree] = parts->read(date_formats_, micros);
  if (fitting == 0 && (!has_dates_ || parts->read(any_date_format, micros).first == 0))
    return false;
  has_dates_ = true;
  if (fitting != date_formats_) two_way_date_.clear();
  if (!agree && two_way_date_.empty()) two_way_date_ = cell;
  date_formats_ = fitting;
  return true;
}

std::optional<DecimalMark> SpellingEvidence::proven_mark() const {
  if (points_ + commas_ == 0) return std::nullopt;
  return commas_ > points_ ? DecimalMark::Comma : DecimalMark::Point;
}

bool SpellingEvidence::depends_on(DecimalMark mark) const {
  return has_groups_ || !two_way_comma_.empty() ||
         (mark == DecimalMark::Comma && (commas_ > 0 || !two_way_dot_.empty()));
}

bool is_null_marker(std::string_view cell) {
  constexpr std::array<std::string_view, 6> words = {"NULL", "null", "NA", "N/A", "NaN", "#N/A"};
  std::string_view text = trimmed(cell);
  if (!take_prefix(text, "0000-00-00")) return contains(words, text);
  const auto time = take_prefix(text, " ") || take_prefix(text, "T")
                        ? parse_timestamp("1970-01-01T" + std::string(text))
                        : std::nullopt;
  return text.empty() || time.has_value();
}

std::string date_formats_to_text(DateFormats formats) {
  std::string text;
  for (std::size_t i = 0; i < known_date_formats.size(); ++i) {
    if ((formats >> i & 1U) != 0)
      text.append(text.empty() ? "" : "|").append(known_date_formats.at(i));
  }
  return text;
}

DateFormats date_formats_from_text(std::string_view text) {
  const std::vector<std::string> listed = split(text, "|");
  DateFormats formats = 0;
  for (std::size_t i = 0; i < known_date_formats.size(); ++i)
    formats |= contains(listed, known_date_formats.at(i)) ? 1U << i : 0;
  return formats;
}

std::string_view first_date_format(DateFormats formats) {
  return known_date_formats.at(static_cast<std::size_t>(std::countr_zero(formats)));
}

}  // namespace stowline
