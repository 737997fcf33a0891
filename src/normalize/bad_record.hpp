#pragma once

#include <string>

namespace stowline {

/// A fault of one record, which `rejects` may set aside. `at` points into the record, if known.
struct BadRecord {
  std::string reason;
  const char* at = nullptr;
};

}  // namespace stowline
