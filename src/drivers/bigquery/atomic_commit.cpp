#include "drivers/bigquery/atomic_commit.hpp"

#include <utility>

#include "base/fail.hpp"
#include "drivers/bigquery/early_drops.hpp"
#include "drivers/bigquery/partition_limits.hpp"
#include "drivers/bigquery/schema_phase.hpp"

namespace stowline {

AtomicCommit::AtomicCommit(Session& session, const Plan& plan)
    : session_(session), plan_(plan), swaps_(session, plan), transaction_(session) {
  check_partition_limits(session, plan);
  lay_out();
  session.pricer.estimate_ahead(plan.steps);
  // With no cap to check, the estimates are awaited only after the upload.
  if (session.request.spending->limit || session.request.read_only) price();
}

void AtomicCommit::lay_out() {
  constexpr std::size_t most_tables = 100;
  lay_out_with(guard_by_books(session_, plan_));
  if (transaction_.tables_changed() > most_tables)
    lay_out_with(guard_by_shared_tables(session_, plan_));
  if (transaction_.tables_changed() > most_tables) {
    fail(
        ErrorKind::Data,
        "this load changes {} tables, bookkeeping included, and a BigQuery transaction allows 100. "
        "Keep deep lists whole with max_table_nesting, load the root tables apart, or use commit: "
        "free",
        transaction_.tables_changed());
  }
  require_sql_size(transaction_.sql());
}

void AtomicCommit::lay_out_with(std::unique_ptr<Guard> guard) {
  const std::set<TableRef> swapped = swapped_tables(plan_);
  guard_ = std::move(guard);
  transaction_ = Script(session_);
  guard_->open(transaction_);
  for (const Step& step : plan_.steps) {
    if (!is_in_schema_phase(step, swapped) && !swapped.contains(*step.table()))
      guard_->add(step, transaction_);
  }
}

void AtomicCommit::price() {
  std::int64_t bytes = swaps_.price() + guard_->price() + transaction_.price();
  for (const StatementReport& earlier : session_.activity.statements)
    bytes += earlier.bytes_billed ? 0 : earlier.bytes_estimated.value_or(0);
  session_.require_budget(bytes);
}

std::vector<std::int64_t> AtomicCommit::run() {
  session_.upload(staged_tables_of(plan_));
  if (!session_.request.spending->limit) price();
  std::vector<std::int64_t> changed(plan_.steps.size());
  const bool has_dropped = drop_early(session_, plan_, changed);
  apply_schema_phase(session_, plan_);
  if (!swaps_.empty()) {
    swaps_.build();
    swaps_.put_in_place(changed);
  }
  if (has_dropped || !swaps_.empty()) {
    // The books have moved on.
    lay_out();
    guard_->price();
    transaction_.price();
  }
  guard_->prepare();
  transaction_.run([&] { session_.stager.discard(); });
  transaction_.count(plan_, changed);
  return changed;
}

void AtomicCommit::report() const {
  report_schema_phase(session_, plan_);
  guard_->report();
  swaps_.report();
  report_governance_of_recreated(session_, plan_);
  transaction_.report();
}

}  // namespace stowline
