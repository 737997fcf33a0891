#pragma once

#include <memory>
#include <string>

#include "base/file_system.hpp"

namespace stowline {

/// The UTF-8 text in a file's bytes. Compression and UTF-16 are found from the content, and a byte
/// order mark is dropped. `name` is for messages.
std::unique_ptr<ByteStream> open_text(std::unique_ptr<ByteStream> bytes, const std::string& name);

}  // namespace stowline
