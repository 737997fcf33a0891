#include "sql/dialect.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/containers.hpp"
#include "base/text.hpp"
#include "schema/numbers.hpp"
#include "sql/scope.hpp"

namespace stowline {

std::string Dialect::literal(const Literal& value) const {
  if (!value.text) return "NULL";
  const std::string& text = *value.text;
  switch (value.type.name) {
    case TypeName::Bool: return text == "true" ? "TRUE" : "FALSE";
    case TypeName::Binary: return bytes(text);
    case TypeName::Bigint:
    case TypeName::Decimal:
      if (classify_number(text)) return value.type.is(TypeName::Bigint) ? text : fraction(text);
      [[fallthrough]];
    // A bare fraction would be read as a decimal, and NaN has no bare form.
    case TypeName::Double:
      return fmt::format("CAST({} AS {})", string(text), cast_type(value.type));
    default: return string(text);
  }
}

std::string Dialect::literal_list(const std::vector<Literal>& values) const {
  std::vector<std::string> parts;
  parts.reserve(values.size());
  for (const Literal& value : values) parts.push_back(literal(value));
  return parts.empty() ? "(NULL)" : fmt::format("({})", fmt::join(parts, ", "));
}

std::string Dialect::name_list(const TableRef& table, const std::vector<std::string>& names) const {
  std::vector<std::string> parts;
  parts.reserve(names.size());
  for (const std::string& name : names) parts.push_back(column_of(table, name));
  return fmt::to_string(fmt::join(parts, ", "));
}

// A name is shortened in lower case, which is how later loads look for it.
std::string Dialect::name_to_create(const Column& column) const {
  const bool fits = rules_.names.stored(column.name) == column.name;
  return identifier(fits ? column.name_to_create() : column.name);
}

std::string Dialect::column_list(const Table& table) const {
  std::vector<std::string> columns;
  for (const Column& column : table.columns) {
    columns.push_back(fmt::format("{} {}{}{}", name_to_create(column), type(column.type),
                                  column.is_unique ? " UNIQUE" : "",
                                  column.nullable ? "" : " NOT NULL"));
  }
  return fmt::to_string(fmt::join(columns, ", "));
}

std::string Dialect::member_list(const DataType& structure) const {
  std::vector<std::string> parts(structure.members.size());
  for (std::size_t i = 0; i < parts.size(); ++i)
    parts[i] = quoted(structure.member_names[i]) + ' ' + type(structure.members[i]);
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string Dialect::output(const TableRef& table, const Output& output) const {
  if (output.function == Output::Function::Count) return "COUNT(*)";
  std::string column = column_of(table, output.column);
  if (output.function == Output::Function::Max) return fmt::format("MAX({})", column);
  if (!output.rule || output.type.is(TypeName::Date)) return column;
  if (const auto* range = std::get_if<IntegerRange>(&*output.rule)) {
    return fmt::format(
        "CASE WHEN {0} >= {1} AND {0} < {2} THEN {0} - MOD({0} - ({1}), {3}) ELSE {0} END", column,
        range->start, range->end, range->interval);
  }
  return truncate(column, output.type, *output.rule == PartitionHint(Granularity::Hour));
}

std::string Dialect::query(const Select& select) const {
  std::vector<std::string> outputs;
  outputs.reserve(select.outputs.size());
  std::vector<std::size_t> groups;
  for (const Output& each : select.outputs) {
    outputs.push_back(output(select.from.table, each));
    if (each.function != Output::Function::Count && each.function != Output::Function::Max)
      groups.push_back(outputs.size());
  }
  const bool is_grouped = !groups.empty() && groups.size() < outputs.size();
  return fmt::format("SELECT {}{} FROM {}{}{}", select.distinct ? "DISTINCT " : "",
                     fmt::join(outputs, ", "),
                     Scope(*this, select.from, select.where).source_and_where(),
                     is_grouped ? fmt::format(" GROUP BY {}", fmt::join(groups, ", ")) : "",
                     select.limit ? fmt::format(" LIMIT {}", *select.limit) : "");
}

std::string Dialect::alter_column(const SchemaChange& change) const {
  const std::string start = "ALTER TABLE " + relation({change.table});
  const std::string column = name_to_create(change.column);
  switch (change.action) {
    case SchemaChange::Action::WidenColumn:
      return fmt::format("{} ALTER COLUMN {} SET DATA TYPE {}", start, column,
                         type(change.column.type));
    case SchemaChange::Action::RelaxColumn:
      return fmt::format("{} ALTER COLUMN {} DROP NOT NULL", start, column);
    default:
      return fmt::format("{} ADD COLUMN IF NOT EXISTS {} {}{}", start, column,
                         type(change.column.type), change.column.is_unique ? " UNIQUE" : "");
  }
}

std::string Dialect::insert_staged(const InsertStaged& step) const {
  std::vector<std::string> values;
  values.reserve(step.columns.size());
  for (const std::string& column : step.columns) values.push_back(staged_value(step.table, column));
  return fmt::format("INSERT INTO {} ({}) SELECT {} FROM {}", relation({step.table}),
                     name_list(step.table, step.columns), fmt::join(values, ", "),
                     Scope(*this, {step.table, true}, step.where).source_and_where());
}

std::string Dialect::update_from_staged(const UpdateFromStaged& step) const {
  // Each side is filtered in a scope of its own, where bare column names are unambiguous.
  Scope stored(*this, {step.table}, step.where);
  const std::string row = stored.row();
  const TableRef from = step.from.value_or(step.table);
  std::vector<std::string> renamed;
  std::vector<std::string> assignments;
  const auto bring = [&](const std::string& column) {
    renamed.push_back(
        fmt::format("{} AS _stowline_new_{}", staged_value(from, column), renamed.size()));
    return fmt::format("_stowline_new_{}", renamed.size() - 1);
  };
  assignments.reserve(step.columns.size());
  const std::string mask = step.mask.empty() ? "" : bring(step.mask);
  for (const std::string& column : step.columns) {
    std::string value = bring(column);
    if (const auto position = step.mask_positions.find(column);
        position != step.mask_positions.end()) {
      value = fmt::format("CASE WHEN SUBSTR({}, {}, 1) = '1' THEN {} ELSE {}.{} END", mask,
                          position->second, value, row, column_of(step.table, column));
    }
    assignments.push_back(column_of(step.table, column) + " = " + value);
  }
  std::vector<std::string> conditions;
  for (const KeyTerm& term : step.key) {
    const std::string left = row + '.' + column_of(step.table, term.column);
    conditions.push_back(term.null_matches_null ? null_safe_equal(left, bring(term.column))
                                                : left + " = " + bring(term.column));
  }
  if (!stored.condition().empty()) conditions.push_back(stored.condition());
  return fmt::format("UPDATE {} SET {} FROM (SELECT {} FROM {}) AS _stowline_new WHERE {}",
                     stored.source(), fmt::join(assignments, ", "), fmt::join(renamed, ", "),
                     Scope(*this, {from, true}, step.staged_where, 1).source_and_where(),
                     fmt::join(conditions, " AND "));
}

bool Dialect::truncates(const Delete& step) const {
  return rules_.truncates && step.where.is_every_row() &&
         demanded_filter({step.table}, step.where).empty();
}

std::string Dialect::statement(const Step& step) const {
  return std::visit(
      Overloaded{[&](const CreateDataset& create) { return create_dataset(create.dataset); },
                 [&](const CreateTable& create) { return create_table(create.table); },
                 [&](const DropTable& drop) { return "DROP TABLE " + relation({drop.table}); },
                 [&](const AlterColumn& alter) { return alter_column(alter.change); },
                 [&](const DescribeColumn& describe) { return describe_column(describe); },
                 [&](const Delete& remove) {
                   return truncates(remove)
                              ? "TRUNCATE TABLE " + relation({remove.table})
                              : "DELETE FROM " +
                                    Scope(*this, {remove.table}, remove.where).source_and_where();
                 },
                 [&](const DescribeTable& describe) { return describe_table(describe.table); },
                 [&](const InsertStaged& insert) { return insert_staged(insert); },
                 [&](const InsertValues& insert) {
                   std::vector<std::string> rows;
                   rows.reserve(insert.rows.size());
                   for (const auto& row : insert.rows) rows.push_back(literal_list(row));
                   return fmt::format("INSERT INTO {} ({}) VALUES {}", relation({insert.table}),
                                      name_list(insert.table, insert.columns),
                                      fmt::join(rows, ", "));
                 },
                 [&](const UpdateFromStaged& update) { return update_from_staged(update); },
                 [&](const SetColumn& set) {
                   const Scope stored(*this, {set.table}, set.where);
                   return fmt::format("UPDATE {} SET {} = {}{}", stored.source(),
                                      column_of(set.table, set.column), literal(set.value),
                                      stored.where_clause());
                 }},
      step.action);
}

std::string Dialect::quoted(std::string_view name) const {
  return '"' + replace_all(name, "\"", "\"\"") + '"';
}

std::string Dialect::create_table(const Table& table) const {
  return fmt::format("CREATE TABLE {} ({})", relation({table.ref}), column_list(table));
}

std::string Dialect::describe_table(const Table& table) const {
  return fmt::format("COMMENT ON TABLE {} IS {}", relation({table.ref}), string(table.description));
}

// Every driver that keeps this runs its sessions in UTC.
std::string Dialect::truncate(const std::string& timestamp, const DataType& /*type*/,
                              bool to_hour) const {
  return fmt::format("date_trunc('{}', {})", to_hour ? "hour" : "day", timestamp);
}

}  // namespace stowline
