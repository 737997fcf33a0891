#pragma once

// The columns of a table's files in the lake, and how the fields of a load's parts become them.

#include <parquet/schema.h>

#include <optional>

#include "destination/crew.hpp"
#include "drivers/ducklake/spliced_file.hpp"
#include "package/parquet_file.hpp"

namespace stowline {

struct LakeColumn {
  /// As the parts call it.
  std::string field;
  /// As the table does.
  std::string name;
  DataType type;
  /// The value of every row, whatever the parts hold.
  std::optional<Literal> constant;
  bool is_required = false;
};

inline auto members_of(LakeColumn& it) {
  return std::tie(it.field, it.name, it.type, it.constant, it.is_required);
}

/// Every file has every column, in the table's order. None is a list, a struct or of a foreign
/// type.
class LakeSchema {
 public:
  explicit LakeSchema(std::vector<LakeColumn> columns);

  [[nodiscard]] const parquet::SchemaDescriptor& of_files() const { return of_files_; }

  /// Where a part has this column in just the form that the files do.
  [[nodiscard]] std::optional<int> place_in(const EncodedRows& part, std::size_t column) const;
  /// The column's values for a part's rows.
  [[nodiscard]] ArrayPtr values(ParquetFile& part, const EncodedRows& encoded,
                                std::size_t column) const;
  /// Encodes the values of some columns, each given with its position. The result has them in that
  /// order.
  [[nodiscard]] EncodedRows encode(
      const std::vector<std::pair<std::size_t, ArrayPtr>>& values) const;

 private:
  std::vector<LakeColumn> columns_;
  /// With no rows. A part has JSON as plain text, as this does.
  std::optional<EncodedRows> pattern_;
  parquet::SchemaDescriptor of_files_;
};

}  // namespace stowline
