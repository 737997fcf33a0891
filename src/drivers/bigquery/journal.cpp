#include "drivers/bigquery/journal.hpp"

#include <algorithm>
#include <utility>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/fingerprint.hpp"
#include "drivers/bigquery/operations.hpp"
#include "drivers/bigquery/resources.hpp"
#include "drivers/bigquery/shared_journal.hpp"
#include "ledger/ledger_format.hpp"

namespace stowline {
namespace {

constexpr const char* payer_label = "stowline_free_project";

// A label holds no dot or colon, which a domain's project has.
std::string as_label(std::string project) {
  std::ranges::replace_if(project, [](char c) { return c == '.' || c == ':'; }, '_');
  return project.substr(0, 63);
}

std::string payer_of(const JsonValue& book) {
  return text_at(book, fmt::format("/labels/{}", payer_label).c_str());
}

}  // namespace

JsonValue no_operations() {
  return {{"tables", JsonValue::array()},
          {"records", JsonValue::array()},
          {"staging", JsonValue::array()}};
}

bool clears_cursors(const Plan& plan, const TableRef& root) {
  return std::ranges::any_of(plan.steps, [&](const Step& step) {
    const auto* remove = std::get_if<Delete>(&step.action);
    return remove != nullptr && step.root == root && remove->table.name == ledger_table::cursors &&
           std::holds_alternative<OneOf>(remove->where.node);
  });
}

std::string turn_job_id(const JsonValue& table, const TableRef& root, std::int64_t turn) {
  // A dataset that was dropped and made again must not meet the job ids of its former self.
  const Fingerprint key = Fingerprint::of(root.dataset.project)
                              .then(root.dataset.name)
                              .then(text_at(table, "/creationTime"))
                              .then(root.name);
  const bool is_shared = text_at(table, "/tableReference/tableId") == ledger_table::journal;
  return fmt::format("stowline_{}_{}_{}", is_shared ? "journal" : "book", key.hex(), turn);
}

void take_turn(Session& session, const std::string& job_id, const TableRef& table,
               const JsonValue& rows, const std::function<bool()>& is_taken) {
  // An id is spent with no row to show for it when someone has deleted that row. But a listing may
  // also lag, and then a second id would let a rival in, so each id gets some looks.
  constexpr int looks = 4;
  for (int spent = 0; spent < 100; ++spent) {
    session.client->load_rows(fmt::format("{}_{}", job_id, spent), table, rows);
    Backoff waits = session.client->api().backoff();
    for (int look = 0; look < looks && (look == 0 || waits.wait()); ++look) {
      if (is_taken()) return;
    }
  }
  fail(ErrorKind::Destination, "rows that are written to {} do not appear in it", table.name);
}

Journal::Journal(Session& session, const TableRef& root)
    : session_(session), book_(session.book_of(root)), tally_(tally_of(session.catalog, book_)) {}

std::optional<JournalEntry> Journal::unfinished() {
  if (!book_.unfinished_operations.empty()) {
    return JournalEntry{.load_id = book_.unfinished_load,
                        .operations = JsonValue::parse(book_.unfinished_operations)};
  }
  return book_.tally ? std::nullopt : SharedJournal(session_, book_.root).unfinished();
}

std::vector<TableRef> Journal::staging_of(const JournalEntry& entry) const {
  std::vector<TableRef> tables;
  for (const JsonValue& name : entry.operations.at("staging"))
    tables.push_back({staging_dataset_of(entry.operations, book_.root.dataset), name});
  return tables;
}

bool Journal::can_finish(const JournalEntry& entry) {
  std::vector<TableRef> needed = staging_of(entry);
  for (const JsonValue& operations : entry.operations.at("tables")) {
    if (operations.empty() || operations.front().at("do") == "remake") continue;
    for (const JsonValue& operation : operations) {
      const std::string name = operation.at("table");
      if (operation.at("do") == "copy")
        add_once(needed, without_decorator({book_.root.dataset, name}));
    }
  }
  Catalog fresh(session_.client.get());
  fresh.fetch(needed);
  if (std::ranges::all_of(needed, [&](const TableRef& table) { return fresh.resource(table); }))
    return true;
  // Staging is also gone when its owner has just finished.
  if (!is_still_unfinished(entry))
    throw Error(ErrorKind::Conflict, "another run has finished a load of this table", {},
                Retry::Transient);
  return false;
}

bool Journal::is_still_unfinished(const JournalEntry& entry) const {
  if (entry.is_shared) return !has_moved(*session_.client, book_, tally_.receipts);
  return read_book_now(*session_.client, book_.root).unfinished_operations ==
         entry.operations.dump();
}

void Journal::refuse_expired(const JournalEntry& entry) const {
  const Predicate of_load =
      text_is("root_table", {book_.root.name}) && text_is("load_id", {entry.load_id});
  const Step forget{entry.is_shared ? Delete{{book_.root.dataset, ledger_table::journal}, of_load}
                                    : Delete{book_.table, in_slot(head_slot) && of_load}};
  fail(ErrorKind::Data,
       "the load {} of {} stopped halfway, and its staging has expired or one of its tables is "
       "gone, so it cannot be finished: "
       "staging the rows again would give them new ids and orphan "
       "nested rows. Replace the table; or mend its rows by hand, and then run:\n  {};",
       entry.load_id, book_.root.name, session_.dialect.statement(forget));
}

void Journal::require_its_project(const JournalEntry& entry) {
  const std::string project = text_at(entry.operations, "/project");
  if (entry.is_shared ? SharedJournal(session_, book_.root).was_begun_in_this_project()
                      : project.empty() || project == session_.request.project)
    return;
  fail(ErrorKind::Data,
       "the load {} of {} stopped halfway under {}, and to finish it under {} would repeat its "
       "jobs. First load {} once with {}",
       entry.load_id, book_.root.name,
       entry.is_shared ? "another paying project" : "the paying project " + project,
       session_.request.project, book_.root.name,
       entry.is_shared ? "that project as the destination" : "--into bigquery://" + project);
}

void Journal::refuse_other_payer(const JsonValue& book) const {
  const std::string payer = payer_of(book);
  if (payer.empty() || payer == as_label(session_.request.project)) return;
  fail(ErrorKind::Data,
       "the project {} pays for the free loads of {}, and those of two projects could not take "
       "turns. Load with that project, or use commit: atomic. To change it, remove the label {} "
       "from {} while no load is running",
       payer, book_.root.name, payer_label, book_.table.name);
}

void Journal::require_paying_project() {
  if (const JsonValue* book = session_.catalog.resource(book_.table)) refuse_other_payer(*book);
}

// The label is set only if the table is unchanged, so of two projects that race, one is refused.
JsonValue Journal::claim_book(bool as_payer) {
  BigQueryClient& client = *session_.client;
  if (session_.catalog.resource(book_.table) == nullptr)
    session_.catalog.converge(book_definition(book_.table));
  const JsonValue label = {{"labels", {{payer_label, as_label(session_.request.project)}}}};
  Backoff waits = client.api().backoff();
  do {
    const auto book = client.get_table(book_.table);
    if (!book) throw lost_race();
    if (!as_payer) return *book;
    refuse_other_payer(*book);
    if (!payer_of(*book).empty() || client.patch_table(book_.table, label, text_at(*book, "/etag")))
      return *book;
  } while (waits.wait());
  throw lost_race();
}

JsonValue Journal::closing_operations(const InsertValues& receipts, bool clears_cursors) {
  const std::int64_t turn = book_.turn + 1;
  JsonValue operations = JsonValue::array();
  const auto write = [&](const char* how, const TableRef& table, const InsertValues& rows) {
    operations.push_back({{"do", how},
                          {"table", table.name},
                          {"job", session_.job_id("record")},
                          {"rows", rows_as_json(rows)}});
  };
  Tally tally = tally_;
  tally.add(receipts);
  if (!receipts.rows.empty()) write("append", book_.table, book_.index_rows(receipts, turn));
  if (clears_cursors && std::exchange(tally.cursor_turn, 0) > 0)
    operations.push_back({{"do", "delete"}, {"table", book_.slot(cursor_slot).name}});
  write("overwrite", book_.slot(head_slot), book_.head_row(turn, tally.columns()));
  return operations;
}

void Journal::run(const JournalEntry& entry) {
  const auto hand_over = [&] {
    for (const TableRef& staging : staging_of(entry)) session_.stager.hand_over(staging);
    session_.activity.has_changed_tables = true;
  };
  try {
    begin(entry);
  } catch (const Error& error) {
    // Unless it is known to have been turned away, the entry may be there, and needs its staging.
    if (error.kind() != ErrorKind::Conflict && error.kind() != ErrorKind::Data) hand_over();
    throw;
  }
  hand_over();
  finish(entry);
}

void Journal::begin(const JournalEntry& entry) {
  const JsonValue resource = claim_book(entry.operations.contains("project"));
  const std::int64_t turn = book_.turn + 1;
  JsonValue rows = JsonValue::array();
  if (!book_.tally) {
    rows = rows_as_json(book_.index_rows(shared_receipts(session_.catalog, book_.root), 0));
    SharedJournal(session_, book_.root).close();
  }
  // An atomic load competes for no job id, and shows only by what it has written.
  if (has_moved(*session_.client, book_, tally_.receipts)) throw lost_race();
  const std::string operations = entry.operations.dump();
  rows.push_back(rows_as_json(book_.head_row(turn, {{"load_id", Literal::of_text(entry.load_id)},
                                                    {"operations", Literal::of_text(operations)}}))
                     .front());
  RootBook now;
  take_turn(session_, turn_job_id(resource, book_.root, turn), book_.table, rows, [&] {
    now = read_book_now(*session_.client, book_.root);
    return now.turn >= turn;
  });
  if (now.unfinished_operations != operations) throw lost_race();
}

void Journal::finish(const JournalEntry& entry) {
  try {
    carry_out(*session_.client, book_.root.dataset, entry.operations,
              [&] { return is_still_unfinished(entry); });
  } catch (const Error& error) {
    fail(error.kind(),
         "{}\nThe tables of {} may now be partly written. The next load of that "
         "table finishes this one first, within 7 days.",
         error.reason(), book_.root.name);
  }
  session_.client->tidy_tables(staging_of(entry));
}

void run_before_transaction(Session& session, const Plan& plan, const TableRef& root,
                            JsonValue operations) {
  Journal journal(session, root);
  // The old cursor would pass over records that the new tables lack.
  operations["records"] = journal.closing_operations({}, clears_cursors(plan, root));
  journal.run({.load_id = plan.load_id, .operations = std::move(operations)});
  session.follow_own_turn(root);
}

}  // namespace stowline
