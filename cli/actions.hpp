#pragma once

#include "arguments.hpp"

namespace stowline::cli {

/// Does what the command line asks, and prints the result. Throws `Error`.
void carry_out(const Arguments& arguments);

}  // namespace stowline::cli
