#pragma once

// Where a parsed command line becomes a call to the library.

#include "args/arguments.hpp"

namespace stowline::cli {

/// Does what the command line asks, and prints the result. Returns the exit status, or throws
/// `Error`.
int carry_out(const Arguments& arguments);

}  // namespace stowline::cli
