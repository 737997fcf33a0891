#pragma once

// Columns of a known type as Arrow arrays.

#include <arrow/array/array_base.h>
#include <arrow/type_fwd.h>

#include <cstdint>
#include <memory>
#include <optional>

#include "schema/convert.hpp"

namespace stowline {

using ArrayPtr = std::shared_ptr<arrow::Array>;

std::shared_ptr<arrow::DataType> arrow_type(const DataType& type);

/// The type of an Arrow array that `cell_at` can read.
std::optional<DataType> type_of_arrow(const arrow::DataType& type);

template <class Native>
Native native_at(const arrow::Array& array, std::int64_t row) {
  return array.data()->GetValues<Native>(1)[row];
}

/// Appends to a builder for the `arrow_type` of a type that is no list or struct.
void append_cell(arrow::ArrayBuilder& builder, TypeName type, const Cell& cell);

/// A non-null value that is no list or struct. Its text points into the array.
Cell cell_at(const arrow::Array& array, std::int64_t row);

/// Builds an array from cells that are given in the order of their rows.
class CellBuilder {
 public:
  explicit CellBuilder(const DataType& type);
  CellBuilder(CellBuilder&&) noexcept;
  CellBuilder& operator=(CellBuilder&&) noexcept;
  ~CellBuilder();

  /// Rows that were skipped are null.
  void set(std::int64_t row, const Cell& cell);
  ArrayPtr finish(std::int64_t rows);

 private:
  void pad_to(std::int64_t rows);

  TypeName type_;
  std::unique_ptr<arrow::ArrayBuilder> builder_;
};

/// `array[positions[i]]` for each i.
ArrayPtr take(const ArrayPtr& array, const ArrayPtr& positions);

}  // namespace stowline
