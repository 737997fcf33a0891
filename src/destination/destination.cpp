#include "destination/destination.hpp"

#include <array>
#include <utility>

namespace stowline {

std::optional<std::string> Destination::finish_interrupted(const TableRef& /*root*/,
                                                           bool /*replaces*/) {
  return std::nullopt;
}

std::int64_t Destination::count_rows(const TableRef& table) {
  return rows({.from = {table}, .outputs = {{.function = Output::Function::Count}}})
      .at(0)
      .at(0)
      .integer();
}

std::optional<std::vector<Row>> Destination::look_up(const Select& query) {
  return rows(query);
}

void note_progress(const Plan& plan, const Step& step, std::int64_t changed) {
  if (plan.on_inserted && !step.bookkeeping && step.verb() == Verb::Insert)
    plan.on_inserted(changed);
}

StatementReport describe_statement(std::string sql, StatementIntent intent) {
  constexpr std::array accesses = {"none", "partitions", "scope", "scan"};
  StatementReport statement{.sql = std::move(sql),
                            .action = std::string(verb_name(intent.verb)),
                            .access = accesses.at(static_cast<std::size_t>(intent.access)),
                            .reason = std::string(reason_for(intent.purpose)),
                            .intent = intent};
  set_cost(statement, intent.cost);
  return statement;
}

void set_cost(StatementReport& statement, Cost cost) {
  constexpr std::array costs = {"", "free", "billed", "pruned", "scan"};
  statement.intent.cost = cost;
  statement.cost = costs.at(static_cast<std::size_t>(cost));
  if (cost == Cost::Free) statement.bytes_estimated = 0;
}

StatementReport describe_step(const Step& step, std::string sql) {
  const bool is_data = !step.bookkeeping && step.table() != nullptr;
  StatementReport statement = describe_statement(
      std::move(sql) + ';',
      {.verb = is_data ? step.verb() : Verb::None, .access = step.access, .purpose = step.purpose});
  statement.reason = step.reason();
  if (is_data) {
    statement.table = step.table()->name;
    statement.dataset = step.table()->dataset.name;
  }
  return statement;
}

}  // namespace stowline
