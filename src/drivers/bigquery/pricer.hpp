#pragma once

// The cost of each statement, for the report and for `--max-bytes-billed`. A pricer borrows all
// that it is given.

#include <future>
#include <map>
#include <string>
#include <vector>

#include "destination/destination.hpp"
#include "drivers/bigquery/stager.hpp"
#include "plan/reads.hpp"

namespace stowline {

/// BigQuery's least charge for each table that a statement reads.
inline constexpr std::int64_t minimum_bytes_billed = 10 << 20;

/// Says what a statement will cost on demand, and why. Staged rows are measured here; what is read
/// of stored tables, BigQuery's dry run estimates, if there is a client to ask.
class Pricer {
 public:
  Pricer(BigQueryClient* client, Catalog& catalog, Stager& stager, const BigQueryDialect& dialect)
      : client_(client), catalog_(&catalog), stager_(&stager), dialect_(&dialect) {}

  /// Starts the dry runs that pricing these will need, side by side, and does not wait for them.
  void estimate_ahead(const Steps& steps);
  void estimate_ahead(const std::vector<Read>& reads);

  [[nodiscard]] StatementReport price(const Step& step) {
    return price(step, dialect_->statement(step));
  }
  /// For a step that is carried out by another statement than its usual one.
  [[nodiscard]] StatementReport price(const Step& step, std::string sql);
  [[nodiscard]] StatementReport price(const Select& query);
  /// Fills in the cost of a statement that makes these reads.
  void price_reads(const std::vector<Read>& reads, StatementReport& statement);

 private:
  /// Empty if the delete is free.
  [[nodiscard]] std::string why_billed(const TableRef& table, const PartitionSet& partitions);
  [[nodiscard]] bool is_pruned(const Read& read);
  [[nodiscard]] std::optional<std::int64_t> stored_bytes(const Read& read);
  /// A query that reads the same as `read`. Empty if no stored column is read.
  [[nodiscard]] std::string probe_for(const Read& read);
  const Reply& dry_run(const std::string& sql);
  void await_estimates();
  [[nodiscard]] std::string why_free(const Step& step, StatementReport& statement);

  BigQueryClient* client_;
  Catalog* catalog_;
  Stager* stager_;
  const BigQueryDialect* dialect_;
  std::map<std::string, Reply> dry_runs_;
  std::future<std::map<std::string, Reply>> coming_;
};

/// Whether BigQuery keeps each of these apart, as it does not for null or for a far-off date.
bool are_addressable(const PartitionSet& partitions);

}  // namespace stowline
