#pragma once

// Finds the files on this machine that a path or a pattern names. A landing folder may hold a
// hundred thousand, so each costs one call to the system, and none is opened.

#include <string>

#include "io/input_files.hpp"

namespace stowline {

/// By the rules of `walk_pattern`.
FoundFiles find_local_files(const std::string& pattern);

}  // namespace stowline
