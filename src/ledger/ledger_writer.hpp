#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "ledger/ledger.hpp"
#include "plan/prepared_load.hpp"

namespace stowline {

/// Gathers the bookkeeping of one commit in one dataset, as steps for the same transaction.
class LedgerWriter {
 public:
  explicit LedgerWriter(const Ledger& ledger) : ledger_(&ledger) {}

  void record_tables(const PreparedLoad& load);
  void record_receipt(Receipt receipt) { receipts_.push_back(std::move(receipt)); }
  void clear_cursors(const std::string& root);
  /// The cursor's rows must be among those staged for `staged_cursors`.
  void replace_cursor(const std::string& root, const std::string& column);

  /// How a Parquet file of cursor rows is staged: ties can be too many for SQL text.
  [[nodiscard]] StagedTable staged_cursors(const std::filesystem::path& file,
                                           std::int64_t rows) const;

  /// What must come before the load's own steps, and what comes after them.
  [[nodiscard]] Steps opening_steps() const;
  [[nodiscard]] Steps closing_steps(const std::string& load_id, std::int64_t now) const;

 private:
  [[nodiscard]] TableRef ref(const char* table) const { return {ledger_->dataset(), table}; }
  [[nodiscard]] InsertValues insert_into(const char* table) const;

  const Ledger* ledger_;
  std::vector<std::string> outdated_lineages_;
  std::vector<std::vector<Literal>> lineages_;
  std::vector<Receipt> receipts_;
  std::vector<Predicate> outdated_cursors_;
  bool writes_cursors_ = false;
};

/// SQL that forgets how a table and its nested tables are partitioned, so that the next load may
/// say anew.
std::string forget_partitioning_sql(const Dialect& dialect, const TableRef& root);

}  // namespace stowline
