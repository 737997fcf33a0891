#pragma once

// Finds the objects that a URL names. A store has no folders to walk, so all objects below the
// URL's fixed start are listed at once, and the slashes in their names stand for folders.

#include <string>

#include "io/input_files.hpp"

namespace stowline {

/// By the rules of `walk_pattern`. Refuses the URLs that `store_of` does.
FoundFiles find_objects(const std::string& url);

}  // namespace stowline
