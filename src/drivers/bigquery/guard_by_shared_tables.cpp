#include <map>

#include "drivers/bigquery/book_sql.hpp"
#include "drivers/bigquery/guard.hpp"
#include "drivers/bigquery/shared_journal.hpp"
#include "ledger/ledger_format.hpp"

namespace stowline {
namespace {

// A book that has had a turn and holds no tally was taken out of use before.
bool may_be_in_use(const RootBook& book) {
  return book.has_rows && (book.tally || book.turn == 0 || book.turn != book.committed_turn);
}

class GuardBySharedTables final : public Guard {
 public:
  GuardBySharedTables(Session& session, const Plan& plan) : session_(session), plan_(plan) {
    for (const TableRef& root : plan.roots) {
      books_.push_back(session.book_of(root));
      if (may_be_in_use(books_.back())) closings_.emplace(root, closing_of(books_.back()));
    }
  }

  void open(Script& script) override {
    for (const TableRef& root : plan_.roots) add_shared_checks(session_, plan_, root, true, script);
  }

  std::int64_t price() override {
    std::int64_t bytes = 0;
    for (auto& [root, script] : closings_) bytes += script.price();
    return bytes;
  }

  void report() const override {
    for (const auto& [root, script] : closings_) script.report();
  }

  void prepare() override {
    add_lock_rows();
    std::vector<TableRef> heads;
    heads.reserve(books_.size());
    for (const RootBook& book : books_) heads.push_back(book.slot(head_slot));
    Catalog fresh(session_.client.get());
    fresh.fetch({}, heads);
    for (const RootBook& book : books_) {
      const RootBook now = read_book(fresh, book.root);
      if (now.turn != book.turn) throw lost_race();
      if (!may_be_in_use(now)) continue;
      closings_.try_emplace(book.root, closing_of(now)).first->second.run();
    }
  }

 private:
  // The transaction that takes a book out of use, and moves its cursors to the shared table.
  Script closing_of(const RootBook& book) {
    Script script(session_);
    script.add_bookkeeping(take_turn_sql(session_.dialect, book, {{"receipts", Literal()}}),
                           {book.slot(head_slot)}, &book.table, Purpose::Lock);
    if (!book.tally || !book.tally->cursor_turn) return script;
    // A journal entry that clears cursors cannot delete those in the shared table.
    if (has_shared_row(session_.catalog, ledger_table::cursors, book.root)) {
      script.add_bookkeeping(Delete{{book.root.dataset, ledger_table::cursors},
                                    text_is("root_table", {book.root.name})});
    }
    if (book.tally->cursor_turn == 0) return script;
    const Relation cursors{book.slot(cursor_slot)};
    script.add_bookkeeping(cursors_out_of_book_sql(session_.dialect, book), cursors, nullptr);
    script.add_bookkeeping(session_.dialect.statement({Delete{book.table, in_slot(cursor_slot)}}),
                           cursors, &book.table);
    return script;
  }

  // An update that matches no row is not documented to conflict, so the rows are there beforehand.
  void add_lock_rows() {
    std::map<TableRef, std::vector<Row>> missing;
    for (const TableRef& root : plan_.roots) {
      if (has_shared_row(session_.catalog, ledger_table::locks, root)) continue;
      missing[{root.dataset, ledger_table::locks}].push_back(
          {Literal::of_text(root.name), Literal::of_integer(ledger_format_version)});
    }
    for (const auto& [locks, rows] : missing) {
      session_.catalog.converge(ledger_table_named(locks));
      session_.append({.table = locks, .columns = {"root_table", "format_version"}, .rows = rows});
    }
  }

  Session& session_;
  const Plan& plan_;
  std::vector<RootBook> books_;
  std::map<TableRef, Script> closings_;
};

}  // namespace

std::unique_ptr<Guard> guard_by_shared_tables(Session& session, const Plan& plan) {
  return std::make_unique<GuardBySharedTables>(session, plan);
}

void add_shared_checks(Session& session, const Plan& plan, const TableRef& root, bool locks,
                       Script& script) {
  const Predicate of_root = text_is("root_table", {root.name});
  if (locks) {
    script.add_bookkeeping(SetColumn{.table = {root.dataset, ledger_table::locks},
                                     .column = "load_id",
                                     .value = Literal::of_text(plan.load_id),
                                     .where = of_root},
                           Purpose::Lock);
  }
  const auto require_count = [&](const TableRef& table, std::int64_t count) {
    script.add_bookkeeping(session.dialect.require_count(table, of_root, count, overtaken), {table},
                           nullptr, Purpose::Guard);
  };
  require_count({root.dataset, ledger_table::receipts}, plan.receipts_before.at(root));
  // A free load of version 0.1.0 that is under way has no receipt yet.
  if (const SharedJournal journal(session, root); journal.rows() > 0 && !journal.is_closed())
    require_count(journal.table(), journal.rows());
}

}  // namespace stowline
