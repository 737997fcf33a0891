#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/file_system.hpp"
#include "read/json_splitter.hpp"
#include "stowline/options.hpp"

namespace stowline {

/// Where a record came from. `source` indexes the load's files.
struct Place {
  std::int32_t source = 0;
  std::int64_t line = 0;
  std::int64_t element = 0;
};

/// Consecutive records: one thread's share of the work.
struct Chunk {
  struct Record {
    std::size_t offset = 0;
    std::size_t size = 0;
    Place place;
  };
  /// The records' text, followed by the padding that simdjson may read into.
  std::string text;
  std::vector<Record> records;
};

/// The name of an input in messages.
std::string source_name(const std::string& file);

/// Reads files in order, and groups their records into chunks. Where chunks begin depends on the
/// input alone.
class ChunkReader {
 public:
  ChunkReader(FileSystem& file_system, std::vector<std::string> files, const TableOptions& options,
              std::size_t chunk_bytes, std::stop_token stop);

  std::optional<Chunk> next();

  /// Whether standard input was read and held no record.
  [[nodiscard]] bool saw_empty_standard_input() const { return empty_standard_input_; }

 private:
  void fill(Chunk& chunk);

  FileSystem* file_system_;
  std::vector<std::string> files_;
  const TableOptions* options_;
  std::size_t chunk_bytes_;
  std::stop_token stop_;

  std::size_t current_ = 0;
  std::optional<JsonSplitter> splitter_;
  bool current_has_records_ = false;
  bool empty_standard_input_ = false;
  std::exception_ptr failure_;
};

}  // namespace stowline
