#include "sql/duckdb_dialect.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>

#include "base/text.hpp"

namespace stowline {
namespace {

const std::vector<std::pair<std::string_view, DataType>>& duckdb_types() {
  using enum TypeName;
  static const std::vector<std::pair<std::string_view, DataType>> types = {
      {"VARCHAR", {Text}},
      {"BIGINT", {Bigint}},
      {"INTEGER", {Bigint, 32}},
      {"SMALLINT", {Bigint, 16}},
      {"TINYINT", {Bigint, 8}},
      {"DOUBLE", {Double}},
      {"FLOAT", {Double, 32}},
      {"BOOLEAN", {Bool}},
      {"DATE", {Date}},
      {"TIME", {Time}},
      {"TIMESTAMP WITH TIME ZONE", {Timestamp}},
      {"TIMESTAMP", DataType::zoneless_timestamp()},
      {"BLOB", {Binary}},
      {"JSON", {Json}}};
  return types;
}

// read_parquet takes patterns, and a work folder's name may hold their characters.
std::string without_wildcards(const std::string& path) {
  std::string pattern;
  for (const char c : path)
    pattern += c == '*' || c == '?' || c == '[' ? std::string{'[', c, ']'} : std::string{c};
  return pattern;
}

// Reads `a BIGINT, "b c" DECIMAL(9,2)`.
DataType parse_struct(const std::string& fields) {
  std::vector<std::string> names;
  std::vector<DataType> types;
  std::size_t start = 0;
  int depth = 0;
  char quote = 0;
  for (std::size_t at = 0; at <= fields.size(); ++at) {
    const char c = at < fields.size() ? fields[at] : ',';
    if (quote != 0 || c == '"' || c == '\'') {
      quote = quote == 0 ? c : c == quote ? '\0' : quote;
    } else if (c == '(' || c == ')') {
      depth += c == '(' ? 1 : -1;
    } else if (c == ' ' && depth == 0 && at > start && names.size() == types.size()) {
      const std::string name = fields.substr(start, at - start);
      names.push_back(name[0] == '"' ? replace_all(name.substr(1, name.size() - 2), "\"\"", "\"")
                                     : name);
      start = at + 1;
    } else if (c == ',' && depth == 0) {
      types.push_back(DuckDbDialect::parse_type(fields.substr(start, at - start)));
      start = at + 2;
    }
  }
  if (names.size() != types.size()) return {.foreign = "STRUCT(" + fields + ')'};
  return DataType::struct_of(std::move(names), std::move(types));
}

}  // namespace

std::string DuckDbDialect::identifier(std::string_view name) const {
  return '"' + replace_all(name, "\"", "\"\"") + '"';
}

std::string DuckDbDialect::string(std::string_view text) const {
  std::string quoted = '\'' + replace_all(text, "'", "''") + '\'';
  // A statement travels as a C string, which a zero byte would end.
  const std::string_view zero("\0", 1);
  if (text.find(zero) == std::string_view::npos) return quoted;
  return "concat(" + replace_all(quoted, zero, "', chr(0), '") + ')';
}

std::string DuckDbDialect::bytes(std::string_view hex) const {
  return fmt::format("from_hex({})", string(hex));
}

std::string DuckDbDialect::schema(const DatasetRef& dataset) const {
  const std::string name = ascii_lower(dataset.name);
  const bool is_also_catalog = name == "memory" || name == "temp" || name == "system";
  return (is_also_catalog ? identifier(catalog) + '.' : "") + identifier(dataset.name);
}

std::string DuckDbDialect::relation(const Relation& relation) const {
  const TableRef& table = relation.table;
  if (relation.staged)
    return identifier(fmt::format("staged {}{}.{}",
                                  table.dataset.project.empty() ? "" : table.dataset.project + '.',
                                  table.dataset.name, table.name));
  return schema(table.dataset) + '.' + identifier(table.name);
}

std::string DuckDbDialect::type(const DataType& type) const {
  if (type.is_list()) return this->type(type.members.front()) + "[]";
  if (type.is_struct()) return fmt::format("STRUCT({})", member_list(type));
  if (!type.foreign.empty()) return type.foreign;
  for (const auto& [name, known] : duckdb_types()) {
    if (known == type) return std::string(name);
  }
  return fmt::format("DECIMAL({},{})", type.precision, type.scale);
}

DataType DuckDbDialect::parse_type(const std::string& name) {
  if (name.ends_with("[]")) return DataType::list_of(parse_type(name.substr(0, name.size() - 2)));
  if (name.starts_with("STRUCT(") && name.ends_with(')'))
    return parse_struct(name.substr(7, name.size() - 8));
  for (const auto& [known, type] : duckdb_types()) {
    if (known == name) return type;
  }
  // Types of hand-made columns that DuckDB converts to exactly, or else refuses.
  if (name == "UUID" || name.starts_with("ENUM(")) return {};
  if (name == "TIMESTAMP_NS") return DataType::zoneless_timestamp();
  if (name == "UTINYINT" || name == "USMALLINT" || name == "UINTEGER") return {TypeName::Bigint};
  if (name == "UBIGINT" || name == "HUGEINT" || name == "UHUGEINT")
    return DataType::decimal(max_decimal_digits, 0);
  constexpr std::string_view prefix = "DECIMAL(";
  if (!name.starts_with(prefix) || !name.ends_with(')')) return {.foreign = name};
  DataType decimal = DataType::of(TypeName::Decimal);
  const char* comma = std::from_chars(&name[prefix.size()], &name.back(), decimal.precision).ptr;
  std::from_chars(comma + 1, &name.back(), decimal.scale);
  return decimal;
}

std::string DuckDbDialect::create_dataset(const DatasetRef& dataset) const {
  return "CREATE SCHEMA IF NOT EXISTS " + schema(dataset);
}

std::string DuckDbDialect::create_table(const Table& table) const {
  std::vector<std::string> columns;
  for (const Column& column : table.columns) {
    columns.push_back(fmt::format("{} {}{}", identifier(column.name_to_create()), type(column.type),
                                  column.nullable ? "" : " NOT NULL"));
  }
  return fmt::format("CREATE TABLE {} ({})", relation({table.ref}), fmt::join(columns, ", "));
}

std::string DuckDbDialect::describe_table(const Table& table) const {
  return fmt::format("COMMENT ON TABLE {} IS {}", relation({table.ref}), string(table.description));
}

std::string DuckDbDialect::describe_column(const DescribeColumn& step) const {
  return fmt::format("COMMENT ON COLUMN {}.{} IS {}", relation({step.table}),
                     identifier(step.column.name), string(step.column.description));
}

std::string DuckDbDialect::null_safe_equal(const std::string& left,
                                           const std::string& right) const {
  return fmt::format("{} IS NOT DISTINCT FROM {}", left, right);
}

// Connections run in UTC.
std::string DuckDbDialect::truncate(const std::string& timestamp, const DataType& /*type*/,
                                    bool to_hour) const {
  return fmt::format("date_trunc('{}', {})", to_hour ? "hour" : "day", timestamp);
}

std::string DuckDbDialect::parquet_scan(const std::vector<std::filesystem::path>& files) const {
  std::vector<std::string> paths;
  paths.reserve(files.size());
  for (const auto& file : files)
    paths.push_back(string(without_wildcards(std::filesystem::absolute(file).string())));
  return fmt::format("read_parquet([{}], union_by_name = true, hive_partitioning = false)",
                     fmt::join(paths, ", "));
}

std::string DuckDbDialect::staged_rows(const StagedTable& staged) const {
  std::vector<std::string> columns;
  for (const StagedColumn& column : staged.columns) {
    const std::string value = column.constant        ? literal(*column.constant)
                              : staged.files.empty() ? "NULL"
                                                     : identifier(column.name);
    columns.push_back(
        fmt::format("CAST({} AS {}) AS {}", value, type(column.type), identifier(column.name)));
  }
  return fmt::format("SELECT {} {}", fmt::join(columns, ", "),
                     staged.files.empty() ? "WHERE FALSE" : "FROM " + parquet_scan(staged.files));
}

// A view: the parts are read once, by the statement that stores them.
std::string DuckDbDialect::stage(const StagedTable& staged) const {
  return fmt::format("CREATE OR REPLACE TEMP VIEW {} AS {}", relation({staged.table, true}),
                     staged_rows(staged));
}

std::string DuckDbDialect::export_parquet(const StagedTable& staged,
                                          const std::filesystem::path& file) const {
  return fmt::format("COPY ({}) TO {} (FORMAT parquet, COMPRESSION snappy, PARQUET_VERSION V1)",
                     staged_rows(staged), string(file.string()));
}

}  // namespace stowline
