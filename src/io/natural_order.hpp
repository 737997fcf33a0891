#pragma once

// The order in which files load, which decides whose record wins where several have one key.

#include <string>
#include <string_view>
#include <vector>

namespace stowline {

/// Orders paths folder by folder, and runs of digits by their value: `part-9` before `part-10`.
bool precedes_naturally(std::string_view left, std::string_view right);
/// The names in one folder, in that order.
std::vector<std::string_view> in_natural_order(const std::vector<std::string>& names);

}  // namespace stowline
