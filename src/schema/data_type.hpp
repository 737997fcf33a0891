#pragma once

// The type of a column, in terms that all warehouses share, and values that carry their type.

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "stowline/options.hpp"

namespace stowline {

inline constexpr int max_decimal_digits = 38;

struct DataType {
  TypeName name = TypeName::Text;
  /// Digits of a decimal; bits of a bigint or double that is narrower than 64; else 0.
  int precision = 0;
  int scale = 0;
  bool zoneless = false;
  /// The warehouse's name for a type that Stowline has no word for. No value converts to it.
  std::string foreign;
  /// Of a list, its items' type; of a struct, its fields' types and names. Both count as foreign,
  /// as only `layout: as-is` writes them.
  std::vector<DataType> members;
  std::vector<std::string> member_names;

  static DataType of(TypeName name) { return {.name = name}; }
  static DataType decimal(int precision, int scale) {
    return {.name = TypeName::Decimal, .precision = precision, .scale = scale};
  }
  static DataType zoneless_timestamp() { return {.name = TypeName::Timestamp, .zoneless = true}; }

  /// Of a member that has only nulls, which fit any type. No stored column has it.
  static DataType of_nulls() { return {.foreign = "null"}; }
  static DataType list_of(DataType item);
  static DataType struct_of(std::vector<std::string> names, std::vector<DataType> types);

  [[nodiscard]] bool is_list() const { return !members.empty() && member_names.empty(); }
  [[nodiscard]] bool is_struct() const { return !member_names.empty(); }
  [[nodiscard]] bool is(TypeName other) const { return foreign.empty() && name == other; }
  /// For example `bigint` or `decimal(9,2)`.
  [[nodiscard]] std::string describe() const;
  bool operator==(const DataType&) const = default;
};

/// The type that a hint declares, if it declares one.
std::optional<DataType> declared_type(const ColumnHint& hint);

/// A value with its type, as canonical text: what plans, SQL and the ledger exchange.
struct Literal {
  DataType type;
  std::optional<std::string> text;  ///< None is NULL.

  static Literal of_text(std::string text) { return {{}, std::move(text)}; }
  static Literal of_integer(std::int64_t value);
  static Literal of_timestamp(std::int64_t micros);
  /// The value of a bigint; 0 for NULL.
  [[nodiscard]] std::int64_t integer() const { return std::stoll(text.value_or("0")); }
  bool operator==(const Literal&) const = default;
};

using Row = std::vector<Literal>;
using RowHandler = std::function<void(const Row&)>;

}  // namespace stowline
