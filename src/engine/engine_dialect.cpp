#include "engine/engine_dialect.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/file_system.hpp"
#include "base/text.hpp"

namespace stowline {
namespace {

// read_parquet takes patterns, and a work folder's name may hold their characters.
std::string without_wildcards(const std::string& path) {
  std::string pattern;
  for (const char c : path)
    pattern += c == '*' || c == '?' || c == '[' ? std::string{'[', c, ']'} : std::string{c};
  return pattern;
}

}  // namespace

std::string EngineDialect::string(std::string_view text) const {
  std::string plain = '\'' + replace_all(text, "'", "''") + '\'';
  // A statement travels as a C string, which a zero byte would end.
  const std::string_view zero("\0", 1);
  if (text.find(zero) == std::string_view::npos) return plain;
  return "concat(" + replace_all(plain, zero, "', chr(0), '") + ')';
}

std::string EngineDialect::bytes(std::string_view hex) const {
  return fmt::format("from_hex({})", string(hex));
}

std::string EngineDialect::schema(const DatasetRef& dataset) const {
  const std::string name = ascii_lower(dataset.name);
  const bool is_also_catalog = name == "memory" || name == "temp" || name == "system";
  return (is_also_catalog ? quoted(catalog) + '.' : "") + identifier(dataset.name);
}

std::string EngineDialect::relation(const Relation& relation) const {
  const TableRef& table = relation.table;
  if (relation.staged)
    return quoted(fmt::format("staged {}{}.{}",
                              table.dataset.project.empty() ? "" : table.dataset.project + '.',
                              table.dataset.name, table.name));
  return schema(table.dataset) + '.' + identifier(table.name);
}

std::string EngineDialect::create_dataset(const DatasetRef& dataset) const {
  return "CREATE SCHEMA IF NOT EXISTS " + schema(dataset);
}

std::string EngineDialect::describe_column(const DescribeColumn& step) const {
  return fmt::format("COMMENT ON COLUMN {}.{} IS {}", relation({step.table}),
                     identifier(step.column.name), string(step.column.description));
}

std::string EngineDialect::null_safe_equal(const std::string& left,
                                           const std::string& right) const {
  return fmt::format("{} IS NOT DISTINCT FROM {}", left, right);
}

std::string EngineDialect::file_list(const std::vector<std::filesystem::path>& files) const {
  std::vector<std::string> paths;
  paths.reserve(files.size());
  for (const auto& file : files) {
    paths.push_back(
        string(without_wildcards(is_url(file.native()) ? file : std::filesystem::absolute(file))));
  }
  return fmt::format("[{}]", fmt::join(paths, ", "));
}

std::string EngineDialect::parquet_scan(const std::vector<std::filesystem::path>& files) const {
  return fmt::format("read_parquet({}, union_by_name = true, hive_partitioning = false)",
                     file_list(files));
}

std::string EngineDialect::staged_rows(const StagedTable& staged) const {
  std::vector<std::string> columns;
  for (const StagedColumn& column : staged.columns) {
    const std::string value = column.constant        ? literal(*column.constant)
                              : staged.files.empty() ? "NULL"
                                                     : quoted(column.name);
    columns.push_back(
        fmt::format("CAST({} AS {}) AS {}", value, type(column.type), identifier(column.name)));
  }
  return fmt::format("SELECT {} {}", fmt::join(columns, ", "),
                     staged.files.empty() ? "WHERE FALSE" : "FROM " + parquet_scan(staged.files));
}

// A view: the parts are read once, by the statement that stores them.
std::string EngineDialect::stage(const StagedTable& staged) const {
  return fmt::format("CREATE OR REPLACE TEMP VIEW {} AS {}", relation({staged.table, true}),
                     staged_rows(staged));
}

}  // namespace stowline
