#pragma once

// Writes table options as text, to keep them in a package or to compare them.

#include <string>

#include "stowline/options.hpp"

namespace stowline {

/// The options as JSON that `parse_table_options` reads back. Defaults are left out.
std::string options_to_json(const TableOptions& options);

}  // namespace stowline
