#include "drivers/postgres/pg_dialect.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "drivers/postgres/pg_types.hpp"

namespace stowline {

TableRef stored_in_pg(const TableRef& table) {
  return {.dataset = {.name = pg_rules.names.stored(table.dataset.name)},
          .name = pg_rules.names.stored(table.name)};
}

void PgDialect::learn_spelling(const TableRef& table, const std::string& name,
                               const std::string& spelling) {
  if (name.size() > pg_rules.names.bytes) return;
  if (spelling != name) spellings_[{stored_in_pg(table), name}] = spelling;
  if (spelling == name && !spellings_.empty()) spellings_.erase({stored_in_pg(table), name});
}

std::string PgDialect::column_of(const TableRef& table, std::string_view name) const {
  const auto found = spellings_.empty() ? spellings_.end()
                                        : spellings_.find({stored_in_pg(table), std::string(name)});
  return found == spellings_.end() ? identifier(name) : quoted(found->second);
}

// An E string means the same whatever standard_conforming_strings says.
std::string PgDialect::string(std::string_view text) const {
  if (text.find('\0') != std::string_view::npos)
    fail(ErrorKind::Data, "PostgreSQL cannot hold the NUL in {}. Take that character out",
         shown(text));
  const std::string plain = '\'' + replace_all(text, "'", "''") + '\'';
  return text.find('\\') == std::string_view::npos ? plain
                                                   : " E" + replace_all(plain, "\\", "\\\\");
}

std::string PgDialect::relation(const Relation& relation) const {
  const TableRef table = stored_in_pg(relation.table);
  if (!relation.staged) return quoted(table.dataset.name) + '.' + quoted(table.name);
  return (stages_in_datasets_ ? quoted(table.dataset.name) : "pg_temp") + '.' +
         identifier(fmt::format("staged {}.{}", table.dataset.name, table.name));
}

std::string PgDialect::type(const DataType& type) const {
  return pg_type_name(type);
}

std::string PgDialect::oid_of(const TableRef& table) const {
  return fmt::format("to_regclass({})", string(relation({table})));
}

std::string PgDialect::copy_into(const Relation& relation,
                                 const std::vector<std::string>& columns) const {
  return fmt::format("COPY {} ({}) FROM STDIN (FORMAT binary)", this->relation(relation),
                     name_list(relation.table, columns));
}

std::string PgDialect::create_dataset(const DatasetRef& dataset) const {
  return "CREATE SCHEMA IF NOT EXISTS " + identifier(dataset.name);
}

std::string PgDialect::describe_column(const DescribeColumn& step) const {
  return fmt::format("COMMENT ON COLUMN {}.{} IS {}", relation({step.table}),
                     name_to_create(step.column), string(step.column.description));
}

std::string PgDialect::bytes(std::string_view hex) const {
  return fmt::format("decode({}, 'hex')", string(hex));
}

// The server compares every pair of rows for IS NOT DISTINCT FROM. Arrays also take two nulls for
// equal, and it can hash them, but only if they are of one type.
std::string PgDialect::null_safe_equal(const std::string& left, const std::string& right) const {
  return has_mixed_types_ ? fmt::format("{} IS NOT DISTINCT FROM {}", left, right)
                          : fmt::format("ARRAY[{}] = ARRAY[{}]", left, right);
}

}  // namespace stowline
