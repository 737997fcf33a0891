#pragma once

// Reads a table's files in order, and groups their records into chunks for workers to parse. Where
// chunks begin depends on the input alone. One thread at a time may call it.

#include <exception>
#include <optional>

#include "formats/open_source.hpp"

namespace stowline {

class ChunkReader {
 public:
  /// `files` and `reading` must outlive it.
  ChunkReader(const std::vector<InputFile>& files, Reading& reading, std::size_t chunk_bytes)
      : files_(&files), reading_(&reading), chunk_bytes_(chunk_bytes) {}

  std::optional<Chunk> next();
  /// Whether standard input was read and held no record.
  [[nodiscard]] bool saw_empty_standard_input() const { return empty_standard_input_; }

 private:
  void fill(Chunk& chunk);

  const std::vector<InputFile>* files_;
  Reading* reading_;
  std::size_t chunk_bytes_;
  std::size_t current_ = 0;
  std::unique_ptr<RecordSource> source_;
  bool empty_standard_input_ = false;
  std::exception_ptr failure_;
};

}  // namespace stowline
