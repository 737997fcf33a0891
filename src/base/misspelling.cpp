// Finds the known word that a user meant to type. stowline/error.hpp declares the calls.

#include <algorithm>
#include <numeric>

#include "base/text.hpp"
#include "stowline/error.hpp"

namespace stowline {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t substituted = diagonal + (c == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({substituted, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view nearest(std::string_view word, const std::vector<std::string_view>& candidates) {
  // Past a slip of the finger, `id` is more likely `order_id` than `gift`.
  return *std::ranges::min_element(candidates, {}, [&](std::string_view candidate) {
    const std::size_t edits = edit_distance(word, candidate);
    return std::pair(edits > 1 && candidate.find(word) == std::string_view::npos, edits);
  });
}

std::optional<std::string_view> likely_meant(std::string_view word,
                                             const std::vector<std::string_view>& candidates) {
  const auto letters = [](std::string_view text) {
    return ascii_lower(text.substr(std::min(text.find_first_not_of('-'), text.size())));
  };
  const std::string typed = letters(word);
  std::vector<std::string_view> near;
  std::ranges::copy_if(candidates, std::back_inserter(near), [&](std::string_view candidate) {
    const std::string known = letters(candidate);
    const std::size_t edits = edit_distance(typed, known);
    const bool has_swapped_two = edits == 2 && std::ranges::is_permutation(typed, known);
    return edits * 3 <= std::max(typed.size(), known.size()) || has_swapped_two ||
           (typed.size() > 1 && known.find(typed) != std::string::npos) ||
           (known.size() > 3 && typed.find(known) != std::string::npos);
  });
  return near.empty() ? std::nullopt : std::optional(nearest(word, near));
}

}  // namespace stowline
