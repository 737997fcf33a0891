#include "drivers/postgres/pg_connection.hpp"

#include <sys/socket.h>

#include <array>
#include <cstdlib>
#include <map>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"

namespace stowline {
namespace {

ErrorKind kind_of_state(std::string_view state) {
  // Bad values, broken constraints, dependent objects, bad SQL, limits, and what triggers raise.
  constexpr std::array<std::string_view, 13> lasting = {"0A", "21", "22", "23", "27", "2B", "2F",
                                                        "38", "39", "42", "44", "54", "P0"};
  if (state == "40001" || state == "40P01") return ErrorKind::Conflict;
  return state != pg_state::no_privilege && contains(lasting, state.substr(0, 2))
             ? ErrorKind::Data
             : ErrorKind::Destination;
}

// libpq gives a line for each host that it tried, and indents its guesses at the cause.
std::string plain_lines(const char* message) {
  std::vector<std::string> lines;
  for (const std::string& line : split(message, "\n")) {
    if (!line.empty() && line.front() != '\t') add_once(lines, replace_all(line, "FATAL:  ", ""));
  }
  return fmt::to_string(fmt::join(lines, "; "));
}

PgError error_in(const PGresult* result, const PGconn* connection) {
  const auto field = [&](int code) -> std::string {
    const char* text = PQresultErrorField(result, code);
    return text != nullptr ? text : "";
  };
  if (field(PG_DIAG_SQLSTATE).empty())
    return PgError({.message = plain_lines(PQerrorMessage(connection))});
  std::string message = field(PG_DIAG_MESSAGE_PRIMARY);
  if (std::string detail = field(PG_DIAG_MESSAGE_DETAIL); !detail.empty()) {
    if (detail.ends_with('.')) detail.pop_back();
    message += ": " + replace_all(detail, "\n", "; ");
  }
  return PgError({.state = field(PG_DIAG_SQLSTATE),
                  .message = std::move(message),
                  .context = field(PG_DIAG_CONTEXT),
                  .constraint = field(PG_DIAG_CONSTRAINT_NAME)});
}

PgColumns columns_in(const PGresult* result) {
  PgColumns columns;
  for (int i = 0; i < PQnfields(result); ++i)
    columns.push_back(
        {.name = PQfname(result, i), .type = PQftype(result, i), .modifier = PQfmod(result, i)});
  return columns;
}

std::vector<PgRow> rows_in(const PGresult* result) {
  std::vector<PgRow> rows(PQntuples(result), PgRow(PQnfields(result)));
  for (int row = 0; row < PQntuples(result); ++row) {
    for (int i = 0; i < PQnfields(result); ++i) {
      if (PQgetisnull(result, row, i) == 0) rows[row][i] = PQgetvalue(result, row, i);
    }
  }
  return rows;
}

// libpq's own message is not used, as it quotes the address.
std::optional<std::map<std::string, std::string>> public_options(const std::string& address) {
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options(
      PQconninfoParse(address.c_str(), nullptr), PQconninfoFree);
  if (!options) return std::nullopt;
  std::map<std::string, std::string> found;
  for (const PQconninfoOption* option = options.get(); option->keyword != nullptr; ++option) {
    if (option->val != nullptr && *option->dispchar == '\0') found[option->keyword] = option->val;
  }
  return found;
}

}  // namespace

PgError::PgError(Fields fields)
    : Error(
          kind_of_state(fields.state),
          (fields.state.empty() ? "the connection to PostgreSQL was lost: " : "PostgreSQL says: ") +
              fields.message,
          {}, kind_of_state(fields.state) == ErrorKind::Data ? Retry::Final : Retry::Transient),
      fields_(std::move(fields)) {}

void check_postgres_address(const Address& address) {
  const auto options = public_options(address.with_secrets());
  if (options && options == public_options(address.shown())) return;
  fail(ErrorKind::Usage,
       "the PostgreSQL address cannot be read. Write it as postgresql://USER@HOST:PORT/DATABASE, "
       "with only libpq's parameters after a ?, and with any @ / ? # % or space in a user or a "
       "password as a percent escape, such as %40. Or give the password in PGPASSWORD");
}

PgConnection::PgConnection(const Address& address, std::stop_token stop)
    : connection_(nullptr, PQfinish), stop_(std::move(stop)) {
  fail_if_stopped(stop_);
  // The address overrides what stands before it, and not what follows.
  const std::array<const char*, 5> keys = {"fallback_application_name", "connect_timeout", "dbname",
                                           "client_encoding", nullptr};
  const std::array<const char*, 5> values = {
      "stowline", std::getenv("PGCONNECT_TIMEOUT") == nullptr ? "15" : nullptr,
      address.with_secrets().c_str(), "UTF8", nullptr};
  connection_.reset(PQconnectdbParams(keys.data(), values.data(), /*expand_dbname=*/1));
  if (PQstatus(connection_.get()) != CONNECTION_OK) {
    fail(ErrorKind::Destination, "cannot connect to PostgreSQL: {}{}",
         plain_lines(PQerrorMessage(connection_.get())),
         PQconnectionNeedsPassword(connection_.get()) != 0
             ? ". Give the password in PGPASSWORD or in ~/.pgpass"
             : "");
  }
  PQsetNoticeProcessor(
      connection_.get(), [](void* /*context*/, const char* /*notice*/) {}, nullptr);
  hang_up_.emplace(stop_, [socket = PQsocket(connection_.get())] { shutdown(socket, SHUT_RDWR); });
}

void PgConnection::drain() {
  while (PGresult* result = PQgetResult(connection_.get())) {
    const ExecStatusType status = PQresultStatus(result);
    PQclear(result);
    if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT) return;
  }
}

PgConnection::Result PgConnection::checked(PGresult* result) {
  Result owned(result, PQclear);
  const ExecStatusType status = PQresultStatus(result);
  if (status != PGRES_FATAL_ERROR && status != PGRES_BAD_RESPONSE) return owned;
  drain();
  if (hang_up_) fail_if_stopped(stop_);
  throw error_in(result, connection_.get());
}

// This form takes one statement only, whatever a user's SQL in it may hold.
PgConnection::Result PgConnection::run(const std::string& sql) {
  return checked(
      PQexecParams(connection_.get(), sql.c_str(), 0, nullptr, nullptr, nullptr, nullptr, 0));
}

std::int64_t PgConnection::execute(const std::string& sql) {
  return std::strtoll(PQcmdTuples(run(sql).get()), nullptr, 10);
}

std::vector<PgRow> PgConnection::rows(const std::string& sql) {
  return rows_in(run(sql).get());
}

void PgConnection::stream(
    const std::string& sql,
    const std::function<void(const PgColumns&, const std::vector<PgRow>&)>& on_rows) {
  constexpr int rows_at_a_time = 4096;
  if (PQsendQueryParams(connection_.get(), sql.c_str(), 0, nullptr, nullptr, nullptr, nullptr, 0) ==
      0)
    checked(nullptr);
  PQsetChunkedRowsMode(connection_.get(), rows_at_a_time);
  while (PGresult* next = PQgetResult(connection_.get())) {
    const Result result = checked(next);
    on_rows(columns_in(result.get()), rows_in(result.get()));
  }
}

PgColumns PgConnection::describe(const std::string& sql) {
  checked(PQprepare(connection_.get(), "", sql.c_str(), 0, nullptr));
  return columns_in(checked(PQdescribePrepared(connection_.get(), "")).get());
}

std::int64_t PgConnection::copy(const std::string& sql,
                                const std::function<void(const Send&)>& write) {
  run(sql);
  write([&](std::string_view bytes) {
    if (PQputCopyData(connection_.get(), bytes.data(), static_cast<int>(bytes.size())) == 1) return;
    checked(PQgetResult(connection_.get()));
    checked(nullptr);
  });
  // If this fails, the result says why.
  PQputCopyEnd(connection_.get(), nullptr);
  const Result result = checked(PQgetResult(connection_.get()));
  drain();
  return std::strtoll(PQcmdTuples(result.get()), nullptr, 10);
}

std::optional<PgError> PgConnection::attempt(std::initializer_list<std::string_view> states,
                                             const std::function<void()>& work) {
  execute("SAVEPOINT stowline");
  std::optional<PgError> failure;
  try {
    work();
  } catch (const PgError& error) {
    if (!contains(states, error.fields().state)) throw;
    failure = error;
    execute("ROLLBACK TO stowline");
  }
  execute("RELEASE stowline");
  return failure;
}

void PgConnection::commit() {
  hang_up_.reset();
  fail_if_stopped(stop_);
  try {
    run("COMMIT");
  } catch (const PgError& error) {
    // Only a server that is still there, and out of the transaction, has surely rolled back. A
    // pooler may outlive its server, and then reports a fault of the connection.
    if (PQtransactionStatus(connection_.get()) == PQTRANS_IDLE &&
        !error.fields().state.starts_with("08"))
      throw;
    throw Error(ErrorKind::CommitUnknown, error.reason(), {}, Retry::Transient);
  }
}

}  // namespace stowline
