#include "drivers/ducklake/spliced_file.hpp"

#include <algorithm>

#include "base/letters.hpp"

namespace stowline {
namespace {

constexpr std::string_view last_character = "\xF4\x8F\xBF\xBF";

// Bounds go into the catalog, as text in SQL. So they are cut short, between characters and before
// any NUL.
std::string_view short_prefix(std::string_view text) {
  constexpr std::size_t longest = 64;
  std::size_t cut = std::min({text.size(), text.find('\0'), longest});
  while (cut < text.size() &&
         (continues_letter(text[cut]) || text.substr(cut).starts_with(last_character)))
    ++cut;
  return text.substr(0, cut);
}

void shorten_bounds(parquet::EncodedStatistics& statistics,
                    const parquet::ColumnDescriptor& column) {
  if (column.physical_type() != parquet::Type::BYTE_ARRAY || !statistics.has_min) return;
  if (!column.logical_type()->is_string()) return statistics.ClearMinMax();
  const std::string least(short_prefix(statistics.min()));
  const std::string most(short_prefix(statistics.max()));
  statistics.is_min_value_exact = least == statistics.min();
  statistics.is_max_value_exact = most == statistics.max();
  statistics.set_min(least);
  if (most != statistics.max()) statistics.set_max(most + std::string(last_character));
}

}  // namespace

SplicedFile::SplicedFile(Path file, const parquet::SchemaDescriptor& schema)
    : file_(std::move(file)), schema_(&schema), size_(std::ssize(parquet_magic)) {
  local_file_system().create_folders(file_.parent_path());
  local_file_system().write(file_, parquet_magic);
}

void SplicedFile::add_row_group(const std::vector<ColumnChunk>& chunks) {
  std::string bytes;
  int column = 0;
  for (PlacedChunk& chunk : groups_.emplace_back(place_chunks(chunks, size_, bytes)).chunks)
    shorten_bounds(chunk.statistics, *schema_->Column(column++));
  local_file_system().append(file_, bytes);
  size_ += std::ssize(bytes);
}

// DuckLake makes a file's bounds from those of its row groups, so all must have them or none. A row
// group of nulls lies within any.
void SplicedFile::settle_bounds(int column) {
  const parquet::EncodedStatistics* known = nullptr;
  bool has_gap = false;
  for (const PlacedGroup& group : groups_) {
    const parquet::EncodedStatistics& statistics = group.chunks[column].statistics;
    if (statistics.has_min) known = &statistics;
    has_gap = has_gap || (!statistics.has_min && statistics.null_count < group.rows);
  }
  for (PlacedGroup& group : groups_) {
    parquet::EncodedStatistics& statistics = group.chunks[column].statistics;
    if (has_gap) {
      statistics.ClearMinMax();
    } else if (!statistics.has_min && known != nullptr) {
      statistics.set_min(known->min()).set_max(known->max());
      statistics.is_min_value_exact = statistics.is_max_value_exact = false;
    }
  }
}

void SplicedFile::finish() {
  for (int column = 0; column < schema_->num_columns(); ++column) settle_bounds(column);
  local_file_system().append(file_, spliced_footer(*schema_, groups_, lake_codec));
}

}  // namespace stowline
