#include "drivers/ducklake/lake.hpp"

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "drivers/ducklake/lake_extensions.hpp"
#include "drivers/ducklake/lost_bounds.hpp"
#include "drivers/postgres/pg_transaction.hpp"
#include "engine/engine_dialect.hpp"
#include "io/shared_files.hpp"

namespace stowline {
namespace {

// The name under which DuckLake attaches its catalog.
std::string lake_metadata() {
  return fmt::format("__ducklake_metadata_{}", EngineDialect::catalog);
}

constexpr std::string_view lake_settings_query =
    "SELECT key, value FROM {}.ducklake_metadata WHERE scope IS NULL";

// These two read the catalog without the extension, which must know the data path before it
// attaches. No settings mean no lake.
std::map<std::string, std::string> lake_settings(PgConnection& server) {
  std::map<std::string, std::string> settings;
  if (!server.rows("SELECT to_regclass('public.ducklake_metadata')").at(0).at(0)) return settings;
  for (const PgRow& row : server.rows(fmt::format(lake_settings_query, "public")))
    settings[row[0].value()] = row[1].value_or("");
  return settings;
}

std::map<std::string, std::string> lake_settings(Engine& engine, const std::string& file) {
  std::map<std::string, std::string> settings;
  engine.execute(fmt::format("ATTACH {} AS _stowline_peek (TYPE duckdb, READ_ONLY)",
                             EngineDialect().string(file)));
  const std::string count =
      "SELECT count(*) FROM duckdb_tables() WHERE database_name = '_stowline_peek'";
  if (engine.execute(count + " AND schema_name = 'main' AND table_name = 'ducklake_metadata'") >
      0) {
    engine.query(fmt::format(lake_settings_query, "_stowline_peek.main"),
                 [&](const Row& row) { settings[row[0].text.value()] = row[1].text.value_or(""); });
  } else if (engine.execute(count) > 0) {
    fail(ErrorKind::Usage,
         "{} is a DuckDB database, but not a lake's catalog. Leave out ducklake: to load into "
         "it, or name another file",
         shown(file));
  }
  engine.execute("DETACH _stowline_peek");
  return settings;
}

void lock_whole_lake(PgConnection& server) {
  lock_out_loads(server, {.dataset = {.name = "_stowline"}, .name = "the lake"});
}

}  // namespace

Lake::Lake(const OpenRequest& request)
    : request_(request),
      address_(request.address),
      file_({.file = request.offline ? "" : address_.file,
             .engine = request.engine,
             .read_only = request.read_only,
             .lock_timeout = request.lock_timeout}) {
  if (request.offline) return;
  if (address_.server) {
    server_ = connect();
    if (const Settings stored = lake_settings(*server_); !stored.empty()) attach_server(stored);
  } else if (file_.exists()) {
    attach_file();
  }
  if (request.must_exist && !is_attached_) {
    fail(ErrorKind::Usage, "there is no lake at {}; check the {}", shown(request.address.shown()),
         address_.server ? "database's name" : "path");
  }
  // Now, as the extension keeps the bounds that it reads first.
  if (is_attached_ && !request.read_only) restore_lost_bounds();
}

std::unique_ptr<PgConnection> Lake::connect() const {
  auto server =
      std::make_unique<PgConnection>(address_.server.value(), request_.engine.workers.stop);
  begin_pg_transaction(*server, request_, "ISOLATION LEVEL READ COMMITTED");
  return server;
}

void Lake::create() {
  settle_data_path({});
  if (!address_.server) {
    // A missing extension must leave no file behind.
    load_extension(engine(), "ducklake");
    if (!file_.exists()) file_.create();
    return attach_file();
  }
  const auto creator = connect();
  lock_whole_lake(*creator);
  attach_server(lake_settings(*creator));
}

void Lake::settle_data_path(const Settings& stored) {
  const auto* given =
      find_by(request_.target.settings, &Named<std::string>::value_type::first, data_path_setting);
  const std::string kept = at_or_empty(stored, "data_path");
  if (given == nullptr && kept.empty() && address_.server) {
    fail(ErrorKind::Usage,
         "a new lake with its catalog in PostgreSQL needs a place for its files. Give a folder "
         "or an s3:// URL with --data-path");
  }
  data_path_ = lake_data_path(!kept.empty()      ? kept
                              : given != nullptr ? given->second
                                                 : address_.file + ".files");
  if (given != nullptr && lake_data_path(given->second) != data_path_) {
    fail(ErrorKind::Usage,
         "this lake keeps its files in {}, and data_path is {}. Leave data_path out",
         shown(data_path_), shown(given->second));
  }
}

// Gives the options for ATTACH.
std::string Lake::prepare_to_attach(Engine& engine, const Settings& stored) {
  settle_data_path(stored);
  is_encrypted_ = at_or_empty(stored, "encrypted") == "true";
  load_extension(engine, "ducklake");
  if (is_in_bucket(data_path_)) let_engine_reach(engine, data_path_);
  // DuckLake would commit on top of a newer snapshot, in which the plan may no longer hold.
  engine.execute("SET ducklake_max_retry_count = 0");
  is_attached_ = true;
  if (request_.read_only) return "READ_ONLY";
  return stored.empty() ? "DATA_PATH " + EngineDialect().string(data_path_) : "READ_WRITE";
}

void Lake::attach_file() {
  const std::string file = absolute_path(address_.file);
  file_.attach_through(EngineDialect::catalog, [&](Engine& engine, DuckDbVersion version) {
    if (version != DuckDbVersion::One) {
      fail(ErrorKind::Usage,
           "{} has the format of DuckDB 2, for which there is no DuckLake extension yet. Use a "
           "catalog that DuckDB 1.5 reads",
           shown(file));
    }
    const Settings stored = lake_settings(engine, file);
    if (stored.empty() && request_.read_only)
      return fmt::format("ATTACH ':memory:' AS {}", EngineDialect::catalog);
    return fmt::format("ATTACH {} AS {} ({}, META_TYPE 'duckdb'{})",
                       EngineDialect().string(std::string(lake_prefix) + file),
                       EngineDialect::catalog, prepare_to_attach(engine, stored),
                       request_.read_only ? "" : ", META_RECOVERY_MODE 'no_wal_writes'");
  });
}

void Lake::attach_server(const Settings& stored) {
  const Address& server = address_.server.value();
  // DuckLake quotes the address once more for an ATTACH of its own.
  engine().conceal(server.with_secrets(), server.shown());
  engine().conceal(replace_all(server.with_secrets(), "'", "''"), server.shown());
  load_extension(engine(), "postgres_scanner");
  const std::string options = prepare_to_attach(engine(), stored);
  engine().execute(fmt::format("ATTACH {} AS {} ({})",
                               EngineDialect().string("ducklake:postgres:" + server.with_secrets()),
                               EngineDialect::catalog, options));
  engine().execute(fmt::format("USE {}", EngineDialect::catalog));
}

std::vector<std::string> Lake::partition_keys(const TableRef& table) {
  const EngineDialect sql;
  std::vector<std::string> keys;
  engine().query(
      fmt::format(
          "SELECT transform, column_name FROM {0}.ducklake_schema AS s "
          "JOIN {0}.ducklake_table AS t USING (schema_id) "
          "JOIN {0}.ducklake_partition_info AS p USING (table_id) "
          "JOIN {0}.ducklake_partition_column USING (table_id, partition_id) "
          "JOIN {0}.ducklake_column AS c USING (table_id, column_id) "
          "WHERE coalesce(s.end_snapshot, t.end_snapshot, p.end_snapshot, c.end_snapshot) IS NULL "
          "AND lower(schema_name) = lower({1}) AND lower(table_name) = lower({2}) ORDER BY "
          "partition_key_index",
          lake_metadata(), sql.string(table.dataset.name), sql.string(table.name)),
      [&](const Row& row) {
        const std::string& transform = row[0].text.value();
        const std::string column = sql.identifier(row[1].text.value());
        // One that takes a number is stored as in `bucket(8)`.
        keys.push_back(transform == "identity"    ? column
                       : transform.ends_with(')') ? replace_all(transform, ")", ", " + column + ')')
                                                  : fmt::format("{}({})", transform, column));
      });
  return keys;
}

std::set<std::string> Lake::known_file_names() {
  std::set<std::string> names;
  for (const char* table : {"data_file", "delete_file", "files_scheduled_for_deletion"}) {
    engine().query(
        fmt::format("SELECT path FROM {}.ducklake_{}", lake_metadata(), table),
        [&](const Row& row) { names.insert(Path(row[0].text.value_or("")).filename()); });
  }
  return names;
}

void Lake::lock_root(const TableRef& root) {
  if (!server_ || request_.read_only) return;
  // The lake takes names in any case for one.
  lock_out_loads(*server_, {.dataset = {.name = "lake " + ascii_lower(root.dataset.name)},
                            .name = ascii_lower(root.name)});
}

void Lake::begin() {
  if (server_) lock_whole_lake(*server_);
  has_begun_ = true;
  engine().execute("BEGIN TRANSACTION");
}

void Lake::commit() {
  // A CHECKPOINT of the lake itself would rewrite and delete its files.
  if (!server_) return file_.commit(lake_metadata());
  try {
    engine().execute_to_the_end("COMMIT TRANSACTION");
  } catch (const Error& error) {
    // Every commit adds the next number to the snapshots' primary key.
    if (error.reason().find("ducklake_snapshot_pkey") != std::string::npos)
      throw Error(ErrorKind::Conflict, "other programs keep committing to the lake first", {},
                  Retry::Transient);
    throw Error(ErrorKind::CommitUnknown, error.reason());
  }
}

void Lake::restore_lost_bounds() {
  const auto statement = restoring_lost_bounds(engine(), lake_metadata());
  if (!statement) return;
  // Before `begin`, a lock on the load's own connection would hold up the others for too long.
  const auto holder = server_ && !has_begun_ ? connect() : nullptr;
  if (holder) lock_whole_lake(*holder);
  engine().execute("BEGIN TRANSACTION");
  engine().execute(*statement);
  try {
    commit();
  } catch (const Error& error) {
    // Whether this landed says nothing about the load.
    fail(ErrorKind::Destination, "cannot restore the bounds of the lake's columns: {}",
         error.reason());
  }
}

}  // namespace stowline
