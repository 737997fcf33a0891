// Shows a table's cursor, and moves it by hand. A move has a receipt, as a load has, so a load that
// was planned from the old cursor does not commit.

#include "base/clock.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "ledger/ledger_format.hpp"
#include "ledger/ledger_writer.hpp"
#include "load/ledger_rows.hpp"
#include "load/stored_column.hpp"
#include "schema/convert.hpp"
#include "stowline/upkeep.hpp"
#include "upkeep/visit.hpp"

namespace stowline {
namespace {

Snapshot snapshot_of(Visit& visit, const TableRef& root) {
  Snapshot snapshot =
      visit.snapshot({.dataset = root.dataset, .roots = {root.name}, .tables = {root.name}});
  if (snapshot.table(root.name) == nullptr)
    fail(ErrorKind::Usage, "the table {} was dropped, and its cursor went with it", root.name);
  return snapshot;
}

NamedColumn cursor_column(const Snapshot& snapshot, const std::string& root,
                          const std::string& given, NameLimit limit) {
  const Table& table = *snapshot.table(root);
  const auto& cursors = snapshot.history(root).cursors;
  if (given.empty() && cursors.empty())
    fail(ErrorKind::Usage, "{} has no cursor yet; name its column with --column", root);
  if (given.empty() && cursors.size() > 1)
    fail(ErrorKind::Usage, "{} has {} cursors; name the column with --column", root,
         cursors.size());
  const std::string& spelling = given.empty() ? cursors.begin()->first : given;
  NamedColumn found =
      given.empty()
          ? NamedColumn{.name = spelling, .column = table.columns.find(limit.stored(spelling))}
          : find_stored_column(table, spelling, {}, limit);
  if (found.column == nullptr)
    fail(ErrorKind::Usage, "{} has no column {}", root, shown(found.name));
  return found;
}

// It has a tie that no record has, so the records at its value are loaded too.
Cursor cursor_at(const std::string& name, const DataType& type, const std::string& value) {
  std::string scratch;
  const auto cell = parse_cell(value, type, scratch);
  if (!cell) {
    fail(ErrorKind::Usage, "{} is not a {}, as the cursor column {} is", shown(value),
         type.describe(), name);
  }
  return {.column = name, .value = to_literal(*cell, type).text.value(), .ties = {Fingerprint()}};
}

void commit_move(Visit& visit, const TableRef& root, const std::string& column,
                 const std::optional<std::string>& value) {
  Destination& destination = visit.destination();
  const Snapshot snapshot = snapshot_of(visit, root);
  const RootHistory& history = snapshot.history(root.name);
  LedgerWriter writer(snapshot, visit.warehouse().capabilities().rolls_back_schema_changes);
  if (value) {
    const auto [name, stored] = cursor_column(snapshot, root.name, column, visit.names());
    const Cursor cursor = cursor_at(name, stored->type, *value);
    writer.record_cursor(root.name, cursor);
    StagedTable rows = writer.staged(ledger_table::cursors);
    add_cursor_rows(local_file_system(), visit.folder() / "moved", root.name, cursor, rows);
    destination.stage(rows);
  } else if (!history.cursors.empty()) {
    writer.clear_cursors(root.name);
  } else {
    return;
  }
  const std::int64_t now = now_micros();
  Plan plan{
      .load_id = new_load_id(now), .roots = {root}, .receipts_before = {{root, history.receipts}}};
  writer.record_receipt({.root_table = root.name,
                         .trx_id = plan.load_id,
                         .package_id = plan.load_id,
                         .write = cursor_move,
                         .data_as_of = history.data_as_of});
  plan.steps = writer.opening_steps(/*assume_tables_exist=*/false);
  std::ranges::move(writer.closing_steps(plan.load_id, now), std::back_inserter(plan.steps));
  destination.commit(plan);
}

}  // namespace

Named<std::string> cursors_of(const Target& target, const std::string& table,
                              const RunOptions& options) {
  return guarded([&](const Environment& environment) {
    Visit visit(environment, target, options, Visit::For::Reading);
    const TableRef root = visit.root_named(table);
    const auto cursors = snapshot_of(visit, root).history(root.name).cursors;
    return Named<std::string>(cursors.begin(), cursors.end());
  });
}

void move_cursor(const Target& target, const std::string& table, const std::string& column,
                 const std::optional<std::string>& value, const RunOptions& options) {
  if (options.dry_run) fail(ErrorKind::Usage, "a cursor is not moved in a dry run");
  if (!value && !column.empty())
    fail(ErrorKind::Usage, "a reset forgets every cursor of a table; name no column");
  changing(target, options,
           [&](Visit& visit) { commit_move(visit, visit.root_named(table), column, value); });
}

}  // namespace stowline
