#pragma once

// `_stowline_journal`, where version 0.1.0 wrote the journal entries of all a dataset's roots. Its
// unfinished entries are still finished. That version knows no books, so when a root's book comes
// into use, a row of a later format goes here, on which that version refuses to load the root.

#include <optional>

#include "drivers/bigquery/journal.hpp"

namespace stowline {

class SharedJournal {
 public:
  SharedJournal(Session& session, TableRef root);

  [[nodiscard]] const TableRef& table() const { return table_; }
  [[nodiscard]] std::int64_t rows() const { return std::ssize(rows_); }
  [[nodiscard]] bool is_closed() const;

  /// The entry that no receipt has followed, if there is one.
  std::optional<JournalEntry> unfinished();
  /// Whether this project ran the job that wrote that entry.
  bool was_begun_in_this_project();

  [[nodiscard]] InsertValues closing_row() const;
  /// Adds that row with no transaction, or throws a conflict if an entry has taken its turn.
  void close();

 private:
  void read();
  [[nodiscard]] std::int64_t next_turn() const;
  std::string turn_job(std::int64_t turn);

  Session& session_;
  TableRef root_;
  TableRef table_;
  /// In the order of their turns.
  std::vector<Row> rows_;
};

/// A root's rows in `_stowline_receipts`.
InsertValues shared_receipts(Catalog& catalog, const TableRef& root);
/// Whether the shared table of this name, such as `_stowline_locks`, has a row of the root's.
bool has_shared_row(Catalog& catalog, const char* table, const TableRef& root);
/// The book's tally or, while the book is not in use, what the shared tables say in its place.
Tally tally_of(Catalog& catalog, const RootBook& book);
/// Whether another load has taken a turn since the book was read, when the root had this many
/// receipts. It asks BigQuery afresh, and may be called from several threads.
bool has_moved(BigQueryClient& client, const RootBook& book, std::int64_t receipts);

}  // namespace stowline
