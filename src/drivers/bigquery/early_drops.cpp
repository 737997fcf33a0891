#include "drivers/bigquery/early_drops.hpp"

#include "drivers/bigquery/journal.hpp"

namespace stowline {

bool is_early_drop(const Step& step) {
  return step.precedes_schema && step.verb() == Verb::Drop;
}

bool drop_early(Session& session, const Plan& plan, std::vector<std::int64_t>& changed) {
  std::vector<TableRef> tables;
  std::set<TableRef> roots;
  for (std::size_t i = 0; i < plan.steps.size(); ++i) {
    const Step& step = plan.steps[i];
    if (!is_early_drop(step)) continue;
    tables.push_back(*step.table());
    changed[i] = number_at(*session.catalog.resource(tables.back()), "/numRows");
    if (!step.bookkeeping) roots.insert(step.root);
  }
  if (tables.empty()) return false;
  // The transaction of a run that was killed may still be going. If it committed just before the
  // drop, its rows would be gone and its receipt would stay. Now either it fails, or this does.
  for (const TableRef& root : roots) run_before_transaction(session, plan, root, no_operations());
  for_each_index(session.client->job_workers(), tables.size(),
                 [&](std::size_t i) { session.client->delete_table(tables[i]); });
  return true;
}

}  // namespace stowline
