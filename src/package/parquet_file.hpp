#pragma once

// Writes and reads the Parquet files of a package, its parts. Each is small enough to hold in
// memory.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/file_system.hpp"
#include "base/part_use.hpp"
#include "package/sparse_array.hpp"
#include "schema/arrow_cells.hpp"

namespace parquet::arrow {
class FileReader;
}  // namespace parquet::arrow

namespace stowline {

struct NamedArray {
  std::string name;
  ArrayPtr array;
  /// Set if `array` leaves out the nulls.
  std::optional<Slots> slots = std::nullopt;

  [[nodiscard]] ArrayPtr dense() const { return slots ? spread(*array, *slots) : array; }
};

struct WrittenFile {
  std::int64_t bytes = 0;
  std::string checksum;
};

/// Writes arrays of one length as a Parquet file with one row group. Only one of them is dense at a
/// time.
WrittenFile write_parquet(FileSystem& files, const Path& file,
                          const std::vector<NamedArray>& fields, PartUse use = PartUse::ReadOnce);
/// The same in memory. The schema says which of the fields may be null.
std::shared_ptr<arrow::Buffer> encode_parquet(const arrow::Schema& schema,
                                              const std::vector<NamedArray>& fields, PartUse use);

/// A file that `write_parquet` wrote. Each field is decoded when it is first asked for, so one
/// thread uses it at a time.
class ParquetFile {
 public:
  ParquetFile(FileSystem& files, const Path& file);
  ParquetFile(std::shared_ptr<arrow::Buffer> content, Path file);
  ParquetFile(ParquetFile&&) noexcept;
  ParquetFile& operator=(ParquetFile&&) noexcept;
  ~ParquetFile();

  const ArrayPtr& field(const std::string& name);
  [[nodiscard]] std::vector<std::string> field_names() const;

  /// Whether `with_fields` can take fields over from this file.
  [[nodiscard]] bool can_lend_fields(PartUse use) const;
  /// The bytes of a file with the `kept` fields, which are not decoded, and some others for the
  /// same rows.
  [[nodiscard]] std::string with_fields(const std::vector<std::string>& kept,
                                        const std::vector<NamedArray>& others, PartUse use) const;

 private:
  Path file_;
  std::shared_ptr<arrow::Buffer> content_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::map<std::string, int> positions_;
  std::map<std::string, ArrayPtr> decoded_;
};

}  // namespace stowline
