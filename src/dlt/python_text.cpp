#include "dlt/python_text.hpp"

#include <nlohmann/json.hpp>
#include <utf8proc.h>

#include <array>
#include <charconv>
#include <regex>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "schema/calendar.hpp"

namespace stowline {
namespace {

// Python takes the digits and spaces of every script for such.
std::string with_ascii_digits(std::string_view text) {
  std::string folded;
  while (!text.empty()) {
    utf8proc_int32_t code = 0;
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                         std::ssize(text), &code);
    text.remove_prefix(length > 0 ? static_cast<std::size_t>(length) : 1);
    const auto category = utf8proc_category(code);
    if (code > ' ' && code < 0x7F) {
      folded += static_cast<char>(code);
    } else if (category == UTF8PROC_CATEGORY_ND) {
      folded += '1';
    } else {
      folded += category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_CC ? ' ' : '?';
    }
  }
  return folded;
}

std::string bare_python_number(std::string_view text) {
  std::string bare = ascii_lower(trimmed(with_ascii_digits(text)));
  std::erase(bare, '_');
  return bare.starts_with('+') || bare.starts_with('-') ? bare.substr(1) : bare;
}

bool has_only(std::string_view text, std::string_view alphabet) {
  return text.find_first_not_of(alphabet) == std::string_view::npos;
}

IsoReading read_extended_iso(std::string_view text) {
  using Form = IsoReading::Form;
  if (const auto moment = parse_timestamp(text)) return {Form::Timestamp, moment->micros};
  if (const auto days = parse_date(text)) return {Form::Date, *days * micros_per_day};
  if (const auto time = parse_time(text)) return {Form::Time, time->micros};
  return {};
}

void append_respelled(std::string& json, const nlohmann::ordered_json& value, JsonWriter writer) {
  if (value.is_number_float()) return append_json_number(json, value.get<double>(), writer);
  if (value.is_primitive()) {
    std::string text = value.dump();
    for (auto at = text.find('\\'); writer == JsonWriter::Yyjson && at != std::string::npos;
         at = text.find('\\', at + 2)) {
      if (text[at + 1] == 'u' && text[at + 5] >= 'a') text[at + 5] -= 'a' - 'A';
    }
    json += text;
    return;
  }
  json += value.is_array() ? '[' : '{';
  for (auto member = value.begin(); member != value.end(); ++member) {
    if (member != value.begin()) json += ',';
    if (value.is_object()) {
      append_respelled(json, member.key(), writer);
      json += ':';
    }
    append_respelled(json, *member, writer);
  }
  json += value.is_array() ? ']' : '}';
}

}  // namespace

IsoReading read_iso(std::string_view text) {
  using Form = IsoReading::Form;
  const std::string folded = with_ascii_digits(text);
  if (!has_only(folded, "0123456789-+/:.,| TWZ") || std::ranges::count(folded, ' ') > 1) return {};
  if (const IsoReading reading = read_extended_iso(text); reading.form != Form::None)
    return reading;
  if (has_only(folded, "0123456789") && (folded.size() < 4 || folded.size() > 8)) return {};
  constexpr std::size_t longest = 64;
  if (folded.size() > longest) return {Form::Unknown};

  static const std::array<std::pair<std::regex, const char*>, 4> other_forms = {{
      {std::regex(R"((\d{4})/(\d\d)/(\d\d)( \d\d:\d\d(:\d\d(\.\d{1,9})?)?)?)"), "$1-$2-$3$4"},
      {std::regex(R"((\d{4})(\d\d)(\d\d))"), "$1-$2-$3"},
      {std::regex(R"((\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d(\.\d+)?(Z|[-+]\d\d:?\d\d)?))"),
       "$1-$2-$3T$4:$5:$6"},
      {std::regex(R"(\d{4}-\d\d-\d\d[T ]\d\d)"), "$&:00"},
  }};
  const std::string written(text);
  for (const auto& [form, extended] : other_forms) {
    std::smatch match;
    if (!std::regex_match(written, match, form)) continue;
    const IsoReading reading = read_extended_iso(match.format(extended));
    if (reading.form != Form::None) return reading;
  }
  static const std::regex dated(R"(\d{4}-\d\d-\d\d([T ].*)?)");
  if (std::regex_match(written, dated) && !parse_date(text.substr(0, 10))) return {};
  static const std::regex timestamp(R"(\d{4}([-/:W\d]{3,6}[T ]\d|[/:\d]{0,6} ?\d{1,2}:).*)");
  if (std::regex_match(folded, timestamp)) return {Form::Unknown};
  static const std::regex part(R"(\d{4}[-/:W\d]*|T\d.*| ?\d{1,2}:.*)");
  return {std::regex_match(folded, part) ? Form::UnknownPart : Form::None};
}

bool may_be_python_number(std::string_view text) {
  const std::string bare = bare_python_number(text);
  if (bare.empty()) return false;
  if (bare.starts_with("0x")) return true;
  const auto nan = bare.find("nan");
  if (nan <= 1 && has_only(bare.substr(nan + 3), "0123456789")) return true;
  double ignored = 0;
  const char* end = bare.data() + bare.size();
  return std::from_chars(bare.data(), end, ignored).ptr == end;
}

bool may_be_python_integer(std::string_view text) {
  const std::string bare = bare_python_number(text);
  return !bare.empty() && (bare.starts_with("0x") || has_only(bare, "0123456789"));
}

std::optional<std::string> respelled_json(std::string_view text, JsonWriter writer) {
  using Json = nlohmann::ordered_json;
  constexpr int deepest = 200;
  const Json document = Json::parse(
      text,
      [&](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
        if (depth > deepest) fail(ErrorKind::Data, "JSON is nested more than {} deep", deepest);
        return true;
      },
      /*allow_exceptions=*/false);
  if (document.is_discarded() || text.starts_with("\xEF\xBB\xBF")) return std::nullopt;
  std::string json;
  append_respelled(json, document, writer);
  return json;
}

}  // namespace stowline
