#pragma once

#include <optional>
#include <string>

#include "schema/value.hpp"

namespace stowline {

/// A typed value from the pipe, given what follows the type mark: a letter and the value's text.
/// The result may point into `scratch`.
std::optional<Value> read_marked_value(std::string_view marked, std::string& scratch);

}  // namespace stowline
