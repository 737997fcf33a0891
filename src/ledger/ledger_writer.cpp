#include "ledger/ledger_writer.hpp"

#include <utility>

#include "base/containers.hpp"

namespace stowline {
namespace {

Steps as_bookkeeping(Steps steps) {
  for (Step& step : steps) step.bookkeeping = true;
  return steps;
}

// What is true of the table whether or not the load's rows ever arrive.
Lineage cautious_lineage(const PreparedTable& table) {
  Lineage lineage = table.target.lineage;
  if (!table.stored) return lineage;
  for (const std::string& name : table.stored->lineage.unfilled) add_once(lineage.unfilled, name);
  return lineage;
}

}  // namespace

LedgerWriter::LedgerWriter(const Snapshot& snapshot, bool rolls_back_schema_changes)
    : snapshot_(&snapshot),
      rolls_back_(rolls_back_schema_changes),
      signature_{.table = ledger_table_named(ref(ledger_table::loads)), .schema_name = "stowline"} {
}

Row LedgerWriter::lineage_row(const std::string& table, const Lineage& lineage,
                              std::int64_t revisions_on) const {
  Row row = lineage_to_row(table, {lineage, snapshot_->revision_of(table) + revisions_on});
  row.push_back(Literal::of_integer(ledger_format_version));
  return row;
}

void LedgerWriter::record_tables(const std::string& root, const PreparedLoad& load) {
  std::vector<std::string> outdated;
  for (const SchemaChange& change : load.changes) {
    if (change.action == SchemaChange::Action::DropTable) outdated.push_back(change.table.name);
  }
  InsertValues insert = insert_into(ledger_table::lineages);
  for (const PreparedTable& table : load.tables) {
    if (table.stored && snapshot_->has_recorded(table.target)) continue;
    const std::string& name = table.target.ref.name;
    if (snapshot_->revision_of(name) > 0) add_once(outdated, name);
    const Lineage early = cautious_lineage(table);
    if (!rolls_back_) early_lineages_.push_back(lineage_row(name, early, 1));
    if (rolls_back_ || early != table.target.lineage)
      insert.rows.push_back(lineage_row(name, table.target.lineage, rolls_back_ ? 1 : 2));
  }
  if (rolls_back_ && !outdated.empty())
    updates_.push_back(
        {.action = Delete{insert.table, text_is("table_name", outdated)}, .root = ref(root)});
  if (!insert.rows.empty()) updates_.push_back({.action = std::move(insert), .root = ref(root)});
}

void LedgerWriter::record_spellings(const std::string& root,
                                    const std::map<std::string, std::string>& spellings) {
  const RootHistory& history = snapshot_->history(root);
  InsertValues insert = insert_into(ledger_table::spellings);
  for (const auto& [subject, spelling] : spellings) {
    if (history.spellings.contains(subject) && history.spellings.at(subject) == spelling) continue;
    insert.rows.push_back({Literal::of_text(root), Literal::of_text(subject),
                           Literal::of_text(spelling), Literal::of_integer(history.receipts),
                           Literal::of_integer(ledger_format_version)});
  }
  if (insert.rows.empty()) return;
  updates_.push_back({.action = std::move(insert), .root = ref(root)});
  also_written_.insert(ledger_table::spellings);
}

void LedgerWriter::record_details(const std::string& root, const std::string& load_id,
                                  const std::string& details) {
  InsertValues insert = insert_into(ledger_table::history);
  insert.rows.push_back({Literal::of_text(root), Literal::of_text(load_id),
                         Literal::of_text(details), Literal::of_integer(ledger_format_version)});
  updates_.push_back({.action = std::move(insert), .root = ref(root)});
  also_written_.insert(ledger_table::history);
}

void LedgerWriter::clear_cursors(const std::string& root) {
  updates_.push_back({.action = Delete{ref(ledger_table::cursors), text_is("root_table", {root})},
                      .root = ref(root)});
}

void LedgerWriter::record_cursor(const std::string& root, const Cursor& cursor) {
  also_written_.insert(ledger_table::cursors);
  if (cursor.adds_to_stored) return;
  updates_.push_back(
      {.action = Delete{ref(ledger_table::cursors),
                        text_is("root_table", {root}) && text_is("cursor_column", {cursor.column})},
       .root = ref(root)});
}

void LedgerWriter::forget_files(const std::string& root) {
  if (rolls_back_) {
    updates_.push_back({.action = Delete{ref(ledger_table::files), text_is("root_table", {root})},
                        .root = ref(root)});
    return;
  }
  // A table that is made anew may outlive a failed commit, and must not be found with the old list.
  const bool is_early = !snapshot_->family(root).contains(root);
  InsertValues mark = insert_into(ledger_table::files);
  const Literal none = Literal::of_text("");
  mark.rows.push_back({Literal::of_text(root), none, none, Literal::of_integer(0), none, none,
                       Literal::of_integer(snapshot_->history(root).receipts),
                       Literal::of_integer(ledger_format_version)});
  (is_early ? early_steps_ : updates_)
      .push_back({.action = std::move(mark), .root = ref(root), .precedes_schema = is_early});
}

StagedTable LedgerWriter::staged(const char* table) const {
  StagedTable staged{.table = ref(table)};
  for (const Column& column : ledger_table_named(staged.table).columns)
    staged.columns.push_back({column.name, column.type});
  staged.columns.back().constant = Literal::of_integer(ledger_format_version);
  return staged;
}

InsertValues LedgerWriter::insert_into(const char* table) const {
  InsertValues insert{ref(table)};
  for (const Column& column : ledger_table_named(insert.table).columns)
    insert.columns.push_back(column.name);
  return insert;
}

Steps LedgerWriter::opening_steps(bool assume_tables_exist) const {
  Steps steps;
  if (assume_tables_exist) return steps;
  if (!snapshot_->has_table(ledger_table::loads))
    steps = {{CreateDataset{snapshot_->dataset()}}, {CreateTable{signature_.table}}};
  std::vector<const char*> needed = {ledger_table::lineages, ledger_table::receipts};
  for (const char* table : {ledger_table::cursors, ledger_table::files, ledger_table::spellings,
                            ledger_table::history}) {
    if (also_written_.contains(table)) needed.push_back(table);
  }
  for (const char* table : needed) {
    if (!snapshot_->has_table(table))
      steps.push_back({CreateTable{ledger_table_named(ref(table))}});
  }
  steps.insert(steps.end(), early_steps_.begin(), early_steps_.end());
  if (!early_lineages_.empty()) {
    InsertValues insert = insert_into(ledger_table::lineages);
    insert.rows = early_lineages_;
    steps.push_back({.action = std::move(insert), .precedes_schema = true});
  }
  return as_bookkeeping(std::move(steps));
}

Steps LedgerWriter::closing_steps(const std::string& load_id, std::int64_t now) const {
  Steps steps = updates_;
  for (const char* table : {ledger_table::cursors, ledger_table::files}) {
    if (also_written_.contains(table))
      steps.push_back({InsertStaged{.table = ref(table), .columns = insert_into(table).columns}});
  }

  InsertValues loads = insert_into(ledger_table::loads);
  loads.rows.push_back({Literal::of_text(load_id),
                        Literal::of_text(signature_.schema_name),
                        Literal::of_integer(0),
                        Literal::of_timestamp(now),
                        {.text = signature_.schema_hash}});
  // A commit with no transaction may have landed some of its tables before.
  const std::vector<Receipt> earlier = snapshot_->receipts();
  if (find_by(earlier, &Receipt::load_id, load_id) == nullptr) steps.push_back({std::move(loads)});
  // Each root's receipts are one step, and its last.
  for (const Receipt& receipt : receipts_) {
    if (&receipt == receipts_.data() || steps.back().root.name != receipt.root_table)
      steps.push_back(
          {.action = insert_into(ledger_table::receipts), .root = ref(receipt.root_table)});
    std::get<InsertValues>(steps.back().action)
        .rows.push_back({Literal::of_text(receipt.root_table), Literal::of_text(receipt.trx_id),
                         Literal::of_text(receipt.package_id), Literal::of_text(load_id),
                         Literal::of_text(receipt.write), Literal::of_integer(receipt.records),
                         Literal::of_timestamp(now), Literal::of_timestamp(receipt.data_as_of),
                         Literal::of_integer(ledger_format_version)});
  }
  return as_bookkeeping(std::move(steps));
}

std::string forget_partitioning_sql(const Dialect& dialect, const TableRef& root) {
  return dialect.statement({SetColumn{.table = {root.dataset, ledger_table::lineages},
                                      .column = "partitioning",
                                      .value = {},
                                      .where = text_is("root_table", {root.name})}}) +
         ';';
}

}  // namespace stowline
