#pragma once

// DuckDB's SQL and types, both for the embedded engine and for the driver that loads DuckDB files.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sql/dialect.hpp"

namespace stowline {

class EngineDialect final : public Dialect {
 public:
  /// The name under which the user's file is attached. Its own would clash with a dataset that is
  /// named like the file.
  static constexpr const char* catalog = "_stowline_warehouse";

  /// DuckDB may compare every row with every value of a list that is written out. A list that is
  /// joined comes from a subquery, whose values it hashes.
  enum class LongLists : std::uint8_t { WrittenOut, Joined };

  using Dialect::Dialect;
  explicit EngineDialect(LongLists long_lists) : long_lists_(long_lists) {}

  [[nodiscard]] std::string string(std::string_view text) const override;
  [[nodiscard]] std::string relation(const Relation& relation) const override;
  [[nodiscard]] std::string type(const DataType& type) const override;

  /// The type that DuckDB's catalog calls `name`.
  static DataType parse_type(const std::string& name);

  /// Local files or URLs, for a function that takes a list of patterns.
  [[nodiscard]] std::string file_list(const std::vector<std::filesystem::path>& files) const;
  /// A table expression over local Parquet files, whose fields are matched by name.
  [[nodiscard]] std::string parquet_scan(const std::vector<std::filesystem::path>& files) const;
  /// Makes the rows readable as their table's staged relation.
  [[nodiscard]] std::string stage(const StagedTable& staged) const;
  /// A query for the rows, which has every column and no other field.
  [[nodiscard]] std::string staged_rows(const StagedTable& staged) const;

 protected:
  [[nodiscard]] std::string in_list(const std::vector<Literal>& values) const override;
  [[nodiscard]] std::string in_many_partitions(const PartitionSet& partitions) const override;
  [[nodiscard]] std::string create_dataset(const DatasetRef& dataset) const override;
  [[nodiscard]] std::string describe_column(const DescribeColumn& step) const override;
  [[nodiscard]] std::string bytes(std::string_view hex) const override;
  [[nodiscard]] std::string null_safe_equal(const std::string& left,
                                            const std::string& right) const override;

 private:
  [[nodiscard]] std::string schema(const DatasetRef& dataset) const;

  LongLists long_lists_ = LongLists::WrittenOut;
};

}  // namespace stowline
