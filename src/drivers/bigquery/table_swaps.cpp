#include "drivers/bigquery/table_swaps.hpp"

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "drivers/bigquery/journal.hpp"
#include "drivers/bigquery/protected_columns.hpp"
#include "drivers/bigquery/protections.hpp"
#include "drivers/bigquery/resources.hpp"
#include "drivers/bigquery/schema_phase.hpp"
#include "drivers/bigquery/script.hpp"
#include "drivers/bigquery/table_governance.hpp"

namespace stowline {
namespace {

template <class Action>
const Step* step_on(const Plan& plan, const TableRef& table) {
  const auto found = std::ranges::find_if(plan.steps, [&](const Step& step) {
    return std::holds_alternative<Action>(step.action) && *step.table() == table;
  });
  return found == plan.steps.end() ? nullptr : &*found;
}

}  // namespace

TableSwaps::TableSwaps(Session& session, const Plan& plan) : session_(session), plan_(plan) {
  for (const TableRef& ref : swapped_tables(plan)) {
    Swap& swap = swaps_.emplace_back(Swap{.table = ref,
                                          .drop = step_on<DropTable>(plan, ref),
                                          .insert = step_on<InsertStaged>(plan, ref),
                                          .target = find_by(plan.tables, &Table::ref, ref),
                                          .stored = session.catalog.resource(ref)});
    swap.must_drop = swap.target == nullptr ||
                     (swap.stored != nullptr && layout_differs(*swap.stored, *swap.target));
    if (swap.target == nullptr) continue;
    swap.successor = session.stager.new_name(ref.dataset);
    session.dialect.encrypt(swap.successor, key_for_new_table(session, ref));
    if (swap.insert == nullptr) continue;
    swap.filling = session.pricer.price(
        *swap.insert, session.dialect.insert_elsewhere(std::get<InsertStaged>(swap.insert->action),
                                                       swap.successor));
  }
}

std::int64_t TableSwaps::price() const {
  std::int64_t bytes = 0;
  for (const Swap& swap : swaps_) bytes += swap.filling.bytes_estimated.value_or(0);
  return bytes;
}

void TableSwaps::build() {
  for (Swap& swap : swaps_) {
    if (swap.target == nullptr) continue;
    session_.stager.create_empty(swap.successor, layout_of(table_resource(*swap.target)),
                                 swap.table);
    require_right_to_copy(session_, plan_, swap.successor, swap.table);
    if (swap.insert == nullptr) continue;
    const EndedJob job =
        session_.run_query(swap.filling.sql, "recreate",
                           {.bytes_estimated = swap.filling.bytes_estimated.value_or(0)});
    if (job.failed())
      fail_statement(job, "building the new " + swap.table.name, ErrorKind::Destination);
    swap.filling.bytes_billed = job.bytes_billed();
    if (job.is_retry) session_.stager.require_rows(swap.successor, swap.table);
  }
}

JsonValue TableSwaps::operations_of(const Swap& swap) {
  JsonValue operations = JsonValue::array();
  const auto add = [&](const char* action, JsonValue more = JsonValue::object()) {
    more.update({{"do", action}, {"table", swap.table.name}});
    operations.push_back(std::move(more));
  };
  if (swap.target == nullptr) {
    add("delete");
    return operations;
  }
  const JsonValue wanted = session_.client->keys().with_key(table_resource(*swap.target), "");
  if (swap.must_drop) {
    add("remake", {{"created", text_at(*swap.stored, "/creationTime")}, {"as", wanted}});
  } else if (const JsonValue changes = governance_changes(swap.stored, *swap.target);
             !changes.empty()) {
    // The old partition expiry would take the copy's old days.
    add("patch", {{"with", changes}});
  }
  add("copy", {{"from", swap.successor.name},
               {"write", "WRITE_TRUNCATE"},
               {"job", session_.job_id("copy")}});
  // The table must not keep its old description, nor take the expiry of its staging.
  JsonValue settings = {{"description", wanted.value("description", JsonValue())},
                        {"expirationTime", nullptr}};
  if (swap.target->lineage.partitioning)
    settings["requirePartitionFilter"] = swap.target->requires_partition_filter;
  add_governance(settings, *swap.target);
  add("patch", {{"with", settings}});
  return operations;
}

void TableSwaps::swap_family(const TableRef& root) {
  JsonValue operations = no_operations();
  for (const Swap& swap : swaps_) {
    if (swap.drop->root != root) continue;
    operations["tables"].push_back(operations_of(swap));
    if (swap.target == nullptr) continue;
    operations["staging"].push_back(swap.successor.name);
    operations["staging_dataset"] = swap.successor.dataset.name;
  }
  if (!operations["tables"].empty())
    run_before_transaction(session_, plan_, root, std::move(operations));
}

void TableSwaps::put_in_place(std::vector<std::int64_t>& changed) {
  for (const TableRef& root : plan_.roots) swap_family(root);
  for (const Swap& swap : swaps_) {
    changed[swap.drop - plan_.steps.data()] = number_at(*swap.stored, "/numRows");
    if (swap.insert != nullptr)
      changed[swap.insert - plan_.steps.data()] = session_.stager.rows(swap.table).rows;
  }
}

void TableSwaps::report() const {
  auto& statements = session_.activity.statements;
  const auto add = [&](const Step& step) { statements.push_back(session_.pricer.price(step)); };
  for (const Swap& swap : swaps_) {
    if (swap.target == nullptr) continue;
    Table successor = *swap.target;
    successor.ref = swap.successor;
    add({.action = CreateTable{std::move(successor)}, .bookkeeping = true});
    if (swap.insert != nullptr) statements.push_back(swap.filling);
  }
  for (const Swap& swap : swaps_) {
    if (swap.must_drop) add(*swap.drop);
    if (swap.target == nullptr) continue;
    if (swap.must_drop) add({CreateTable{*swap.target}});
    StatementReport& copy = statements.emplace_back(describe_statement(
        fmt::format("-- copy job: {} replaces {}", swap.successor.name, swap.table.name),
        {.verb = Verb::Copy, .purpose = Purpose::ReplacingJob, .cost = Cost::Free}));
    copy.table = swap.table.name;
    copy.dataset = swap.table.dataset.name;
    if (!session_.request.read_only) copy.bytes_billed = 0;
  }
}

}  // namespace stowline
