#pragma once

#include <functional>
#include <string_view>

#include "stowline/error.hpp"
#include "stowline/options.hpp"

namespace stowline {

/// Where an option of some name was written.
using OptionLocator = std::function<Location(std::string_view option)>;

/// Refuses options that contradict each other, or that the chosen way to write would ignore.
void validate(const TableOptions& options, const OptionLocator& locate = {});

}  // namespace stowline
