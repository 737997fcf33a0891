#pragma once

// Spells steps and queries as SQL text. It does no I/O, and each driver derives a dialect of its
// own.

#include <string>
#include <string_view>
#include <vector>

#include "plan/steps.hpp"

namespace stowline {

/// Turns steps into SQL. This class holds what the dialects share; a subclass says how its
/// warehouse quotes and defines. No other folder puts a name or a value into SQL.
class Dialect {
 public:
  struct Rules {
    NameLimit names;
    /// Whether a table is emptied by TRUNCATE, or else by DELETE.
    bool truncates = true;
  };

  Dialect() = default;
  explicit Dialect(Rules rules) : rules_(rules) {}
  virtual ~Dialect() = default;

  /// One statement, without its semicolon.
  [[nodiscard]] std::string statement(const Step& step) const;
  /// Whether the statement for this step is a TRUNCATE, which reads no rows.
  [[nodiscard]] bool truncates(const Delete& step) const;
  /// Where some outputs count or take a maximum, the rows are grouped by the others.
  [[nodiscard]] std::string query(const Select& select) const;

  /// The stored name for a logical one, quoted.
  [[nodiscard]] std::string identifier(std::string_view name) const {
    return quoted(rules_.names.stored(name));
  }
  /// The same for a column, stored or staged. Logical names are in lower case, so a warehouse that
  /// tells cases apart must give each as its table spells it.
  [[nodiscard]] virtual std::string column_of(const TableRef& /*table*/,
                                              std::string_view name) const {
    return identifier(name);
  }
  [[nodiscard]] virtual std::string quoted(std::string_view name) const;
  [[nodiscard]] virtual std::string string(std::string_view text) const = 0;
  [[nodiscard]] virtual std::string relation(const Relation& relation) const = 0;
  [[nodiscard]] virtual std::string type(const DataType& type) const = 0;
  [[nodiscard]] std::string literal(const Literal& value) const;

  /// Statements that rebuild a table under another partitioning, each ending in a new line. There
  /// are none where partitions are only a matter of bookkeeping.
  [[nodiscard]] virtual std::string repartition(const Table& /*table*/,
                                                const Partitioning& /*wanted*/) const {
    return {};
  }

 protected:
  [[nodiscard]] std::string name_list(const TableRef& table,
                                      const std::vector<std::string>& names) const;
  [[nodiscard]] std::string name_to_create(const Column& column) const;
  [[nodiscard]] std::string literal_list(const std::vector<Literal>& values) const;
  [[nodiscard]] std::string output(const TableRef& table, const Output& output) const;

  /// The values as they follow IN.
  [[nodiscard]] virtual std::string in_list(const std::vector<Literal>& values) const {
    return literal_list(values);
  }
  /// A condition for partitions that are neither null nor out of range, where a comparison with
  /// each would be too slow. Otherwise nothing.
  [[nodiscard]] virtual std::string in_many_partitions(const PartitionSet& /*partitions*/) const {
    return {};
  }

  /// The columns as CREATE TABLE lists them.
  [[nodiscard]] std::string column_list(const Table& table) const;
  /// A struct's fields, each as its name and its type.
  [[nodiscard]] std::string member_list(const DataType& structure) const;
  [[nodiscard]] virtual std::string cast_type(const DataType& to) const { return type(to); }
  /// An exact number that is not a bigint.
  [[nodiscard]] virtual std::string fraction(const std::string& digits) const { return digits; }
  /// A staged column as a value for the stored one.
  [[nodiscard]] virtual std::string staged_value(const TableRef& table,
                                                 const std::string& column) const {
    return column_of(table, column);
  }
  /// A condition that holds for every row, where the table refuses to be read without one.
  [[nodiscard]] virtual std::string demanded_filter(const Relation& /*relation*/,
                                                    const Predicate& /*where*/) const {
    return {};
  }
  [[nodiscard]] virtual bool needs_alias(const Relation& /*relation*/) const { return false; }

  [[nodiscard]] virtual std::string describe_table(const Table& table) const;
  [[nodiscard]] virtual std::string create_dataset(const DatasetRef& dataset) const = 0;
  [[nodiscard]] virtual std::string create_table(const Table& table) const;
  [[nodiscard]] virtual std::string describe_column(const DescribeColumn& step) const = 0;
  [[nodiscard]] virtual std::string bytes(std::string_view hex) const = 0;
  [[nodiscard]] virtual std::string null_safe_equal(const std::string& left,
                                                    const std::string& right) const = 0;
  /// The start of a timestamp's hour or day, in UTC.
  [[nodiscard]] virtual std::string truncate(const std::string& timestamp, const DataType& type,
                                             bool to_hour) const;

 private:
  class Scope;
  Rules rules_;

  [[nodiscard]] std::string insert_staged(const InsertStaged& step) const;
  [[nodiscard]] std::string alter_column(const SchemaChange& change) const;
  [[nodiscard]] std::string update_from_staged(const UpdateFromStaged& step) const;
};

}  // namespace stowline
