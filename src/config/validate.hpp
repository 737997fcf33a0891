#pragma once

// Checks a table's options against each other, before any input is read. Each refusal is a usage
// error.

#include <functional>
#include <string_view>

#include "stowline/error.hpp"
#include "stowline/options.hpp"

namespace stowline {

/// Where an option of some name was written.
using OptionLocator = std::function<Location(std::string_view option)>;

/// Refuses options that contradict each other, or that the chosen way to write would ignore.
void validate(const TableOptions& options, const OptionLocator& locate = {});

/// Whether a column's `format` hint can read any value of the type with this name.
bool is_understood_format(std::string_view format, std::string_view data_type);

}  // namespace stowline
