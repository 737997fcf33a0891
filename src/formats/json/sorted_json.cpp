#include "formats/json/sorted_json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>

#include "base/text.hpp"
#include "formats/json/json_numbers.hpp"

namespace stowline {

std::string_view SortedJson::of_record(std::string_view text) {
  out_.clear();
  members_.clear();
  simdjson::ondemand::document document =
      parser_.iterate(text.data(), text.size(), text.size() + simdjson::SIMDJSON_PADDING);
  write_object(document.get_object(), /*is_record=*/true);
  return out_;
}

void SortedJson::write_value(simdjson::ondemand::value value) {
  const std::string_view token = trimmed(value.raw_json_token());
  if (token[0] == '{') return write_object(value.get_object(), /*is_record=*/false);
  if (token[0] == '[') {
    out_ += '[';
    for (auto item : value.get_array()) {
      write_value(item.value());
      out_ += ',';
    }
    return close(']');
  }
  if (token[0] == '"' && token.find('\\') != std::string_view::npos)
    return write_string(value.get_string());
  if (token[0] == '"' || token[0] == 't' || token[0] == 'f' || token[0] == 'n' || copies_numbers_) {
    out_ += token;
  } else {
    write_number(token);
  }
}

void SortedJson::write_object(simdjson::ondemand::object object, bool is_record) {
  const std::size_t first = members_.size();
  out_ += '{';
  for (auto member : object) {
    const std::string_view key = member.unescaped_key(false);
    if (is_record && key.starts_with("_dlt")) continue;
    const std::size_t start = out_.size();
    write_string(key);
    out_ += ':';
    write_value(member.value());
    out_ += ',';
    members_.push_back({.key = key, .start = start, .size = out_.size() - start});
  }
  if (members_.size() > first + 1) sort_members(first);
  members_.resize(first);
  close('}');
}

void SortedJson::sort_members(std::size_t first) {
  const auto members = std::span(members_).subspan(first);
  const std::size_t start = members.front().start;
  unsorted_.assign(out_, start);
  out_.resize(start);
  std::ranges::sort(members, [](const Member& left, const Member& right) {
    const int order = left.key.compare(right.key);
    return order != 0 ? order < 0 : left.start < right.start;
  });
  for (std::size_t i = 0; i < members.size(); ++i) {
    // Of a key that is there twice, Python keeps the last value.
    if (i + 1 == members.size() || members[i].key != members[i + 1].key)
      out_.append(unsorted_, members[i].start - start, members[i].size);
  }
}

void SortedJson::write_string(std::string_view text) {
  constexpr std::string_view escaped = "\"\\\b\f\n\r\t";
  constexpr std::string_view letters = "\"\\bfnrt";
  out_ += '"';
  for (const char c : text) {
    if (static_cast<unsigned char>(c) >= 0x20 && c != '"' && c != '\\') {
      out_ += c;
    } else if (const auto at = escaped.find(c); at != std::string_view::npos) {
      out_ += {'\\', letters[at]};
    } else {
      out_ += fmt::format("\\u{:04x}", static_cast<int>(c));
    }
  }
  out_ += '"';
}

void SortedJson::write_number(std::string_view token) {
  if (token.find_first_not_of("-0123456789") == std::string_view::npos) {
    out_ += token == "-0" ? "0" : token;
    return;
  }
  double number = 0;
  if (std::from_chars(token.data(), token.data() + token.size(), number).ec != std::errc()) {
    // Beyond a double: too small is zero, and too large is infinite.
    const bool is_tiny = token.find("e-") != std::string_view::npos ||
                         token.find("E-") != std::string_view::npos || token.starts_with("0.") ||
                         token.starts_with("-0.");
    number = std::copysign(is_tiny ? 0.0 : HUGE_VAL, token[0] == '-' ? -1.0 : 1.0);
  }
  append_json_number(out_, number, JsonWriter::Orjson);
}

void SortedJson::close(char bracket) {
  if (out_.back() == ',') out_.pop_back();
  out_ += bracket;
}

}  // namespace stowline
