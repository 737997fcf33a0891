#pragma once

// `commit: free` has no transaction, and none can replace a table for `recreate`. So these write
// down what they are about to do. Once an entry is in its root's book it is as good as done:
// whoever finds it unfinished finishes it, from the same staging and under the same job ids, so
// that each operation happens once.

#include <optional>
#include <string>

#include "drivers/bigquery/root_book.hpp"
#include "drivers/bigquery/session.hpp"

namespace stowline {

/// `operations` is `{"tables": [[operation...]...], "records": [operation...], "staging":
/// [name...], "staging_dataset": name, "project": id}`. Each table's operations run in order, and
/// the records follow them all. An entry that any project may finish names none. docs/formats.md
/// lists the operations.
struct JournalEntry {
  std::string load_id;
  JsonValue operations;
  /// It is in `_stowline_journal`, and names neither its project nor its staging's dataset.
  bool is_shared = false;
};

class Journal {
 public:
  Journal(Session& session, const TableRef& root);

  std::optional<JournalEntry> unfinished();
  /// Whether the tables that the entry needs are all still there.
  bool can_finish(const JournalEntry& entry);
  [[noreturn]] void refuse_expired(const JournalEntry& entry) const;
  /// Refuses to finish an entry that another project began: BigQuery runs a job id once in each.
  void require_its_project(const JournalEntry& entry);
  /// Refuses a free load of a root whose free loads another project pays for.
  void require_paying_project();

  /// The operations that end an entry. They index its receipts, if it has any, and write the tally.
  JsonValue closing_operations(const InsertValues& receipts, bool clears_cursors);
  /// Adds the entry and finishes it, or throws a conflict if another load has come first.
  void run(const JournalEntry& entry);
  void finish(const JournalEntry& entry);

 private:
  void refuse_other_payer(const JsonValue& book) const;
  void begin(const JournalEntry& entry);
  JsonValue claim_book(bool as_payer);
  /// Asks BigQuery afresh, and may be called from several threads.
  [[nodiscard]] bool is_still_unfinished(const JournalEntry& entry) const;
  [[nodiscard]] std::vector<TableRef> staging_of(const JournalEntry& entry) const;

  Session& session_;
  RootBook book_;
  /// The root's receipts so far.
  Tally tally_;
};

/// An entry's operations, with none in them yet.
JsonValue no_operations();
/// Whether the plan takes all of a root's cursors away.
bool clears_cursors(const Plan& plan, const TableRef& root);
/// Runs an entry that has no receipt, in a turn of its own. The plan's transaction takes the next.
void run_before_transaction(Session& session, const Plan& plan, const TableRef& root,
                            JsonValue operations);

/// The start of the job ids under which loads compete for a turn in the table with this resource.
std::string turn_job_id(const JsonValue& table, const TableRef& root, std::int64_t turn);
/// Appends the rows under such an id, until `is_taken` finds that some load's rows have the turn.
/// Rivals use the same ids, and BigQuery runs an id once.
void take_turn(Session& session, const std::string& job_id, const TableRef& table,
               const JsonValue& rows, const std::function<bool()>& is_taken);

}  // namespace stowline
