#include "drivers/duckdb/engine_destination.hpp"

#include "base/text.hpp"

namespace stowline {

void EngineDestination::explain(const Plan& plan) {
  activity_.statements.push_back(describe_statement("BEGIN TRANSACTION;"));
  for (const Step& step : plan.steps)
    activity_.statements.push_back(describe_step(step, sql_.statement(step)));
  activity_.statements.push_back(describe_statement("COMMIT TRANSACTION;"));
}

std::vector<Table> EngineDestination::inspect(const std::vector<TableRef>& tables) {
  std::vector<Table> found;
  if (!is_attached()) return found;
  for (const TableRef& table : tables) {
    if (auto stored = catalog_of(table.dataset).find(table)) found.push_back(std::move(*stored));
  }
  return found;
}

std::optional<std::vector<TableRef>> EngineDestination::list_tables(const DatasetRef& dataset) {
  std::vector<TableRef> tables;
  if (!is_attached()) return tables;
  for (std::string& name : catalog_of(dataset).table_names())
    tables.push_back({.dataset = dataset, .name = std::move(name)});
  return tables;
}

std::vector<std::string> EngineDestination::list_datasets() {
  return is_attached() ? datasets_in(engine()) : std::vector<std::string>();
}

void EngineDestination::select(const Select& query, const RowHandler& on_row) {
  try {
    engine().query(quicker_of(sql_.query(query), joining_.query(query)), on_row);
  } catch (const Error& error) {
    if (!is_bad_sql(error) || !query.where.has_user_sql()) throw;
    throw Error(ErrorKind::Usage, without_sql_excerpt(error.reason()));
  }
}

const DatasetCatalog& EngineDestination::catalog_of(const DatasetRef& dataset) {
  return catalogs_.try_emplace(ascii_lower(dataset.name), engine(), dataset).first->second;
}

std::string EngineDestination::statement_for(const Step& step) {
  return quicker_of(sql_.statement(step), joining_.statement(step));
}

std::int64_t EngineDestination::run_statement(const Step& step, const std::string& statement) {
  const auto* drop = std::get_if<DropTable>(&step.action);
  const std::int64_t dropped = drop == nullptr ? 0 : count_rows(drop->table);
  return dropped + engine().execute(statement);
}

// Values that are written out take the type of what they are compared with, and those in a
// subquery do not, so only DuckDB can tell whether a user's condition allows the second form.
std::string EngineDestination::quicker_of(std::string written_out, std::string joined) {
  get_ready_for(written_out);
  if (joined == written_out) return written_out;
  try {
    engine().execute("PREPARE _stowline_trial AS " + joined);
    return joined;
  } catch (const Error& error) {
    if (!is_bad_sql(error)) throw;
    return written_out;
  }
}

bool breaks_users_rule(const Error& error) {
  const std::string reason = first_paragraph(error);
  return is_bad_sql(error) || reason.find("Constraint Error") != std::string::npos ||
         reason.find("Dependency Error") != std::string::npos;
}

}  // namespace stowline
