#pragma once

// Turns the flags that describe a table into the options that a pipeline file would give.

#include "args/arguments.hpp"

namespace stowline::cli {

/// The one table that the flags describe. Flags go through the same reader as a pipeline file, and
/// win over `--option`.
Named<TableOptions> table_from_flags(const TableFlags& flags);

}  // namespace stowline::cli
