#include "io/natural_order.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <random>

namespace stowline {
namespace {

TEST(NaturalOrder, IsTheSameForAFolderAsForAnyTwoNames) {
  constexpr std::array pieces = {"0", "1", "9", "10", "20261005", "-", ".json", "a", "é", " "};
  std::mt19937 random(1);
  for (const char* start : {"", "part-", "part-1", "part-00"}) {
    std::vector<std::string> names(2000, start);
    for (std::string& name : names) {
      for (auto count = random() % 7; count > 0; --count)
        name += pieces.at(random() % pieces.size());
    }
    std::vector<std::string_view> expected(names.begin(), names.end());
    std::ranges::sort(expected, precedes_naturally);
    EXPECT_EQ(in_natural_order(names), expected);
  }
}

}  // namespace
}  // namespace stowline
