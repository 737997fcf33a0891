#pragma once

// What every public call does around its work: it runs in the real environment, and throws nothing
// but `Error`.

#include <chrono>

#include "load/failures.hpp"
#include "load/operations.hpp"

namespace stowline {

template <class Call>
auto guarded(const Call& call) {
  try {
    return call(real_environment());
  } catch (const std::exception&) {
    throw current_error();
  }
}

template <class Call>
Report timed(const Call& call) {
  const auto start = std::chrono::steady_clock::now();
  Report report = guarded(call);
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return report;
}

}  // namespace stowline
