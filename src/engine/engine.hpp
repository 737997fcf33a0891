#pragma once

// The embedded SQL engine, which is DuckDB. Loads into any warehouse use it to query their own
// Parquet files.

#include <arrow/type_fwd.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/parallel.hpp"
#include "schema/data_type.hpp"
#include "stowline/error.hpp"

namespace stowline {

/// How many rows DuckDB gathers in memory before it compresses and writes them.
inline constexpr std::int64_t engine_row_group = 122'880;

struct EngineSettings {
  Workers workers;
  std::uint64_t memory = 0;  ///< 0 leaves it to DuckDB.
  /// Where data goes that does not fit in memory.
  std::filesystem::path spill_folder;
};

/// Which of the two DuckDB libraries an engine runs on: 1.5, or 2.x for the files that need it.
enum class DuckDbVersion : std::uint8_t { One, Two };

using BatchesHandler = std::function<void(arrow::RecordBatchReader&)>;

/// An in-memory DuckDB of its own, in UTC, that never downloads an extension. The library is opened
/// at run time; `STOWLINE_DUCKDB_LIBRARY` and `STOWLINE_DUCKDB2_LIBRARY` name others. One thread
/// uses it at a time. A failed statement throws `ErrorKind::Destination` with DuckDB's message as
/// its reason.
class Engine {
 public:
  explicit Engine(const EngineSettings& settings, DuckDbVersion version = DuckDbVersion::One);
  ~Engine();
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  /// DuckDB repeats addresses in its errors. From now on they have `shown` in place of `secret`.
  void conceal(std::string secret, std::string shown);

  /// Returns the rows that the statement changed, or else 0.
  std::int64_t execute(const std::string& sql);
  std::int64_t execute_on_one_thread(const std::string& sql);
  /// As `execute`, but a request to stop neither prevents nor interrupts it.
  void execute_to_the_end(const std::string& sql);

  void query_stream(const std::string& sql, const BatchesHandler& on_result);
  void query_batches(const std::string& sql,
                     const std::function<void(const arrow::RecordBatch&)>& on_batch);
  /// For results whose columns all have one of Stowline's types.
  void query(const std::string& sql, const RowHandler& on_row);

 private:
  class Connection;
  std::unique_ptr<Connection> connection_;
  std::stop_token stop_;
  unsigned threads_;
};

/// Whether DuckDB refused the SQL itself, as opposed to failing at its work.
bool is_bad_sql(const Error& error);
bool is_out_of_memory(const Error& error);
/// What DuckDB says went wrong, without the hints and the excerpt of the SQL that follow.
std::string first_paragraph(const Error& error);
/// A message of DuckDB's with its hints, for SQL that a user wrote a part of.
std::string without_sql_excerpt(const std::string& reason);

}  // namespace stowline
