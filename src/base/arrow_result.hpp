#pragma once

// Turns the failures that Arrow returns into storage errors.

#include <arrow/result.h>
#include <arrow/status.h>

#include <utility>

#include "stowline/error.hpp"

namespace stowline {

inline void check(const arrow::Status& status) {
  if (!status.ok()) throw Error(ErrorKind::Storage, status.message());
}

template <class T>
T unwrap(arrow::Result<T> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

}  // namespace stowline
