#pragma once

#include "read/lookahead.hpp"

namespace stowline {

/// Whether the bytes start as gzip or zstd does.
bool is_compressed(Lookahead& bytes);
/// The content of compressed bytes; any others as they are. `name` is for messages.
std::unique_ptr<Lookahead> decompress(std::unique_ptr<Lookahead> bytes, const std::string& name);

}  // namespace stowline
