#pragma once

// Throws an `Error` with a formatted reason.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <stop_token>
#include <utility>

#include "stowline/error.hpp"

namespace stowline {

template <class... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> reason, Args&&... args) {
  throw Error(kind, fmt::format(reason, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void fail_at(ErrorKind kind, Location location, fmt::format_string<Args...> reason,
                          Args&&... args) {
  throw Error(kind, fmt::format(reason, std::forward<Args>(args)...), std::move(location));
}

inline void fail_if_stopped(const std::stop_token& stop) {
  if (stop.stop_requested())
    throw Error(ErrorKind::Interrupted, "interrupted; no table is half written");
}

}  // namespace stowline
