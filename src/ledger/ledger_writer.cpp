#include "ledger/ledger_writer.hpp"

#include "ledger/ledger_format.hpp"

namespace stowline {
namespace {

Steps as_bookkeeping(Steps steps) {
  for (Step& step : steps) step.bookkeeping = true;
  return steps;
}

}  // namespace

void LedgerWriter::record_tables(const PreparedLoad& load) {
  for (const SchemaChange& change : load.changes) {
    if (change.action == SchemaChange::Action::DropTable)
      outdated_lineages_.push_back(change.table.name);
  }
  for (const PreparedTable& table : load.tables) {
    if (table.stored && ledger_->has_recorded(table.target)) continue;
    outdated_lineages_.push_back(table.target.ref.name);
    lineages_.push_back(lineage_to_row(table.target.ref.name, table.target.lineage));
    lineages_.back().push_back(Literal::of_integer(ledger_format_version));
  }
}

void LedgerWriter::clear_cursors(const std::string& root) {
  outdated_cursors_.push_back(text_is("root_table", {root}));
}

void LedgerWriter::replace_cursor(const std::string& root, const std::string& column) {
  outdated_cursors_.push_back(text_is("root_table", {root}) && text_is("cursor_column", {column}));
  writes_cursors_ = true;
}

StagedTable LedgerWriter::staged_cursors(const std::filesystem::path& file,
                                         std::int64_t rows) const {
  StagedTable staged{.table = ref(ledger_table::cursors), .files = {file}, .rows = rows};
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

Steps LedgerWriter::opening_steps() const {
  Steps steps;
  if (!ledger_->has_table(ledger_table::loads))
    steps.push_back({CreateDataset{ledger_->dataset()}});
  std::vector<const char*> needed = {ledger_table::loads, ledger_table::lineages,
                                     ledger_table::receipts};
  if (writes_cursors_) needed.push_back(ledger_table::cursors);
  for (const char* table : needed) {
    if (!ledger_->has_table(table)) steps.push_back({CreateTable{ledger_table_named(ref(table))}});
  }
  return as_bookkeeping(std::move(steps));
}

Steps LedgerWriter::closing_steps(const std::string& load_id, std::int64_t now) const {
  Steps steps;
  if (!outdated_lineages_.empty() && ledger_->has_table(ledger_table::lineages)) {
    steps.push_back(
        {Delete{ref(ledger_table::lineages), text_is("table_name", outdated_lineages_)}});
  }
  if (!lineages_.empty()) {
    InsertValues insert = insert_into(ledger_table::lineages);
    insert.rows = lineages_;
    steps.push_back({std::move(insert)});
  }
  if (ledger_->has_table(ledger_table::cursors)) {
    for (const Predicate& outdated : outdated_cursors_)
      steps.push_back({Delete{ref(ledger_table::cursors), outdated}});
  }
  if (writes_cursors_)
    steps.push_back(
        {InsertStaged{ref(ledger_table::cursors), insert_into(ledger_table::cursors).columns, {}}});

  InsertValues loads = insert_into(ledger_table::loads);
  loads.rows.push_back({Literal::of_text(load_id),
                        Literal::of_text("stowline"),
                        Literal::of_integer(0),
                        Literal::of_timestamp(now),
                        {}});
  steps.push_back({std::move(loads)});
  InsertValues receipts = insert_into(ledger_table::receipts);
  for (const Receipt& receipt : receipts_) {
    receipts.rows.push_back({Literal::of_text(receipt.root_table), Literal::of_text(receipt.trx_id),
                             Literal::of_text(receipt.package_id), Literal::of_text(load_id),
                             Literal::of_text(receipt.write), Literal::of_integer(receipt.records),
                             Literal::of_timestamp(now),
                             Literal::of_timestamp(receipt.data_as_of.value_or(now)),
                             Literal::of_integer(ledger_format_version)});
  }
  steps.push_back({std::move(receipts)});
  return as_bookkeeping(std::move(steps));
}

std::string forget_partitioning_sql(const Dialect& dialect, const TableRef& root) {
  return dialect.statement({SetColumn{{root.dataset, ledger_table::lineages},
                                      "partitioning",
                                      {},
                                      text_is("root_table", {root.name})}}) +
         ';';
}

}  // namespace stowline
