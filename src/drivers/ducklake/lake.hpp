#pragma once

// An engine with a lake attached, and the locks and the transaction of one attempt on it.
//
// A catalog in a file is locked whole, as any DuckDB file is. With one in PostgreSQL, a load holds
// its root tables from its first read, and the whole lake only while it commits.

#include <memory>
#include <set>

#include "destination/driver.hpp"
#include "drivers/duckdb/duckdb_file.hpp"
#include "drivers/ducklake/lake_address.hpp"
#include "drivers/postgres/pg_connection.hpp"

namespace stowline {

class Lake {
 public:
  /// Attaches the lake if it exists, as the engine's default catalog.
  explicit Lake(const OpenRequest& request);

  [[nodiscard]] Engine& engine() { return file_.engine(); }
  [[nodiscard]] bool is_attached() const { return is_attached_; }
  /// Attaches a lake that did not exist, which another load may have made since.
  void create();

  /// As `lake_data_path` gives it.
  [[nodiscard]] const std::string& data_path() const { return data_path_; }
  [[nodiscard]] bool is_encrypted() const { return is_encrypted_; }
  /// Whether no other program can be writing to the lake.
  [[nodiscard]] bool is_held_whole() const { return !address_.server; }
  /// What the table is partitioned by, each key as SQL.
  std::vector<std::string> partition_keys(const TableRef& table);
  /// The names, without their folders, of all the files that any snapshot has.
  std::set<std::string> known_file_names();

  void lock_root(const TableRef& root);
  void begin();
  /// Throws a transient `ErrorKind::Conflict` if another program has committed since `begin`, and
  /// `ErrorKind::CommitUnknown` if it may have landed.
  void commit();
  /// Commits by itself, and makes no snapshot. See lost_bounds.hpp.
  void restore_lost_bounds();
  /// Lets other loads go on.
  void unlock() { server_.reset(); }

 private:
  using Settings = std::map<std::string, std::string>;

  void attach_file();
  void attach_server(const Settings& stored);
  std::string prepare_to_attach(Engine& engine, const Settings& stored);
  void settle_data_path(const Settings& stored);
  [[nodiscard]] std::unique_ptr<PgConnection> connect() const;

  OpenRequest request_;
  LakeAddress address_;
  /// It holds the locks, as DuckDB's own connections come and go. They must outlast the engine.
  std::unique_ptr<PgConnection> server_;
  /// With a server it has no file, and is only the engine.
  DuckDbFile file_;
  std::string data_path_;
  bool is_encrypted_ = false;
  bool is_attached_ = false;
  bool has_begun_ = false;
};

}  // namespace stowline
