#pragma once

// What a load tells its caller while it runs, through `RunOptions::on_progress`.

#include <cstdint>
#include <functional>
#include <optional>

namespace stowline {

/// How far a load has come. A retry goes back to `Preparing`.
struct Progress {
  enum class Stage : std::uint8_t { Reading, Preparing, Committing };

  Stage stage = Stage::Reading;
  /// Bytes of the input as it is stored, so before decompression.
  std::int64_t bytes_read = 0;
  /// Unknown for a pipe.
  std::optional<std::int64_t> bytes_total;
  /// Rows in all tables, root and nested.
  std::int64_t rows_read = 0;
  /// Rows that the commit has inserted so far. BigQuery tells nothing until it is done.
  std::int64_t rows_written = 0;
};

/// Called from any of a load's threads, but by one at a time. It must be quick and not throw.
using ProgressHandler = std::function<void(const Progress&)>;

}  // namespace stowline
