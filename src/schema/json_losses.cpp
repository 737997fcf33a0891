#include "schema/json_losses.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdint>
#include <span>

#include "base/letters.hpp"
#include "base/text.hpp"
#include "schema/numbers.hpp"

namespace stowline {
namespace {

// Two spellings of one double have the same value if they agree in these.
std::string digits_without_outer_zeros(std::string_view token) {
  std::string digits;
  for (const char c : token.substr(0, token.find_first_of("eE"))) {
    if (c > '0' || (c == '0' && !digits.empty())) digits += c;
  }
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits;
}

bool keeps_its_value(std::string_view token) {
  if (parse_all_as<std::int64_t>(token) || parse_all_as<std::uint64_t>(token)) return true;
  const auto real = parse_all_as<double>(token);
  if (!real) return false;
  const std::string shortest = format_double(*real);
  if (shortest == token) return true;
  // BigQuery prints with this library, which now and then takes more digits than are needed. A
  // number that came out of BigQuery must go back in.
  const std::string digits = digits_without_outer_zeros(token);
  return digits == digits_without_outer_zeros(shortest) ||
         digits == digits_without_outer_zeros(nlohmann::json(*real).dump());
}

// One key may be written with escapes and without.
std::string unescaped_key(std::string_view with_quotes) {
  const auto key = nlohmann::json::parse(with_quotes, nullptr, /*allow_exceptions=*/false);
  return key.is_string() ? key.get<std::string>() : std::string(with_quotes);
}

template <class Text>
const Text* first_repeated(std::span<Text> keys) {
  std::ranges::sort(keys, [](const Text& left, const Text& right) {
    return left.size() != right.size() ? left.size() < right.size() : left < right;
  });
  const auto found = std::ranges::adjacent_find(keys);
  return found == keys.end() ? nullptr : &*found;
}

}  // namespace

void JsonLosses::scan(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const char c = text[at];
    if (c == '"') {
      at = skip_string(text, at);
    } else if (is_digit(c)) {
      at = skip_number(text, at > 0 && text[at - 1] == '-' ? at - 1 : at);
    } else {
      ++at;
      if (c == ':' && !key_) keys_.push_back(string_);
      if (c == '{' || c == '[') {
        open_.push_back(keys_.size());
        depth_ = std::max(depth_, open_.size());
      } else if ((c == '}' || c == ']') && !open_.empty()) {
        if (keys_.size() > open_.back()) close_object();
        open_.pop_back();
      }
    }
  }
  keys_.clear();
  open_.clear();
}

std::size_t JsonLosses::skip_string(std::string_view text, std::size_t start) {
  std::size_t end = start;
  std::size_t backslashes = 1;
  while (backslashes % 2 == 1) {
    end = text.find('"', end + 1);
    if (end == std::string_view::npos) return text.size();
    backslashes = end - 1 - text.find_last_not_of('\\', end - 1);
  }
  string_ = text.substr(start, end + 1 - start);
  return end + 1;
}

std::size_t JsonLosses::skip_number(std::string_view text, std::size_t start) {
  constexpr std::size_t digits_always_kept = 15;
  bool has_exponent = false;
  std::size_t end = start;
  for (; end < text.size(); ++end) {
    const char c = text[end];
    if (c == 'e' || c == 'E') {
      has_exponent = true;
    } else if (!is_digit(c) && c != '.' && c != '-' && c != '+') {
      break;
    }
  }
  const std::string_view token = text.substr(start, end - start);
  if ((has_exponent || token.size() > digits_always_kept) && !number_ && !keeps_its_value(token))
    number_ = token;
  return end;
}

void JsonLosses::close_object() {
  const auto keys = std::span(keys_).subspan(open_.back());
  const auto has_escape = [](std::string_view key) {
    return key.find('\\') != std::string_view::npos;
  };
  if (!key_ && std::ranges::any_of(keys, has_escape)) {
    std::vector<std::string> plain(keys.size());
    std::ranges::transform(keys, plain.begin(), unescaped_key);
    if (const auto* key = first_repeated(std::span(plain))) key_ = *key;
  } else if (const auto* key = key_ ? nullptr : first_repeated(keys)) {
    key_ = unescaped_key(*key);
  }
  keys_.resize(open_.back());
}

}  // namespace stowline
