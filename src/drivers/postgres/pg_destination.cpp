#include "drivers/postgres/pg_destination.hpp"

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "drivers/postgres/needed_rights.hpp"
#include "drivers/postgres/pg_commit.hpp"
#include "drivers/postgres/pg_transaction.hpp"
#include "drivers/postgres/pg_types.hpp"
#include "ledger/ledger_format.hpp"
#include "ledger/snapshot.hpp"

namespace stowline {
namespace {

class PgDestination final : public Destination {
 public:
  explicit PgDestination(const OpenRequest& request) : request_(request), rows_(request.engine) {
    if (!request.offline) session_ = std::make_unique<PgSession>(request, sql_, rows_);
  }

  [[nodiscard]] const Dialect& dialect() const override { return sql_; }

  void read_ahead(const SnapshotRequest& request) override {
    if (request_.read_only) return;
    for (const std::string& root : request.roots)
      lock_out_loads(session_->server, {request.dataset, root});
  }

  std::vector<Table> inspect(const std::vector<TableRef>& tables) override {
    return session_ ? session_->catalog.inspect(tables) : std::vector<Table>();
  }

  std::optional<std::vector<TableRef>> list_tables(const DatasetRef& dataset) override {
    return session_ ? session_->catalog.list(dataset) : std::vector<TableRef>();
  }

  std::vector<std::string> list_datasets() override {
    return session_ ? session_->catalog.datasets() : std::vector<std::string>();
  }

  void stage(const StagedTable& rows) override {
    for (const StagedColumn& column : rows.columns) {
      require_plain_type(rows.table, column.name, column.type);
      sql_.learn_spelling(rows.table, column.name,
                          column.spelling.empty() ? column.name : column.spelling);
    }
    if (session_) session_->uploads.drop(rows.table);
    rows_.add(rows);
  }

  void check_load(const PreparedLoad& load) override {
    for (const PreparedTable& table : load.tables) {
      for (const Column& column : table.target.columns)
        require_plain_type(table.target.ref, column.name, column.type);
    }
    if (find_by(load.changes, &SchemaChange::action, SchemaChange::Action::WidenColumn) != nullptr)
      sql_.expect_mixed_types();
    std::ranges::move(indexes_wanted_by(load), std::back_inserter(indexes_));
  }

  void select(const Select& query, const RowHandler& on_row) override try {
    if (!session_) return rehearse(query, on_row);
    const std::vector<Read> reads = reads_of(query);
    if (!query.where.has_user_sql() &&
        std::ranges::all_of(reads, [](const Read& read) { return read.relation.staged; }))
      return rows_.select(query, on_row);
    session_->uploads.provide(reads);
    try {
      select_on_server(query, on_row);
    } catch (const PgError& error) {
      if (error.kind() != ErrorKind::Data) throw;
      if (query.where.has_user_sql()) throw Error(ErrorKind::Usage, error.fields().message);
      throw Error(ErrorKind::Destination, error.reason());
    }
  } catch (const PgError& error) {
    if (!error.is(pg_state::no_privilege)) throw;
    NeededRights needed(sql_);
    needed.to_read(reads_of(query));
    // Otherwise each run would name only the next of them.
    for (const TableRef& table : ledger_tables(query.from.table.dataset)) needed.to_read(table);
    needed.refuse(session_->server, error);
  }

  void explain(const Plan& plan) override {
    activity_.statements = PgCommit(session_.get(), sql_, plan, indexes_).explain();
  }

  std::vector<std::int64_t> commit(const Plan& plan) override {
    return commit_asking(plan, [] {});
  }

  std::vector<std::int64_t> commit_asking(const Plan& plan,
                                          const std::function<void()>& ask) override {
    auto changed = PgCommit(session_.get(), sql_, plan, indexes_).run(request_, rows_);
    ask();
    session_->server.commit();
    return changed;
  }

 private:
  static void require_plain_type(const TableRef& table, const std::string& column,
                                 const DataType& type) {
    if (type.members.empty()) return;
    fail(ErrorKind::Data,
         "{}.{} is a {}, which PostgreSQL has no column for. Declare it with data_type: json, or "
         "leave out layout: as-is to get nested tables",
         table.name, column, type.describe());
  }

  void select_on_server(const Select& query, const RowHandler& on_row) {
    session_->server.stream(sql_.query(query),
                            [&](const PgColumns& columns, const std::vector<PgRow>& found) {
                              Row row;
                              for (const PgColumn& column : columns)
                                row.push_back({.type = type_of_pg(column).value_or(DataType())});
                              for (const PgRow& values : found) {
                                for (std::size_t i = 0; i < row.size(); ++i)
                                  row[i].text = canonical_text(columns[i], values[i]);
                                on_row(row);
                              }
                            });
  }

  // Offline, the local engine stands in as far as it understands the user's SQL.
  void rehearse(const Select& query, const RowHandler& on_row) {
    try {
      if (query.from.staged) rows_.select(query, on_row);
    } catch (const Error& error) {
      if (!is_bad_sql(error)) throw;
      add_once(activity_.warnings,
               fmt::format("the query that {} needs PostgreSQL, so this plan assumes that every "
                           "row of {} passes",
                           query.purpose, query.from.table.name));
    }
  }

  OpenRequest request_;
  PgDialect sql_;
  LocalRows rows_;
  /// Null offline.
  std::unique_ptr<PgSession> session_;
  std::vector<MergeIndex> indexes_;
};

}  // namespace

std::unique_ptr<Destination> open_postgres(const OpenRequest& request) {
  return std::make_unique<PgDestination>(request);
}

}  // namespace stowline
