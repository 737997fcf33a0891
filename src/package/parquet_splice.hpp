#pragma once

// Puts a Parquet file together from the column chunks of others, byte for byte. No value is
// decoded, so it costs little more than a copy.

#include <arrow/type_fwd.h>
#include <parquet/metadata.h>
#include <parquet/statistics.h>

#include <map>
#include <memory>
#include <vector>

#include "base/part_use.hpp"

namespace stowline {

inline constexpr std::string_view parquet_magic = "PAR1";

/// Only chunks of one codec can be joined.
constexpr parquet::Compression::type codec_for(PartUse use) {
  return use == PartUse::Kept ? parquet::Compression::SNAPPY : parquet::Compression::LZ4;
}

/// A whole Parquet file of one row group, in memory.
struct EncodedRows {
  explicit EncodedRows(std::shared_ptr<arrow::Buffer> content);
  EncodedRows(std::shared_ptr<arrow::Buffer> content, std::shared_ptr<parquet::FileMetaData> footer)
      : bytes(std::move(content)), metadata(std::move(footer)) {}

  std::shared_ptr<arrow::Buffer> bytes;
  std::shared_ptr<parquet::FileMetaData> metadata;
};

struct ColumnChunk {
  const EncodedRows* source = nullptr;
  int column = 0;
};

struct PlacedChunk {
  std::int64_t start = 0;
  /// From `start`. The dictionary, if there is one, comes before.
  std::int64_t first_data_page = 0;
  std::int64_t bytes = 0;
  std::int64_t plain_bytes = 0;
  std::map<parquet::Encoding::type, std::int32_t> dictionary_pages;
  std::map<parquet::Encoding::type, std::int32_t> data_pages;
  parquet::EncodedStatistics statistics;
};

struct PlacedGroup {
  std::int64_t rows = 0;
  std::vector<PlacedChunk> chunks;
};

/// Appends flat chunks of one length to `bytes`, whose first byte lies at `offset` in the file.
PlacedGroup place_chunks(const std::vector<ColumnChunk>& chunks, std::int64_t offset,
                         std::string& bytes);

/// The end of a file whose chunks all have this codec.
std::string spliced_footer(const parquet::SchemaDescriptor& schema,
                           const std::vector<PlacedGroup>& groups,
                           parquet::Compression::type codec);

/// A whole file of one row group, with these chunks under their own names and types.
std::string spliced_file(const std::vector<ColumnChunk>& chunks, parquet::Compression::type codec);

}  // namespace stowline
