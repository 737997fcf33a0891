#include "drivers/postgres/pg_commit.hpp"

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "drivers/postgres/needed_rights.hpp"
#include "drivers/postgres/pg_transaction.hpp"
#include "drivers/postgres/pg_types.hpp"

namespace stowline {
namespace {

bool has_same_columns(const PgTable& stored, const Table& wanted) {
  return std::ranges::equal(
      stored.table.columns, wanted.columns, [&](const Column& own, const Column& other) {
        const PgColumn& type = stored.types.at(own.name).column;
        // Such a column is narrower than Stowline's type for it.
        const bool is_limited = type.type == pg_oid::uuid || !type_of_pg(type) ||
                                (type.modifier >= 0 && type.type != pg_oid::numeric);
        return own.spelling == pg_rules.names.stored(other.name_to_create()) && !is_limited &&
               pg_type_name(own.type) == pg_type_name(other.type) && own.nullable == other.nullable;
      });
}

// Two first loads into a dataset both create it and its bookkeeping, and one must start again.
bool has_lost_a_race(const Step& step, const PgError& error) {
  return step.verb() == Verb::Create &&
         (error.is(pg_state::unique_violation) || error.is(pg_state::duplicate_schema) ||
          error.is(pg_state::duplicate_table) ||
          (error.is(pg_state::duplicate_object) && step.bookkeeping));
}

}  // namespace

PgSession::PgSession(const OpenRequest& request, PgDialect& sql, LocalRows& rows)
    : server(request.address, request.engine.workers.stop),
      catalog(server, sql),
      uploads(server, sql, catalog, rows) {
  // A writer must see what was committed while it waited for its locks.
  begin_pg_transaction(
      server, request,
      request.read_only ? "ISOLATION LEVEL REPEATABLE READ" : "ISOLATION LEVEL READ COMMITTED");
  // Compiling a statement that runs once is time lost, and the usual 4 MB hold few keys.
  const auto found = server.rows(
      "SELECT has_database_privilege(current_database(), 'TEMPORARY'), "
      "set_config('jit', 'off', true), set_config('work_mem', "
      "greatest(pg_size_bytes(current_setting('work_mem')) / 1024, 65536)::text, true)");
  if (found.at(0).at(0) != "t") sql.stage_in_datasets();
}

PgCommit::PgCommit(PgSession* session, const PgDialect& sql, const Plan& plan,
                   const std::vector<MergeIndex>& indexes)
    : session_(session), sql_(sql), plan_(plan), indexes_(indexes) {
  for (const Step& step : plan.steps) {
    const auto* create = std::get_if<CreateTable>(&step.action);
    if (create == nullptr || session == nullptr) continue;
    if (const PgTable* stored = session->catalog.find(create->table.ref)) {
      const bool is_same = has_same_columns(*stored, create->table) &&
                           std::ranges::none_of(create->table.columns, &Column::is_unique);
      (is_same ? only_emptied_ : remade_).insert(stored_in_pg(create->table.ref));
    }
  }
}

const InsertStaged* PgCommit::as_copy(const Step& step) const {
  const auto* insert = std::get_if<InsertStaged>(&step.action);
  if (insert == nullptr || !insert->where.is_every_row()) return nullptr;
  const PgTable* stored = session_ != nullptr ? session_->catalog.find(insert->table) : nullptr;
  return stored != nullptr && stored->has_row_security ? nullptr : insert;
}

std::string PgCommit::statement(const Step& step) const {
  if (const InsertStaged* copy = as_copy(step)) return sql_.copy_into({copy->table}, copy->columns);
  if (step.table() != nullptr && only_emptied_.contains(stored_in_pg(*step.table()))) {
    if (step.verb() == Verb::Drop) return sql_.statement({Delete{.table = *step.table()}});
    if (step.verb() == Verb::Create) return {};
  }
  return sql_.statement(step);
}

std::vector<StatementReport> PgCommit::explain() const try {
  std::vector<StatementReport> statements = {describe_statement("BEGIN;")};
  for (const Step& step : plan_.steps) {
    if (std::string sql = statement(step); !sql.empty())
      statements.push_back(describe_step(step, std::move(sql)));
  }
  for (const MergeIndex& index : indexes_) {
    if (session_ != nullptr && is_index_due(session_->server, sql_, index))
      statements.push_back(describe_statement(index.statement(sql_) + ';'));
  }
  statements.push_back(describe_statement("COMMIT;"));
  if (session_ != nullptr) refuse_cascades(session_->server, sql_, plan_);
  return statements;
} catch (const PgError& error) {
  if (!error.is(pg_state::no_privilege)) throw;
  fail_for_rights(error);
}

std::vector<Read> PgCommit::reads_by_sql() const {
  std::vector<Read> reads;
  for (const Step& step : plan_.steps) {
    if (as_copy(step) == nullptr) std::ranges::move(reads_of(step), std::back_inserter(reads));
  }
  return reads;
}

std::set<TableRef> PgCommit::altered_tables() const {
  std::set<TableRef> tables;
  for (const Step& step : plan_.steps) {
    const bool drops =
        step.verb() == Verb::Drop && !only_emptied_.contains(stored_in_pg(*step.table()));
    if (drops || std::holds_alternative<AlterColumn>(step.action)) tables.insert(*step.table());
  }
  return tables;
}

std::vector<std::int64_t> PgCommit::run(const OpenRequest& request, LocalRows& rows) try {
  PgConnection& server = session_->server;
  refuse_cascades(server, sql_, plan_);
  // Readers wait from the first schema change on, so what can be sent before that is.
  session_->uploads.provide(reads_by_sql());
  lock_out_readers(server, request, altered_tables());
  server.execute("SET CONSTRAINTS ALL DEFERRED");

  std::vector<std::int64_t> changed;
  for (const Step& step : plan_.steps) {
    try {
      changed.push_back(run_step(step, rows));
    } catch (const PgError& error) {
      fail_step(step, error);
    }
    note_progress(plan_, step, changed.back());
  }
  try {
    server.execute("SET CONSTRAINTS ALL IMMEDIATE");
  } catch (const PgError& error) {
    if (error.kind() != ErrorKind::Data) throw;
    fail(ErrorKind::Data, "PostgreSQL refused the load: {}",
         explain_refusal(server, sql_, plan_.roots.front(), error));
  }
  // One pass over the finished table is quicker than to keep an index up row by row.
  for (const MergeIndex& index : indexes_) {
    if (is_index_due(server, sql_, index)) create_merge_index(server, sql_, index);
  }
  session_->uploads.drop_all();
  return changed;
} catch (const PgError& error) {
  if (!error.is(pg_state::no_privilege)) throw;
  fail_for_rights(error);
}

std::int64_t PgCommit::run_step(const Step& step, LocalRows& rows) {
  PgConnection& server = session_->server;
  if (const auto* create = std::get_if<CreateDataset>(&step.action)) {
    session_->catalog.create_if_missing(create->dataset);
    return 0;
  }
  const TableRef table = stored_in_pg(*step.table());
  if (step.verb() == Verb::Insert || step.verb() == Verb::Update) return write_rows(step, rows);
  std::int64_t dropped = 0;
  if (step.verb() == Verb::Drop && !only_emptied_.contains(table)) {
    dropped =
        std::stoll(server.rows("SELECT count(*) FROM " + sql_.relation({table}))[0][0].value());
    if (remade_.contains(table)) belongings_.try_emplace(table, server, sql_, table);
  }
  const std::string sql = statement(step);
  const std::int64_t changed = sql.empty() ? 0 : server.execute(sql);
  if (step.verb() == Verb::Create && belongings_.contains(table))
    belongings_.at(table).restore(server, sql_);
  return dropped + changed;
}

// Stowline's own index must not refuse a key for its length.
std::int64_t PgCommit::write_rows(const Step& step, LocalRows& rows) {
  PgConnection& server = session_->server;
  std::int64_t changed = 0;
  const auto write = [&] {
    const InsertStaged* copy = as_copy(step);
    changed = copy != nullptr ? rows.copy(server, sql_, {copy->table}, copy->columns)
                              : server.execute(statement(step));
  };
  if (step.bookkeeping || step.root != *step.table()) {
    write();
    return changed;
  }
  while (const auto error = server.attempt({pg_state::limit_exceeded}, write)) {
    // The server does not always say which index it is.
    const auto ours = server.rows(
        fmt::format("SELECT indexrelid::regclass FROM pg_index JOIN pg_class ON oid = indexrelid "
                    "WHERE indrelid = {} AND starts_with(relname, {})",
                    sql_.oid_of(*step.table()), sql_.string(merge_index_prefix)));
    if (ours.empty()) throw PgError(*error);
    for (const PgRow& index : ours) server.execute("DROP INDEX " + index[0].value());
  }
  return changed;
}

void PgCommit::fail_step(const Step& step, const PgError& error) {
  if (has_lost_a_race(step, error))
    throw Error(ErrorKind::Conflict, error.reason(), {}, Retry::Transient);
  if (step.table() == nullptr || error.fields().state.empty() ||
      error.kind() == ErrorKind::Conflict || error.is(pg_state::no_privilege))
    throw PgError(error);
  const bool is_refusal = error.kind() == ErrorKind::Data && !step.bookkeeping;
  fail(is_refusal ? ErrorKind::Data : ErrorKind::Destination,
       "PostgreSQL could not change {} ({}): {}{}", step.table()->name, verb_name(step.verb()),
       is_refusal ? explain_refusal(session_->server, sql_, *step.table(), error)
                  : error.fields().message,
       error.is(pg_state::lock_not_available)
           ? ". Another transaction holds it; let that end, or raise --lock-timeout"
           : "");
}

void PgCommit::fail_for_rights(const PgError& denial) const {
  NeededRights needed(sql_);
  needed.to_read(reads_by_sql());
  for (const Step& step : plan_.steps) {
    // A schema is created only with a table in it, which stands for both.
    if (step.table() == nullptr) continue;
    const bool empties = (step.verb() == Verb::Drop || step.verb() == Verb::Create) &&
                         only_emptied_.contains(stored_in_pg(*step.table()));
    needed.to_change(*step.table(), empties ? Verb::Delete : step.verb());
  }
  needed.refuse(session_->server, denial);
}

}  // namespace stowline
