#pragma once

// A column's type is not known while records are read, so its values are kept apart by kind
// (integers, text and so on), each kind in a lane. This builds one lane, on one thread.

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "package/lane.hpp"
#include "package/parquet_file.hpp"

namespace stowline {

/// A lane that is ready to be written. Its arrays have no names yet.
struct FinishedLane {
  LaneInfo info;
  NamedArray values;
  NamedArray spellings;  ///< With no array when no value needs one.

  [[nodiscard]] Lane dense() const { return {info, values.dense(), spellings.dense()}; }

  /// Names the arrays and moves them to a part's `fields`. Returns the lane as the part lists it.
  LaneInfo move_to(std::vector<NamedArray>& fields, bool bears_column_name);
};

/// Collects the values of one kind for one column. It stores nothing for a row that has no value,
/// so sparse records cost no more than their size.
class LaneBuilder {
 public:
  LaneBuilder(Kind kind, std::string column, std::string path)
      : info_{.column = std::move(column), .path = std::move(path), .kind = kind} {}

  /// Rows must rise.
  void add(std::uint32_t row, const Value& value) {
    if (is_held_as_text(value.kind)) return texts_.add(row, value.text);
    rows_.push_back(row);
    numbers_.push_back(value.kind == Kind::Float ? std::bit_cast<std::int64_t>(value.real)
                                                 : value.integer);
    if (!value.text.empty()) texts_.add(row, value.text);
    if (value.cut) cut_rows_.push_back(row);
  }

  /// Adds a whole array as the rows from `first_row` on. It must be of the lane's own Arrow type,
  /// and that a number, a date, a timestamp or a string.
  void add_array(std::uint32_t first_row, const arrow::Array& values);

  /// Says that the values from now on are of a type.
  void declare(const std::optional<DataType>& type);
  /// Sets the array of a lane of nested values. Returns false if it has one already.
  bool attach(ArrayPtr values, std::int64_t cut_timestamps) {
    info_.cut_timestamps = cut_timestamps;
    return !std::exchange(attached_, std::move(values));
  }
  [[nodiscard]] bool is_declared() const { return is_declared_; }
  [[nodiscard]] const std::string& column() const { return info_.column; }

  /// The newest value, which must exist.
  [[nodiscard]] Value last() const;
  [[nodiscard]] bool empty() const { return rows_.empty() && texts_.rows.empty(); }

  [[nodiscard]] std::uint32_t first_row() const {
    return empty() ? 0 : rows_.empty() ? texts_.rows.front() : rows_.front();
  }

  /// Forgets the values of `row` and later.
  void truncate(std::uint32_t row);

  /// Gives up the values, as a lane with `rows` slots.
  FinishedLane finish(std::uint32_t rows);

 private:
  struct Texts {
    std::vector<std::uint32_t> rows;
    std::vector<std::int32_t> offsets = {0};
    std::string bytes;

    void add(std::uint32_t row, std::string_view text) {
      rows.push_back(row);
      bytes += text;
      offsets.push_back(static_cast<std::int32_t>(bytes.size()));
    }
    NamedArray finish(std::uint32_t slots, const DataType& type = {});
  };

  [[nodiscard]] std::optional<DataType> decimal_type() const;

  LaneInfo info_;
  bool is_declared_ = false;
  ArrayPtr attached_;
  std::vector<std::uint32_t> rows_;
  std::vector<std::int64_t> numbers_;
  /// The values where they are held as text; otherwise the spellings.
  Texts texts_;
  std::vector<std::uint32_t> cut_rows_;
};

}  // namespace stowline
