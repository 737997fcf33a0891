#include "drivers/bigquery/shared_journal.hpp"

#include <algorithm>
#include <utility>

#include "ledger/ledger_format.hpp"

namespace stowline {
namespace {

enum JournalField : std::uint8_t { LoadId, ReceiptsBefore, Turn, Operations, Version };

constexpr int closing_version = 2;

}  // namespace

SharedJournal::SharedJournal(Session& session, TableRef root)
    : session_(session), root_(std::move(root)), table_{root_.dataset, ledger_table::journal} {
  read();
}

void SharedJournal::read() {
  rows_ = session_.catalog.select(
      {.from = {table_},
       .outputs = {{"load_id"}, {"receipts_before"}, {"turn"}, {"operations"}, {"format_version"}},
       .where = text_is("root_table", {root_.name})});
  for (const Row& row : rows_) {
    if (row[Version].integer() != closing_version) require_ledger_version(table_, row[Version]);
  }
  std::ranges::sort(rows_, {}, [](const Row& row) { return row[Turn].integer(); });
}

bool SharedJournal::is_closed() const {
  return std::ranges::any_of(
      rows_, [](const Row& row) { return row[Version].integer() == closing_version; });
}

std::int64_t SharedJournal::next_turn() const {
  return rows_.empty() ? 0 : rows_.back()[Turn].integer() + 1;
}

std::optional<JournalEntry> SharedJournal::unfinished() {
  if (rows_.empty() || is_closed()) return std::nullopt;
  const Row& last = rows_.back();
  const std::string load_id = last[LoadId].text.value_or("");
  const Select of_load{
      .from = {{root_.dataset, ledger_table::receipts}},
      .where = text_is("root_table", {root_.name}) && text_is("load_id", {load_id})};
  if (last[ReceiptsBefore].integer() < std::ssize(shared_receipts(session_.catalog, root_).rows) ||
      !session_.catalog.select(of_load).empty())
    return std::nullopt;
  return JournalEntry{.load_id = load_id,
                      .operations = JsonValue::parse(last[Operations].text.value_or("{}")),
                      .is_shared = true};
}

std::string SharedJournal::turn_job(std::int64_t turn) {
  return turn_job_id(session_.client->get_table(table_).value_or(JsonValue()), root_, turn);
}

bool SharedJournal::was_begun_in_this_project() {
  return session_.client->has_job(turn_job(next_turn() - 1) + "_0");
}

InsertValues SharedJournal::closing_row() const {
  return {.table = table_,
          .columns = {"root_table", "load_id", "receipts_before", "turn", "operations",
                      "format_version"},
          .rows = {{Literal::of_text(root_.name), Literal::of_text(""), Literal::of_integer(0),
                    Literal::of_integer(next_turn()), Literal::of_text("{}"),
                    Literal::of_integer(closing_version)}}};
}

void SharedJournal::close() {
  if (is_closed()) return;
  session_.catalog.converge(ledger_table_named(table_));
  const std::int64_t turn = next_turn();
  take_turn(session_, turn_job(turn), table_, rows_as_json(closing_row()), [&] {
    session_.catalog.forget(table_);
    read();
    return next_turn() > turn;
  });
  if (!is_closed()) throw lost_race();
}

InsertValues shared_receipts(Catalog& catalog, const TableRef& root) {
  InsertValues receipts{.table = {root.dataset, ledger_table::receipts}};
  Select query{.from = {receipts.table}, .where = text_is("root_table", {root.name})};
  for (const Column& column : ledger_table_named(receipts.table).columns) {
    receipts.columns.push_back(column.name);
    query.outputs.push_back({column.name});
  }
  receipts.rows = catalog.select(query);
  return receipts;
}

bool has_shared_row(Catalog& catalog, const char* table, const TableRef& root) {
  const Select of_root{.from = {{root.dataset, table}},
                       .where = text_is("root_table", {root.name})};
  return !catalog.select(of_root).empty();
}

Tally tally_of(Catalog& catalog, const RootBook& book) {
  if (book.tally) return *book.tally;
  Tally tally;
  tally.add(shared_receipts(catalog, book.root));
  if (!has_shared_row(catalog, ledger_table::cursors, book.root)) tally.cursor_turn = 0;
  return tally;
}

bool has_moved(BigQueryClient& client, const RootBook& book, std::int64_t receipts) {
  Catalog fresh(&client);
  return read_book(fresh, book.root).turn != book.turn ||
         (!book.tally && std::ssize(shared_receipts(fresh, book.root).rows) != receipts);
}

}  // namespace stowline
