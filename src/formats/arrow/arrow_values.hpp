#pragma once

// Reads the cells of any Arrow array as Stowline's own values. It shares ownership of the array.

#include <arrow/type_fwd.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "schema/value.hpp"

namespace stowline {

/// An array, and the arrays inside it. It must have been validated.
class ArrowValues {
 public:
  /// Refuses a type that has no meaning in a warehouse, naming `path`.
  ArrowValues(std::shared_ptr<arrow::Array> array, std::string path);

  [[nodiscard]] bool is_list() const { return is_list_; }
  /// A map is a list of structs, each of a key and a value.
  [[nodiscard]] bool is_map() const { return id_ == arrow::Type::MAP; }
  [[nodiscard]] bool is_struct() const { return kind_ == Kind::Nested && !is_list_; }
  [[nodiscard]] Kind kind() const { return kind_; }
  /// The type that holds all its values. There is none for nulls alone, or for too many digits.
  [[nodiscard]] const std::optional<DataType>& type() const { return type_; }
  [[nodiscard]] bool is_duration() const;
  [[nodiscard]] bool is_string() const;
  [[nodiscard]] const std::string& path() const { return path_; }
  /// A struct's fields, or a list's items.
  [[nodiscard]] const std::vector<ArrowValues>& members() const { return members_; }
  [[nodiscard]] const std::vector<std::string>& member_names() const { return names_; }

  /// Puts other values of the same length in each member's place. A struct loses a member for which
  /// there are none. A list's items have no name.
  void change_members(
      const std::function<std::optional<ArrowValues>(ArrowValues, const std::string& name)>&
          change);
  /// Takes the marked rows of a list's items out of their lists.
  void drop_items(std::vector<bool> dropped) { dropped_items_ = std::move(dropped); }
  [[nodiscard]] std::int64_t rows() const;

  /// The array itself, if its values are a lane's as they are, and none is out of range.
  [[nodiscard]] const arrow::Array* as_lane_values() const;

  /// Where a row's value is, for the calls below. Nothing for a null.
  [[nodiscard]] std::optional<std::int64_t> slot(std::int64_t row) const;
  /// The result may point into `scratch`. Throws `BadRecord` for a value that no column holds.
  [[nodiscard]] Value scalar(std::int64_t slot, std::string& scratch) const;
  /// Calls `on_item` with the row of each item that a list has.
  template <class OnItem>
  void for_each_item(std::int64_t slot, const OnItem& on_item) const {
    const auto [first, end] = items(slot);
    for (std::int64_t row = first - first_item_; row < end - first_item_; ++row) {
      if (dropped_items_.empty() || !dropped_items_[row]) on_item(row);
    }
  }

  /// Returns how many NaNs and infinities became null.
  std::int64_t append_json(std::int64_t slot, std::string& json) const;

  /// Appends a row's value to a builder for `arrow_type` of this type. Returns how many timestamps
  /// were cut.
  std::int64_t append_plain(std::int64_t row, arrow::ArrayBuilder& builder) const;

 private:
  /// Where a list's items lie in the array's child: from the first up to the second.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> items(std::int64_t slot) const;
  [[nodiscard]] DataType member_type() const;
  void describe_scalar(std::string_view extension);
  void describe_nested();
  void find_nested_type();
  [[nodiscard]] std::int64_t whole_at(std::int64_t slot) const;
  [[nodiscard]] std::string_view bytes_at(std::int64_t slot) const;
  [[nodiscard]] Value moment_at(std::int64_t slot, std::string& scratch) const;
  [[nodiscard]] Value decimal_at(std::int64_t slot, std::string& scratch) const;

  /// Set where `array_` is the dictionary of this one.
  std::shared_ptr<arrow::DictionaryArray> indexed_;
  std::shared_ptr<arrow::Array> array_;
  arrow::Type::type id_{};
  std::string path_;
  Kind kind_ = Kind::Text;
  std::optional<DataType> type_;
  bool is_list_ = false;
  bool is_uuid_ = false;
  /// Of times, timestamps and durations.
  std::int64_t ticks_per_second_ = 1;
  std::vector<ArrowValues> members_;
  std::vector<std::string> names_;
  /// Where a list's member starts in the array's child.
  std::int64_t first_item_ = 0;
  std::vector<bool> dropped_items_;
};

}  // namespace stowline
