#pragma once

// The writing half of the ledger. It does no I/O: what a commit must record becomes steps, which
// the destination runs with the load's own.

#include <set>
#include <string>
#include <vector>

#include "ledger/ledger_format.hpp"
#include "ledger/snapshot.hpp"
#include "plan/prepared_load.hpp"
#include "sql/dialect.hpp"

namespace stowline {

/// Whose load the commit's row in `_dlt_loads` says it is.
struct LoadSignature {
  /// `_dlt_loads` as it is created if it is missing.
  Table table;
  std::string schema_name;
  std::optional<std::string> schema_hash;
};

/// Gathers the bookkeeping of one commit in one dataset, as steps for the same transaction.
class LedgerWriter {
 public:
  /// The snapshot must outlive it.
  ///
  /// Where schema changes outlive a failed commit, lineage is recorded ahead of them. Its rows,
  /// and those of the lists of files, are then only ever added, and the latest counts.
  LedgerWriter(const Snapshot& snapshot, bool rolls_back_schema_changes);

  void sign_as(LoadSignature signature) { signature_ = std::move(signature); }
  void record_tables(const std::string& root, const PreparedLoad& load);
  void record_receipt(Receipt receipt) { receipts_.push_back(std::move(receipt)); }
  /// Records those that the ledger does not say already.
  void record_spellings(const std::string& root,
                        const std::map<std::string, std::string>& spellings);
  /// What `show` is to tell of this root's load.
  void record_details(const std::string& root, const std::string& load_id,
                      const std::string& details);
  void clear_cursors(const std::string& root);
  /// The cursor's rows must be among those staged for its table.
  void record_cursor(const std::string& root, const Cursor& cursor);

  /// Starts a root's list of loaded files afresh.
  void forget_files(const std::string& root);
  /// Some rows of the lists have been staged.
  void record_files() { also_written_.insert(ledger_table::files); }

  /// How the rows of cursors or of the lists of files are staged, with no file yet. They can be too
  /// many for SQL text.
  [[nodiscard]] StagedTable staged(const char* table) const;

  /// What must come before the load's own steps, and what comes after them.
  [[nodiscard]] Steps opening_steps(bool assume_tables_exist) const;
  [[nodiscard]] Steps closing_steps(const std::string& load_id, std::int64_t now) const;

 private:
  [[nodiscard]] TableRef ref(const std::string& table) const {
    return {snapshot_->dataset(), table};
  }
  [[nodiscard]] InsertValues insert_into(const char* table) const;
  [[nodiscard]] Row lineage_row(const std::string& table, const Lineage& lineage,
                                std::int64_t revisions_on) const;

  const Snapshot* snapshot_;
  bool rolls_back_;
  LoadSignature signature_;
  std::vector<Row> early_lineages_;
  Steps early_steps_;
  /// Deletes and lineage rows, each marked with its root.
  Steps updates_;
  std::vector<Receipt> receipts_;
  /// The tables that get rows from this commit, of those that not every commit writes.
  std::set<std::string> also_written_;
};

/// SQL that forgets how a table and its nested tables are partitioned, so that the next load may
/// say anew.
std::string forget_partitioning_sql(const Dialect& dialect, const TableRef& root);

}  // namespace stowline
