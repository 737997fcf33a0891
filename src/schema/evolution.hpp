#pragma once

// The rules by which columns get their types and tables change. They allow only what every
// warehouse can alter, whatever the destination, so that a load that works on one works on all.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "schema/table.hpp"
#include "schema/value.hpp"

namespace stowline {

/// The values that a load holds for one column.
struct Observed {
  std::vector<Kind> kinds;  ///< In order of first appearance.
  bool has_integer_beyond_double = false;
  /// The types that sources with a schema gave it.
  std::vector<DataType> source_types;
  bool has_untyped_values = false;
};

/// The type of a new column.
DataType infer_type(const Observed& observed, Compat compat);

/// As in `price__v_text`.
std::string variant_name(const std::string& column, TypeName type);

/// Where a value may go that does not fit `column`, best first.
std::vector<Column> variant_columns(const std::string& column, Kind kind);

/// Whether `to` holds every value of `from` and a warehouse can alter one to the other. To double
/// that still depends on the stored values.
bool can_widen(const DataType& from, const DataType& to);

/// Whether `column` holds every value of type `source` unchanged. A struct may have more fields.
bool holds_all(const DataType& column, const DataType& source);

/// The narrowest type that holds every value of both, where they are of one sort.
std::optional<DataType> common_type(const DataType& left, const DataType& right);

/// The numbers that a column must hold, gathered one at a time.
class NumberSpan {
 public:
  /// Takes a number, or a string that is one. Returns false for anything else.
  bool add(const Value& value);
  void add(const NumberSpan& other);
  /// The narrowest widening of `type` that holds them all, if there is one.
  [[nodiscard]] std::optional<DataType> widen(const DataType& type) const;

 private:
  std::int64_t whole_digits_ = 0;
  std::int64_t fraction_digits_ = 0;
  bool fits_bigint_ = true;
  bool fits_double_ = true;
  bool has_float_ = false;
};

struct SchemaChange {
  enum class Action : std::uint8_t { CreateTable, DropTable, AddColumn, WidenColumn, RelaxColumn };
  Action action = Action::CreateTable;
  TableRef table;
  Column column;

  /// For example `new column orders.tier (text)`.
  [[nodiscard]] std::string describe() const;
};

/// What turns `stored`, which may be null, into `target`.
std::vector<SchemaChange> schema_changes(const Table* stored, const Table& target);

}  // namespace stowline
