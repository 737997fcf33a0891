#include "dlt/stored_schema.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "dlt/hints.hpp"
#include "ledger/ledger_format.hpp"

namespace stowline {
namespace {

using Parents = std::map<std::string, std::string>;

DataType portable_type(const std::string& word, const JobHints& column) {
  const auto named = py_type_named(word);
  if (!named) fail(ErrorKind::Data, "dlt's schema has the unknown data_type {}", shown(word));
  DataType type = hinted_type(*named, column);
  if (type.is(TypeName::Decimal)) type.precision = std::min(type.precision, max_decimal_digits);
  return type;
}

DltTable table_in_schema(const std::string& name, JobHints entry) {
  DltTable table{.name = name, .parent = hint_as<std::string>(entry, "parent").value_or("")};
  table.has_seen_data = entry.value(JobHints::json_pointer("/x-normalizer/seen-data"), false);
  for (const auto& [column, hints] : entry["columns"].items()) {
    const auto word = hint_as<std::string>(hints, "data_type");
    if (!word) continue;
    table.columns.push_back({.portable = {.name = column,
                                          .type = portable_type(*word, hints),
                                          .nullable = hint_as<bool>(hints, "nullable") != false},
                             .data_type = *word,
                             .precision = hint_as<int>(hints, "precision"),
                             .hints = hints});
  }
  entry.erase("columns");
  table.hints = entry;
  return table;
}

// The table, then its parent, and so on to its root.
std::vector<std::string> ancestry(const Parents& parents, const std::string& table) {
  std::vector<std::string> line = {table};
  for (auto next = parents.find(table); next != parents.end() && !next->second.empty();
       next = parents.find(next->second)) {
    if (line.size() > parents.size())
      fail(ErrorKind::Data, "dlt's table {} is nested in itself", shown(table));
    line.push_back(next->second);
  }
  return line;
}

void link_chains(SchemaToStore& schema) {
  Parents parents;
  for (const auto& [name, table] : schema.tables) parents[name] = table.parent;
  std::multimap<std::size_t, const DltTable*> by_depth;
  for (auto& [name, table] : schema.tables) {
    const std::vector<std::string> line = ancestry(parents, name);
    table.root = line.back();
    if (!schema.tables.contains(table.root))
      fail(ErrorKind::Data, "dlt's schema lacks {}, in which {} is nested", shown(table.root),
           shown(name));
    table.root_hints = schema.tables.at(table.root).hints;
    by_depth.emplace(line.size(), &table);
  }
  for (const auto& [depth, table] : by_depth) {
    if (depth == 1 || table->has_seen_data) schema.chains[table->root].push_back(table->name);
  }
}

Parents roots_of_listed(const JobHints& state, const char* list, const SchemaToStore& schema) {
  Parents parents;
  for (const JobHints& table : hint_in(state, list))
    parents[table.at("name")] = hint_as<std::string>(table, "parent").value_or("");
  Parents roots;
  for (const auto& [name, parent] : parents) {
    if (is_bookkeeping_table({.name = name}))
      fail(ErrorKind::Data, "a refresh cannot take {}, which is bookkeeping", shown(name));
    const auto known = schema.tables.find(name);
    roots[name] =
        known != schema.tables.end() ? known->second.root : ancestry(parents, name).back();
  }
  return roots;
}

}  // namespace

// The library's messages quote the text that they stumble over, so they are not passed on.
SchemaToStore read_schema_to_store(FileSystem& files, const Path& file) {
  SchemaToStore schema{.text = files.read(file)};
  try {
    JobHints document = JobHints::parse(schema.text);
    schema.name = document.at("name");
    schema.hash = document.at("version_hash");
    schema.version = document.at("version");
    schema.engine_version = document.at("engine_version");
    for (const auto& [name, entry] : document.at("tables").items())
      schema.tables.emplace(name, table_in_schema(name, std::move(entry)));
  } catch (const JobHints::exception&) {
    fail(ErrorKind::Usage, "{} is not a schema as dlt stores it, in JSON", shown(file.string()));
  }
  for (const char* own : {ledger_table::loads, ledger_table::dlt_schemas}) {
    if (!schema.tables.contains(own))
      fail(ErrorKind::Usage, "the schema in {} lacks dlt's table {}", shown(file.string()), own);
  }
  link_chains(schema);
  return schema;
}

DltRefresh read_refresh(FileSystem& files, const Path& file, const SchemaToStore& schema) {
  try {
    const JobHints state = JobHints::parse(files.read(file));
    return {.dropped = roots_of_listed(state, "dropped_tables", schema),
            .truncated = roots_of_listed(state, "truncated_tables", schema)};
  } catch (const JobHints::exception&) {
    fail(ErrorKind::Usage, "{} is not the state of a dlt package, in JSON", shown(file.string()));
  }
}

}  // namespace stowline
