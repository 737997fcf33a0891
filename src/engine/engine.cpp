#include "engine/engine.hpp"

#include <arrow-adbc/adbc.h>
#include <arrow/array.h>
#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <dlfcn.h>

#include <cstdlib>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "schema/arrow_cells.hpp"

namespace stowline {
namespace {

// Calls an ADBC function, whose last argument is its error, and throws what it reports.
template <class Function, class... Args>
void adbc(Function function, Args... args) {
  AdbcError error{};
  const AdbcStatusCode status = function(args..., &error);
  const std::string message =
      error.message != nullptr ? error.message : "DuckDB failed without a message";
  if (error.release != nullptr) error.release(&error);
  if (status != ADBC_STATUS_OK) throw Error(ErrorKind::Destination, std::string(trimmed(message)));
}

template <class T>
T from_duckdb(arrow::Result<T> result) {
  if (!result.ok()) throw Error(ErrorKind::Destination, result.status().message());
  return std::move(result).ValueUnsafe();
}

// Texts and integers reuse the room of the row before, as the list of loaded files has many rows.
void read_literal(const arrow::Array& column, std::int64_t row, Literal& into) {
  if (column.IsNull(row)) return into.text.reset();
  const Cell cell = cell_at(column, row);
  if (into.type.name == TypeName::Text) {
    into.text = cell.text;
  } else if (into.type.name == TypeName::Bigint) {
    const fmt::format_int digits(static_cast<std::int64_t>(cell.whole));
    into.text = std::string_view(digits.data(), digits.size());
  } else {
    into.text = to_literal(cell, into.type).text;
  }
}

// A bundle keeps its libraries in lib, beside the program's bin.
std::string duckdb_library(DuckDbVersion version) {
  const bool is_two = version == DuckDbVersion::Two;
  if (const char* named =
          std::getenv(is_two ? "STOWLINE_DUCKDB2_LIBRARY" : "STOWLINE_DUCKDB_LIBRARY"))
    return named;
  std::filesystem::path built = STOWLINE_DUCKDB_LIBRARY;
  if (is_two) built.replace_filename("libduckdb2.so");
  std::error_code absent;
  const auto bundled =
      std::filesystem::read_symlink("/proc/self/exe", absent).parent_path().parent_path() / "lib" /
      built.filename();
  return !absent && std::filesystem::exists(bundled, absent) ? bundled : built;
}

}  // namespace

class Engine::Connection {
  template <class Handle, AdbcStatusCode (*release)(Handle*, AdbcError*)>
  struct Owned {
    Handle handle{};
    Owned() = default;
    Owned(const Owned&) = delete;
    Owned& operator=(const Owned&) = delete;
    ~Owned() {
      AdbcError error{};
      if (handle.private_data != nullptr) release(&handle, &error);
      if (error.release != nullptr) error.release(&error);
    }
  };

 public:
  Connection(const EngineSettings& settings, DuckDbVersion version) {
    adbc(AdbcDatabaseNew, &database_.handle);
    const auto set = [&](const char* option, const std::string& value) {
      adbc(AdbcDatabaseSetOption, &database_.handle, option, value.c_str());
    };
    const std::string library = duckdb_library(version);
    // Left to open it, the driver manager binds every function at once, which is a sixth of a small
    // load's time. If this fails, so does the manager, and it says why.
    dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
    set("driver", library);
    set("entrypoint", "duckdb_adbc_init");
    set("autoinstall_known_extensions", "false");
    set("autoload_known_extensions", "false");
    // A part is read once, and a full row group is of no more use in memory.
    set("enable_external_file_cache", "false");
    set("write_buffer_row_group_count", "1");
    set("threads", std::to_string(settings.workers.threads));
    set("temp_directory", settings.spill_folder.string());
    if (settings.memory > 0) set("memory_limit", fmt::format("{}B", settings.memory));
    adbc(AdbcDatabaseInit, &database_.handle);
    adbc(AdbcConnectionNew, &connection_.handle);
    adbc(AdbcConnectionInit, &connection_.handle, &database_.handle);
  }

  void run(const std::string& sql, const BatchesHandler& on_result) try {
    Owned<AdbcStatement, AdbcStatementRelease> statement;
    adbc(AdbcStatementNew, &connection_.handle, &statement.handle);
    adbc(AdbcStatementSetSqlQuery, &statement.handle, sql.c_str());
    ArrowArrayStream stream{};
    adbc(AdbcStatementExecuteQuery, &statement.handle, &stream, nullptr);
    on_result(*from_duckdb(arrow::ImportRecordBatchReader(&stream)));
  } catch (const Error& error) {
    std::string reason = error.reason();
    for (const auto& [secret, shown] : secrets) reason = replace_all(reason, secret, shown);
    if (reason == error.reason()) throw;
    // The excerpt of the statement may hold a part of a secret.
    throw Error(error.kind(), without_sql_excerpt(reason));
  }

  // DuckDB's threads go on with a result that was left half read. The next statement stops them,
  // but a connection that closes while an exception is in flight does not, and they then crash.
  void abandon_result() noexcept {
    try {
      run("SELECT 1",
          [](arrow::RecordBatchReader& result) { from_duckdb(result.ToRecordBatches()); });
    } catch (const std::exception&) {
      // A failed transaction refuses the statement, but only after it has stopped them.
      return;
    }
  }

  void cancel() noexcept {
    AdbcError error{};
    AdbcConnectionCancel(&connection_.handle, &error);
    if (error.release != nullptr) error.release(&error);
  }

  Named<std::string> secrets;

 private:
  Owned<AdbcDatabase, AdbcDatabaseRelease> database_;
  Owned<AdbcConnection, AdbcConnectionRelease> connection_;
};

Engine::Engine(const EngineSettings& settings, DuckDbVersion version)
    : connection_(std::make_unique<Connection>(settings, version)),
      stop_(settings.workers.stop),
      threads_(settings.workers.threads) {
  execute("SET TimeZone = 'UTC'");
  // The calendar follows the machine's locale unless it is named.
  execute("SET Calendar = 'gregorian'");
}

Engine::~Engine() = default;

void Engine::conceal(std::string secret, std::string shown) {
  if (!secret.empty()) connection_->secrets.emplace_back(std::move(secret), std::move(shown));
}

void Engine::query_batches(const std::string& sql,
                           const std::function<void(const arrow::RecordBatch&)>& on_batch) {
  query_stream(sql, [&](arrow::RecordBatchReader& result) {
    while (const auto batch = from_duckdb(result.Next())) on_batch(*batch);
  });
}

void Engine::query_stream(const std::string& sql, const BatchesHandler& on_result) {
  const std::stop_callback interrupt(stop_, [this] { connection_->cancel(); });
  fail_if_stopped(stop_);
  try {
    connection_->run(sql, on_result);
  } catch (...) {
    connection_->abandon_result();
    fail_if_stopped(stop_);
    throw;
  }
  // An interrupted stream may just end, and must not pass for a whole one.
  fail_if_stopped(stop_);
}

std::int64_t Engine::execute(const std::string& sql) {
  std::int64_t changed = 0;
  query_batches(sql, [&](const arrow::RecordBatch& batch) {
    if (batch.num_rows() == 1 && batch.column(0)->type_id() == arrow::Type::INT64) {
      changed = static_cast<std::int64_t>(cell_at(*batch.column(0), 0).whole);
    }
  });
  return changed;
}

std::int64_t Engine::execute_on_one_thread(const std::string& sql) {
  execute("SET threads = 1");
  const std::int64_t changed = execute(sql);
  execute(fmt::format("SET threads = {}", threads_));
  return changed;
}

void Engine::execute_to_the_end(const std::string& sql) {
  connection_->run(sql,
                   [](arrow::RecordBatchReader& result) { from_duckdb(result.ToRecordBatches()); });
}

void Engine::query(const std::string& sql, const RowHandler& on_row) {
  query_batches(sql, [&](const arrow::RecordBatch& batch) {
    Row row;
    for (const ArrayPtr& column : batch.columns()) {
      const auto type = type_of_arrow(*column->type());
      if (!type)
        fail(ErrorKind::Destination, "cannot read a column of type {}", column->type()->ToString());
      row.push_back({*type, std::nullopt});
    }
    const std::vector<ArrayPtr>& columns = batch.columns();
    for (std::int64_t at = 0; at < batch.num_rows(); ++at) {
      for (std::size_t i = 0; i < row.size(); ++i) read_literal(*columns[i], at, row[i]);
      on_row(row);
    }
  });
}

bool is_bad_sql(const Error& error) {
  const std::string_view first_line = std::string_view(error.reason()).substr(0, 80);
  for (const char* kind : {"Parser Error", "Binder Error", "Catalog Error", "Conversion Error",
                           "Invalid Input Error", "syntax error"}) {
    if (first_line.find(kind) != std::string_view::npos)
      return error.kind() == ErrorKind::Destination;
  }
  return false;
}

std::string first_paragraph(const Error& error) {
  return error.reason().substr(0, error.reason().find("\n\n"));
}

std::string without_sql_excerpt(const std::string& reason) {
  return reason.substr(0, reason.find("\n\nLINE"));
}

bool is_out_of_memory(const Error& error) {
  const std::string& reason = error.reason();
  return error.kind() == ErrorKind::Destination &&
         (reason.find("Out of Memory Error") != std::string::npos ||
          reason.find("failed to pin block") != std::string::npos ||
          reason.find("could not allocate block") != std::string::npos);
}

}  // namespace stowline
