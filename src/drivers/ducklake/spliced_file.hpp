#pragma once

// A file of the lake, which grows by the column chunks of a load's parts.

#include "base/file_system.hpp"
#include "package/parquet_splice.hpp"

namespace stowline {

inline constexpr parquet::Compression::type lake_codec = codec_for(PartUse::Kept);

class SplicedFile {
 public:
  /// The schema is flat, and must outlive this object. No handle stays open, as a load may fill
  /// thousands of partitions at once.
  SplicedFile(Path file, const parquet::SchemaDescriptor& schema);

  /// Takes a chunk for each column, all of one length, in `lake_codec`, and of the column's
  /// physical type.
  void add_row_group(const std::vector<ColumnChunk>& chunks);
  /// Writes the footer.
  void finish();

  [[nodiscard]] const Path& path() const { return file_; }

 private:
  void settle_bounds(int column);

  Path file_;
  const parquet::SchemaDescriptor* schema_;
  std::int64_t size_ = 0;
  std::vector<PlacedGroup> groups_;
};

}  // namespace stowline
