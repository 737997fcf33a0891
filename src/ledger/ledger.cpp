#include "ledger/ledger.hpp"

#include <algorithm>
#include <utility>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "ledger/ledger_format.hpp"
#include "schema/calendar.hpp"
#include "schema/names.hpp"

namespace stowline {
namespace {

std::int64_t micros_of(const Literal& timestamp) {
  return parse_timestamp(timestamp.text.value_or("")).value_or(Moment()).micros;
}

}  // namespace

Ledger::Ledger(Destination& destination, DatasetRef dataset)
    : destination_(&destination), dataset_(std::move(dataset)) {
  std::vector<TableRef> tables;
  for (const char* name : {ledger_table::lineages, ledger_table::receipts, ledger_table::cursors,
                           ledger_table::loads, ledger_table::dlt_schemas}) {
    tables.push_back({dataset_, name});
  }
  for (const Table& table : destination.inspect(tables)) present_.insert(table.ref.name);
  read_lineages();
  read_dlt_schemas();
}

std::vector<Row> Ledger::read(const std::string& table, const std::vector<std::string>& columns,
                              const Predicate& where) {
  if (!has_table(table)) return {};
  Select query{.from = {{dataset_, table}}, .where = where};
  for (const std::string& column : columns) query.outputs.push_back({column});
  const bool is_ours = table.starts_with("_stowline");
  if (is_ours) query.outputs.push_back({"format_version"});
  auto rows = destination_->rows(query);
  for (const auto& row : rows) {
    if (is_ours) require_ledger_version(query.from.table, row.back());
  }
  return rows;
}

void Ledger::read_lineages() {
  for (const auto& row : read(ledger_table::lineages, lineage_columns())) {
    auto [name, found] = lineage_from_row(row);
    if (found.revision < revisions_[name]) continue;
    Lineage& lineage = recorded_[name];
    // Two racing loads may record the same revision, and what either says of stored rows is true.
    if (found.revision == std::exchange(revisions_[name], found.revision)) {
      for (const std::string& parent : lineage.parents) add_once(found.lineage.parents, parent);
      for (const std::string& column : lineage.unfilled) add_once(found.lineage.unfilled, column);
    }
    lineage = std::move(found.lineage);
  }
}

std::int64_t Ledger::revision_of(const std::string& table) const {
  const auto found = revisions_.find(table);
  return found == revisions_.end() ? 0 : found->second;
}

bool Ledger::has_cursor(const std::string& root) {
  return !read(ledger_table::cursors, {}, text_is("root_table", {root})).empty();
}

void Ledger::read_dlt_schemas() {
  std::map<std::string, std::pair<std::int64_t, std::string>> newest;
  for (const auto& row :
       read(ledger_table::dlt_schemas, {"schema_name", "inserted_at", "version_hash"})) {
    auto& known = newest[row[0].text.value_or("")];
    known = std::max(known, {micros_of(row[1]), row[2].text.value_or("")});
  }
  if (newest.empty()) return;
  std::vector<std::string> hashes;
  hashes.reserve(newest.size());
  for (const auto& [name, version] : newest) hashes.push_back(version.second);
  for (const auto& row :
       read(ledger_table::dlt_schemas, {"schema"}, text_is("version_hash", hashes))) {
    DltSchema schema = parse_dlt_schema(row[0].text.value_or(""));
    from_dlt_.merge(schema.lineages);
    dlt_scd2_.merge(schema.scd2_tables);
  }
}

std::map<std::string, Table> Ledger::family(const std::string& root,
                                            const std::vector<std::string>& others) {
  std::set<std::string> names(others.begin(), others.end());
  names.insert(root);
  for (const auto* lineages : {&recorded_, &from_dlt_}) {
    for (const auto& [name, lineage] : *lineages) {
      if (lineage.root == root) names.insert(name);
    }
  }
  std::vector<TableRef> refs;
  refs.reserve(names.size());
  for (const std::string& name : names) refs.push_back({dataset_, name});

  std::map<std::string, Table> tables;
  for (Table& table : destination_->inspect(refs)) {
    const std::string name = table.ref.name;
    if (const auto ours = recorded_.find(name); ours != recorded_.end()) {
      table.lineage = ours->second;
    } else if (const auto dlts = from_dlt_.find(name); dlts != from_dlt_.end()) {
      table.lineage = dlts->second;
    }
    if (table.physical_partitioning) table.lineage.partitioning = table.physical_partitioning;
    // Without the link it is no longer the table that was recorded, but one put in its place.
    if (table.is_nested() && !table.columns.has(link::parent_id)) table.lineage = {};
    tables.emplace(name, std::move(table));
  }
  return tables;
}

std::set<std::string> Ledger::roots() const {
  std::set<std::string> names;
  for (const auto* lineages : {&recorded_, &from_dlt_}) {
    for (const auto& [name, lineage] : *lineages) {
      if (!lineage.root.starts_with("_dlt")) names.insert(lineage.root);
    }
  }
  return names;
}

bool Ledger::has_recorded(const Table& table) const {
  const auto found = recorded_.find(table.ref.name);
  return found != recorded_.end() && found->second == table.lineage;
}

std::vector<Receipt> Ledger::receipts(const Predicate& where) {
  std::vector<Receipt> found;
  for (const auto& row : read(ledger_table::receipts,
                              {"root_table", "trx_id", "package_id", "load_id", "write_mode",
                               "records", "committed_at"},
                              where)) {
    const auto text = [&](std::size_t i) { return row[i].text.value_or(""); };
    found.push_back(
        {text(0), text(1), text(2), text(3), text(4), row[5].integer(), micros_of(row[6])});
  }
  return found;
}

std::optional<std::int64_t> Ledger::last_commit(const std::string& root) {
  if (!has_table(ledger_table::receipts)) return std::nullopt;
  const auto rows = destination_->rows({.from = {{dataset_, ledger_table::receipts}},
                                        .outputs = {{"data_as_of", Output::Function::Max}},
                                        .where = text_is("root_table", {root})});
  return rows.at(0).at(0).text ? std::optional(micros_of(rows[0][0])) : std::nullopt;
}

std::optional<Cursor> Ledger::cursor(const std::string& root, const std::string& column) {
  const auto rows = read(ledger_table::cursors, {"cursor_value", "fingerprint"},
                         text_is("root_table", {root}) && text_is("cursor_column", {column}));
  if (rows.empty()) return std::nullopt;
  Cursor cursor{column, rows[0][0].text.value_or(""), {}};
  for (const auto& row : rows) cursor.ties.insert(row[1].text.value_or(""));
  return cursor;
}

}  // namespace stowline
