#pragma once

// Reads Parquet and Arrow IPC input as batches of rows, each about one worker's share (a chunk).
// Damaged bytes are a data error.

#include <arrow/io/type_fwd.h>

#include <functional>

#include "base/file_system.hpp"
#include "normalize/chunk.hpp"

namespace stowline {

struct BatchInput {
  std::string name;
  std::int32_t source = 0;
  std::size_t chunk_bytes = 0;
  /// How many records of this source came before.
  std::int64_t records_before = 0;
  /// Throws if the file has changed or its store has failed. It is called after the last batch, and
  /// before a fault is blamed on the bytes.
  std::function<void()> check_file;
  bool is_remote = false;
  /// Such a column is not read, and so may be of any type.
  std::function<bool(const std::string& column)> is_left_out;
};

/// Told how much of a file has been read, from 0 to 1.
using ShareHandler = std::function<void(double)>;

std::unique_ptr<RecordSource> open_parquet(const std::shared_ptr<arrow::io::RandomAccessFile>& file,
                                           const BatchInput& input,
                                           const ShareHandler& on_share_read);
std::unique_ptr<RecordSource> open_arrow_file(
    const std::shared_ptr<arrow::io::RandomAccessFile>& file, const BatchInput& input,
    const ShareHandler& on_share_read);
/// Several streams may follow one another.
std::unique_ptr<RecordSource> open_arrow_stream(std::unique_ptr<ByteStream> bytes,
                                                const BatchInput& input);

}  // namespace stowline
