#include <algorithm>
#include <map>

#include "base/containers.hpp"
#include "drivers/bigquery/book_sql.hpp"
#include "drivers/bigquery/guard.hpp"
#include "drivers/bigquery/shared_journal.hpp"
#include "ledger/ledger_format.hpp"

namespace stowline {
namespace {

class GuardByBooks final : public Guard {
 public:
  GuardByBooks(Session& session, const Plan& plan) : session_(session), plan_(plan) {
    for (const TableRef& ref : plan.roots) {
      Root& root = roots_[ref];
      root.book = session.book_of(ref);
      root.before = tally_of(session.catalog, root.book);
      root.after = root.before;
    }
    for (const Step& step : plan.steps) foresee(step);
  }

  void open(Script& script) override {
    for (auto& [ref, root] : roots_) {
      const RootBook& book = root.book;
      script.add_bookkeeping(take_turn_sql(session_.dialect, book, root.after.columns()),
                             {book.slot(head_slot)}, &book.table, Purpose::Lock);
      if (!book.tally) open_book(root, script);
      if (root.before.cursor_turn || !root.after.cursor_turn) continue;
      const TableRef shared{ref.dataset, ledger_table::cursors};
      script.add_bookkeeping(cursors_into_book_sql(session_.dialect, book, false), {shared},
                             &book.table);
      script.add_bookkeeping(Delete{shared, text_is("root_table", {ref.name})});
    }
  }

  void add(const Step& step, Script& script) override {
    if (!is_on(step, ledger_table::cursors)) {
      script.add(step);
      if (!is_on(step, ledger_table::receipts)) return;
      const RootBook& book = roots_.at(step.root).book;
      script.add_bookkeeping(book.index_rows(std::get<InsertValues>(step.action), book.turn + 1));
    } else if (const auto* remove = std::get_if<Delete>(&step.action)) {
      const Root& root = roots_.at(step.root);
      if (root.before.cursor_turn == 0) return;
      const Step in_book{Delete{root.book.table, in_slot(cursor_slot) && remove->where}};
      script.add_bookkeeping(session_.dialect.statement(in_book), {root.book.slot(cursor_slot)},
                             &root.book.table);
    } else {
      for (const auto& [ref, root] : roots_) {
        if (ref.dataset != step.table()->dataset || !root.has_staged_cursors) continue;
        script.add_bookkeeping(cursors_into_book_sql(session_.dialect, root.book, true),
                               {*step.table(), true}, &root.book.table);
      }
    }
  }

  void prepare() override {
    std::vector<const Root*> opened;
    std::set<DatasetRef> without_journal;
    for (const auto& [ref, root] : roots_) {
      if (root.book.tally) continue;
      opened.push_back(&root);
      if (session_.catalog.resource({ref.dataset, ledger_table::journal}) == nullptr)
        without_journal.insert(ref.dataset);
    }
    for (const DatasetRef& dataset : without_journal)
      session_.catalog.converge(ledger_table_named({dataset, ledger_table::journal}));
    for_each_index(session_.client->job_workers(), opened.size(), [&](std::size_t i) {
      const Root& root = *opened[i];
      session_.catalog.converge(book_definition(root.book.table));
      if (!root.first_rows.empty())
        session_.client->load_rows(session_.job_id("record"), root.book.table, root.first_rows);
    });
    // A load that guards by the shared tables writes its lock's row and then looks for books, so at
    // least one of the two sees the other.
    Catalog fresh(session_.client.get());
    for (const Root* root : opened) {
      if (!root->takes_shared_lock && has_shared_row(fresh, ledger_table::locks, root->book.root))
        throw lost_race();
    }
  }

 private:
  struct Root {
    RootBook book;
    Tally before;
    Tally after;
    bool has_staged_cursors = false;
    bool takes_shared_lock = false;
    /// What a book that comes into use needs before the transaction.
    JsonValue first_rows;
  };

  static bool is_on(const Step& step, const char* table) {
    return step.bookkeeping && !step.changes_schema() && step.table()->name == table;
  }

  void foresee(const Step& step) {
    if (is_on(step, ledger_table::receipts))
      roots_.at(step.root).after.add(std::get<InsertValues>(step.action));
    if (!is_on(step, ledger_table::cursors)) return;
    // A root's cursors are deleted either all, or to make way for staged ones.
    if (std::holds_alternative<Delete>(step.action)) {
      roots_.at(step.root).after.cursor_turn = 0;
      return;
    }
    const Select owners{
        .from = {*step.table(), true}, .outputs = {{"root_table"}}, .distinct = true};
    session_.stager.select_locally(owners, [&](const Row& row) {
      Root& root = roots_.at({step.table()->dataset, row.front().text.value_or("")});
      root.has_staged_cursors = true;
      root.after.cursor_turn = root.book.turn + 1;
    });
  }

  // Until now the shared tables have spoken for the root, so this once they are checked too.
  void open_book(Root& root, Script& script) {
    const RootBook& book = root.book;
    root.takes_shared_lock = has_shared_row(session_.catalog, ledger_table::locks, book.root);
    add_shared_checks(session_, plan_, book.root, root.takes_shared_lock, script);
    if (const SharedJournal journal(session_, book.root); !journal.is_closed()) {
      script.add_bookkeeping(journal.closing_row());
    } else if (!book.has_rows && root.has_staged_cursors &&
               session_.catalog.resource(book.root) != nullptr) {
      add_once(session_.activity.warnings,
               fmt::format("{} is gone, and with it any cursor of {}, so this load may repeat "
                           "records that the table has",
                           book.table.name, book.root.name));
    }
    root.first_rows =
        rows_as_json(book.index_rows(shared_receipts(session_.catalog, book.root), 0));
    // An update that matches no row is not documented to conflict.
    if (!book.has_rows) root.first_rows.push_back(rows_as_json(book.head_row(0, {})).front());
  }

  Session& session_;
  const Plan& plan_;
  std::map<TableRef, Root> roots_;
};

}  // namespace

std::unique_ptr<Guard> guard_by_books(Session& session, const Plan& plan) {
  return std::make_unique<GuardByBooks>(session, plan);
}

}  // namespace stowline
