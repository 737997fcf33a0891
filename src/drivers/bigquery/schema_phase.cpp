#include "drivers/bigquery/schema_phase.hpp"

#include "base/containers.hpp"
#include "drivers/bigquery/early_drops.hpp"
#include "drivers/bigquery/partition_limits.hpp"

namespace stowline {

std::set<TableRef> recreated_tables(const Plan& plan) {
  std::set<TableRef> tables;
  for (const Step& step : plan.steps) {
    if (const auto* drop = std::get_if<DropTable>(&step.action)) tables.insert(drop->table);
  }
  return tables;
}

std::set<TableRef> swapped_tables(const Plan& plan) {
  std::set<TableRef> tables;
  for (const Step& step : plan.steps) {
    if (step.verb() == Verb::Drop && !is_early_drop(step)) tables.insert(*step.table());
  }
  return tables;
}

bool is_in_schema_phase(const Step& step, const std::set<TableRef>& swapped) {
  return step.precedes_schema ||
         (step.changes_schema() && (step.table() == nullptr || !swapped.contains(*step.table())));
}

void report_schema_phase(Session& session, const Plan& plan) {
  const std::set<TableRef> swapped = swapped_tables(plan);
  for (const Step& step : plan.steps) {
    if (is_in_schema_phase(step, swapped))
      session.activity.statements.push_back(session.pricer.price(step));
  }
}

void report_governance_of_recreated(Session& session, const Plan& plan) {
  const std::set<TableRef> swapped = swapped_tables(plan);
  const auto add = [&](Step::Action action) {
    const Step step{.action = std::move(action), .purpose = Purpose::Describe};
    session.activity.statements.push_back(session.pricer.price(step));
  };
  for (const Table& table : plan.tables) {
    if (!swapped.contains(table.ref)) continue;
    if (table.governance != Governance()) add(DescribeTable{table});
    for (const Column& column : table.columns) {
      if (!column.policy_tags.empty()) add(DescribeColumn{.table = table.ref, .column = column});
    }
  }
}

void apply_schema_phase(Session& session, const Plan& plan) {
  const std::set<TableRef> swapped = swapped_tables(plan);
  std::vector<const Table*> bookkeeping;
  std::vector<const Table*> changed;
  for (const Step& step : plan.steps) {
    if (!step.changes_schema() || is_early_drop(step) || !is_in_schema_phase(step, swapped))
      continue;
    if (const auto* create = std::get_if<CreateDataset>(&step.action)) {
      session.client->ensure_dataset(create->dataset);
      // A new dataset may come with a default expiry, as those of a sandbox do.
      check_partition_expiry(session, plan);
    } else if (step.bookkeeping) {
      bookkeeping.push_back(&std::get<CreateTable>(step.action).table);
    } else {
      add_once(changed, find_by(plan.tables, &Table::ref, *step.table()));
    }
  }
  const auto converge = [&](const std::vector<const Table*>& tables) {
    for_each_index(session.client->job_workers(), tables.size(),
                   [&](std::size_t i) { session.catalog.converge(*tables[i]); });
  };
  converge(bookkeeping);
  for (const Step& step : plan.steps) {
    const auto* alter = std::get_if<AlterColumn>(&step.action);
    if (step.precedes_schema && !is_early_drop(step))
      session.append(std::get<InsertValues>(step.action));
    if (alter != nullptr && alter->change.action == SchemaChange::Action::WidenColumn) {
      session.run_query(session.dialect.statement(step), "widen")
          .require_success("widen " + alter->change.table.name + '.' + alter->change.column.name);
    }
  }
  converge(changed);
}

}  // namespace stowline
