#include "schema/stored_names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/letters.hpp"
#include "base/text.hpp"
#include "schema/dlt_ids.hpp"

namespace stowline {
namespace {

std::string tag_of(std::string_view name) {
  std::array<unsigned char, 4> digest{};
  shake_128(name, digest);
  std::string tag = ascii_lower(to_base64(std::string(digest.begin(), digest.end()))).substr(0, 6);
  std::ranges::replace(tag, '/', 'a');
  std::ranges::replace(tag, '+', 'b');
  return tag;
}

std::string cut_to(std::size_t bytes, std::string_view logical) {
  if (logical.size() <= bytes) return std::string(logical);
  const std::string tag = tag_of(logical);
  const std::size_t room = bytes - tag.size();
  std::size_t head = room - (room / 2);
  std::size_t tail = logical.size() - (room / 2);
  const auto splits_letter = [&](std::size_t at) {
    return at < logical.size() && continues_letter(logical[at]);
  };
  while (head > 0 && splits_letter(head)) --head;
  while (splits_letter(tail)) ++tail;
  return fmt::format("{}{}{}", logical.substr(0, head), tag, logical.substr(tail));
}

// dlt shortens each key, and then their path.
std::string cut_path_to(std::size_t bytes, std::string_view path) {
  std::vector<std::string> keys = split(path, "__");
  for (std::string& key : keys) key = cut_to(bytes, key);
  return cut_to(bytes, fmt::format("{}", fmt::join(keys, "__")));
}

}  // namespace

std::string NameLimit::stored(std::string_view logical) const {
  if (bytes == 0 || logical.size() <= bytes) return std::string(logical);
  const auto last = logical.rfind("__");
  if (last == std::string_view::npos || !logical.substr(last).starts_with("__v_"))
    return cut_path_to(bytes, logical);
  // dlt names a variant after its column's stored name.
  return cut_to(bytes, cut_path_to(bytes, logical.substr(0, last)).append(logical.substr(last)));
}

}  // namespace stowline
