#pragma once

// The flags of `load` and `pack` that describe a table.

#include "args/flags.hpp"

namespace stowline::cli {

/// Parsing then fills `flags`, which table_options.hpp reads.
void add_table_flags(CLI::App& command, TableFlags& flags);

}  // namespace stowline::cli
