#pragma once

// PostgreSQL's SQL. A quoted name keeps its case there, so the dialect is told how tables spell
// their columns.

#include <map>

#include "sql/dialect.hpp"

namespace stowline {

/// Longer names are cut in silence, and TRUNCATE would block readers or show them an empty table.
inline constexpr Dialect::Rules pg_rules{.names = {.bytes = 63}, .truncates = false};

class PgDialect final : public Dialect {
 public:
  PgDialect() : Dialect(pg_rules) {}

  /// `name` is logical, or stored and in lower case.
  void learn_spelling(const TableRef& table, const std::string& name, const std::string& spelling);
  /// For a role that may not make temporary tables.
  void stage_in_datasets() { stages_in_datasets_ = true; }
  [[nodiscard]] bool stages_in_datasets() const { return stages_in_datasets_; }
  /// The staged and the stored side of a key may then differ in type.
  void expect_mixed_types() { has_mixed_types_ = true; }

  [[nodiscard]] std::string column_of(const TableRef& table, std::string_view name) const override;
  [[nodiscard]] std::string string(std::string_view text) const override;
  [[nodiscard]] std::string relation(const Relation& relation) const override;
  [[nodiscard]] std::string type(const DataType& type) const override;
  [[nodiscard]] std::string create_dataset(const DatasetRef& dataset) const override;
  using Dialect::name_list;

  /// The table's number in the catalog, or NULL.
  [[nodiscard]] std::string oid_of(const TableRef& table) const;
  [[nodiscard]] std::string copy_into(const Relation& relation,
                                      const std::vector<std::string>& columns) const;

 protected:
  [[nodiscard]] std::string describe_column(const DescribeColumn& step) const override;
  [[nodiscard]] std::string bytes(std::string_view hex) const override;
  [[nodiscard]] std::string null_safe_equal(const std::string& left,
                                            const std::string& right) const override;

 private:
  /// By stored names, and only where they differ.
  std::map<std::pair<TableRef, std::string>, std::string> spellings_;
  bool stages_in_datasets_ = false;
  bool has_mixed_types_ = false;
};

/// The table under the names that the server knows.
TableRef stored_in_pg(const TableRef& table);

}  // namespace stowline
