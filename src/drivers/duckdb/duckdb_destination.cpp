#include "drivers/duckdb/duckdb_destination.hpp"

#include <set>
#include <utility>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "drivers/duckdb/bulk_insert.hpp"
#include "drivers/duckdb/engine_destination.hpp"
#include "drivers/duckdb/table_rebuilds.hpp"

namespace stowline {
namespace {

class DuckDbDestination final : public EngineDestination {
 public:
  explicit DuckDbDestination(DuckDbSettings settings) : file_(std::move(settings)) {
    if (!file_.path().empty() && file_.exists()) file_.attach(EngineDialect::catalog);
  }

  void stage(const StagedTable& rows) override {
    engine().execute(sql_.stage(rows));
    staged_[rows.table] = rows;
  }

  void explain(const Plan& plan) override {
    refuse_lake_catalog();
    EngineDestination::explain(plan);
  }

  std::vector<std::int64_t> commit_asking(const Plan& plan,
                                          const std::function<void()>& ask) override {
    refuse_lake_catalog();
    if (!file_.is_attached()) attach_new_file();
    UserRules rules(engine());
    TableRebuilds rebuilds(engine(), rules, plan,
                           [&](const TableRef& table) { return inspect({table}).at(0); });
    load_indexes(plan, rules);
    forget_catalogs();
    std::vector<std::string> statements;
    statements.reserve(plan.steps.size());
    for (const Step& step : plan.steps) statements.push_back(statement_for(step));

    std::vector<std::int64_t> changed;
    // If a step fails, closing the connection rolls the transaction back.
    engine().execute("BEGIN TRANSACTION");
    for (const Step& step : plan.steps) {
      try {
        changed.push_back(rebuilds.run(step) ? 0 : run(step, statements[changed.size()]));
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::Destination || step.table() == nullptr) throw;
        fail_step(step, error, rules);
      }
      note_progress(plan, step, changed.back());
    }
    ask();
    file_.commit();
    return changed;
  }

 private:
  Engine& engine() override { return file_.engine(); }
  [[nodiscard]] bool is_attached() const override { return file_.is_attached(); }

  void refuse_lake_catalog() {
    if (!file_.is_attached() ||
        engine().execute(
            "SELECT count(*) FROM duckdb_tables() WHERE database_name = current_database() AND "
            "schema_name = 'main' AND table_name = 'ducklake_snapshot'") == 0)
      return;
    fail(ErrorKind::Usage, "{} is a lake's catalog. To load into the lake, put ducklake: before it",
         shown(file_.path().string()));
  }

  void attach_new_file() {
    file_.create();
    file_.attach(EngineDialect::catalog);
    if (engine().execute(
            "SELECT count(*) FROM duckdb_tables() WHERE database_name = current_database()") > 0) {
      throw Error(ErrorKind::Conflict, "another writer created the file first", {},
                  Retry::Transient);
    }
  }

  // DuckDB 1.5 loads an index at the first insert. One that is loaded after a delete in the same
  // transaction still holds the deleted keys, and takes their new rows for duplicates.
  void load_indexes(const Plan& plan, UserRules& rules) {
    std::set<TableRef> seen;
    for (const Step& step : plan.steps) {
      const TableRef* table = step.table();
      if (table == nullptr || !seen.insert(*table).second || rules.indexes(*table).empty())
        continue;
      // A generated column counts as having a default, and takes no value.
      const Table stored = inspect({*table}).at(0);
      const Column* plain = find_by(stored.columns, &Column::has_default, false);
      const Column& column = plain != nullptr ? *plain : *stored.columns.begin();
      engine().execute(fmt::format("INSERT INTO {} ({}) SELECT NULL WHERE FALSE",
                                   sql_.relation({*table}), sql_.identifier(column.name)));
    }
  }

  std::int64_t run(const Step& step, const std::string& statement) {
    if (const auto* insert = std::get_if<InsertStaged>(&step.action)) {
      return insert_in_bulk(engine(), staged_.at(insert->table), statement,
                            insert->where.is_every_row());
    }
    return run_statement(step, statement);
  }

  [[noreturn]] void fail_step(const Step& step, const Error& error, UserRules& rules) {
    std::string reason = first_paragraph(error);
    const bool refused = breaks_users_rule(error);
    if (refused) {
      engine().execute("ROLLBACK");
      if (const std::string advice = rules.advice(step, reason); !advice.empty())
        reason += (reason.ends_with('.') ? " " : ". ") + advice;
    }
    fail(refused ? ErrorKind::Data : ErrorKind::Destination, "DuckDB could not change {} ({}): {}",
         step.table()->name, verb_name(step.verb()), reason);
  }

  DuckDbFile file_;
  std::map<TableRef, StagedTable> staged_;
};

}  // namespace

std::unique_ptr<Destination> open_duckdb(DuckDbSettings settings) {
  return std::make_unique<DuckDbDestination>(std::move(settings));
}

}  // namespace stowline
