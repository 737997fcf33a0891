#include "drivers/bigquery/root_book.hpp"

#include <algorithm>

#include "base/fingerprint.hpp"
#include "ledger/ledger_format.hpp"
#include "ledger/snapshot.hpp"

namespace stowline {
namespace {

// One job may write 4,000 partitions, and it takes one job to index a root's earlier receipts.
constexpr std::int64_t slots = 4'000;
constexpr std::int64_t first_receipt_slot = 2;
constexpr std::size_t short_hash_length = 12;
constexpr std::size_t most_recent_ids = 8;

std::string short_hash(const std::string& id) {
  return Fingerprint::of(id).hex().substr(0, short_hash_length) + ' ';
}

const Literal& cell_named(const InsertValues& insert, const Row& row, const std::string& column) {
  return row.at(std::ranges::find(insert.columns, column) - insert.columns.begin());
}

std::set<std::string> ids_of(const InsertValues& receipts, const Row& row) {
  return {cell_named(receipts, row, "trx_id").text.value_or(""),
          cell_named(receipts, row, "package_id").text.value_or("")};
}

}  // namespace

void Tally::add(const InsertValues& added) {
  receipts += std::ssize(added.rows);
  for (const Row& row : added.rows) {
    data_as_of = std::max(data_as_of, micros_of(cell_named(added, row, "data_as_of")));
    for (const std::string& id : ids_of(added, row)) recent += short_hash(id);
  }
  recent.erase(0,
               recent.size() - std::min(recent.size(), most_recent_ids * (short_hash_length + 1)));
}

bool Tally::has_recently_added(const std::string& id) const {
  return recent.find(short_hash(id)) != std::string::npos;
}

Named<Literal> Tally::columns() const {
  return {{"receipts", Literal::of_integer(receipts)},
          {"data_as_of", Literal::of_timestamp(data_as_of)},
          {"cursor_turn", cursor_turn ? Literal::of_integer(*cursor_turn) : Literal()},
          {"recent", Literal::of_text(recent)}};
}

TableRef RootBook::slot(std::int64_t number) const {
  return {table.dataset, fmt::format("{}${}", table.name, number)};
}

InsertValues RootBook::index_rows(const InsertValues& receipts, std::int64_t in_turn) const {
  InsertValues index{.table = table, .columns = receipts.columns};
  index.columns.insert(index.columns.begin(), {"slot", "turn"});
  for (const Row& row : receipts.rows) {
    std::set<std::int64_t> numbers;
    for (const std::string& id : ids_of(receipts, row)) numbers.insert(slot_of(id));
    for (const std::int64_t number : numbers) {
      Row& indexed = index.rows.emplace_back(row);
      indexed.insert(indexed.begin(), {Literal::of_integer(number), Literal::of_integer(in_turn)});
    }
  }
  return index;
}

InsertValues RootBook::head_row(std::int64_t in_turn, const Named<Literal>& columns) const {
  InsertValues head{
      .table = table,
      .columns = {"slot", "turn", "root_table", "format_version"},
      .rows = {{Literal::of_integer(head_slot), Literal::of_integer(in_turn),
                Literal::of_text(root.name), Literal::of_integer(ledger_format_version)}}};
  for (const auto& [name, value] : columns) {
    head.columns.push_back(name);
    head.rows.front().push_back(value);
  }
  return head;
}

RootBook blank_book(const TableRef& root) {
  // The name must leave room for a slot's number within BigQuery's 1,024 bytes.
  constexpr std::size_t longest_name = 1'000;
  const std::string name =
      root.name.size() <= longest_name ? root.name : Fingerprint::of(root.name).hex();
  return {.root = root, .table = {root.dataset, "_stowline_root_" + name}};
}

RootBook read_book(Catalog& catalog, const TableRef& root) {
  enum BookField : std::uint8_t {
    Turn,
    Operations,
    LoadId,
    Receipts,
    AsOf,
    CursorTurn,
    Recent,
    Format
  };
  RootBook book = blank_book(root);
  auto rows = catalog.select({.from = {book.slot(head_slot)},
                              .outputs = {{"turn"},
                                          {"operations"},
                                          {"load_id"},
                                          {"receipts"},
                                          {"data_as_of"},
                                          {"cursor_turn"},
                                          {"recent"},
                                          {"format_version"}},
                              .where = in_slot(head_slot)});
  // The last row counts. An entry that came too late for its turn sorts before that turn's tally.
  std::ranges::sort(rows, {}, [](const Row& row) {
    return std::tuple(row[Turn].integer(), !row[Operations].text, row[Operations].text);
  });
  for (const Row& row : rows) {
    require_ledger_version(book.table, row[Format]);
    book.has_rows = true;
    book.turn = row[Turn].integer();
    book.unfinished_operations = row[Operations].text.value_or("");
    book.unfinished_load = row[Operations].text ? row[LoadId].text.value_or("") : "";
    if (row[Operations].text) continue;
    book.committed_turn = book.turn;
    book.tally.reset();
    if (!row[Receipts].text) continue;
    book.tally = {.receipts = row[Receipts].integer(),
                  .data_as_of = micros_of(row[AsOf]),
                  .recent = row[Recent].text.value_or("")};
    if (row[CursorTurn].text) book.tally->cursor_turn = row[CursorTurn].integer();
  }
  return book;
}

RootBook read_book_now(BigQueryClient& client, const TableRef& root) {
  Catalog fresh(&client);
  return read_book(fresh, root);
}

Table book_definition(const TableRef& table) {
  const DataType number = DataType::of(TypeName::Bigint);
  Table book{.ref = table,
             .columns = {{.name = "slot", .type = number, .nullable = false},
                         {.name = "turn", .type = number, .nullable = false},
                         {.name = "receipts", .type = number},
                         {.name = "cursor_turn", .type = number},
                         {.name = "recent"},
                         {.name = "operations"}}};
  for (const char* shared : {ledger_table::receipts, ledger_table::cursors}) {
    for (const Column& column : ledger_table_named({table.dataset, shared}).columns) {
      if (!book.columns.has(column.name)) book.columns.add({column.name, column.type});
    }
  }
  book.lineage.partitioning = {.column = "slot",
                               .rule = IntegerRange{.start = 0, .end = slots, .interval = 1}};
  return book;
}

std::int64_t slot_of(const std::string& id) {
  return first_receipt_slot +
         static_cast<std::int64_t>(Fingerprint::of(id).low % (slots - first_receipt_slot));
}

Predicate in_slot(std::int64_t number) {
  return {OneOf{.column = "slot", .values = {Literal::of_integer(number)}}};
}

}  // namespace stowline
