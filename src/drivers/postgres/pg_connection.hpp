#pragma once

// One connection to a PostgreSQL server, through libpq. It closes with the object, which rolls back
// whatever was not committed. One thread uses it at a time.

#include <libpq-fe.h>

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "destination/address.hpp"
#include "stowline/error.hpp"

namespace stowline {

/// The SQLSTATE codes that the driver tells apart.
namespace pg_state {
inline constexpr std::string_view lock_not_available = "55P03";
inline constexpr std::string_view limit_exceeded = "54000";
inline constexpr std::string_view unique_violation = "23505";
inline constexpr std::string_view duplicate_schema = "42P06";
inline constexpr std::string_view duplicate_table = "42P07";
inline constexpr std::string_view duplicate_object = "42710";
inline constexpr std::string_view no_privilege = "42501";
}  // namespace pg_state

/// A failed statement. It is a data error if the same statement would fail again, a conflict after
/// a deadlock, and otherwise the destination's failure.
class PgError : public Error {
 public:
  struct Fields {
    /// Empty if the server did not answer.
    std::string state;
    /// With its detail.
    std::string message;
    std::string context;
    std::string constraint;
  };

  explicit PgError(Fields fields);
  [[nodiscard]] const Fields& fields() const { return fields_; }
  [[nodiscard]] bool is(std::string_view state) const { return fields_.state == state; }

 private:
  Fields fields_;
};

/// A result's column, or a table's.
struct PgColumn {
  std::string name;
  Oid type = 0;
  /// The type's length or precision, in the server's encoding. -1 if it has none.
  int modifier = -1;
};

using PgColumns = std::vector<PgColumn>;
/// Values in the server's own spelling.
using PgRow = std::vector<std::optional<std::string>>;

/// Refuses an address that libpq cannot read, or would read so that part of its password is taken
/// for something else.
void check_postgres_address(const Address& address);

class PgConnection {
 public:
  PgConnection(const Address& address, std::stop_token stop);

  /// Each of these takes one statement, and throws `PgError`. This returns the rows changed.
  std::int64_t execute(const std::string& sql);
  std::vector<PgRow> rows(const std::string& sql);
  /// Gives the rows a few thousand at a time. There is at least one call.
  void stream(const std::string& sql,
              const std::function<void(const PgColumns&, const std::vector<PgRow>&)>& on_rows);
  /// What a statement would give, without running it.
  PgColumns describe(const std::string& sql);

  using Send = std::function<void(std::string_view bytes)>;
  /// Runs a COPY FROM STDIN, whose data `write` sends.
  std::int64_t copy(const std::string& sql, const std::function<void(const Send&)>& write);

  /// Runs `work` in a savepoint. If it fails in one of these states, it is undone and its error is
  /// returned.
  std::optional<PgError> attempt(std::initializer_list<std::string_view> states,
                                 const std::function<void()>& work);
  /// Nothing interrupts it. Throws `ErrorKind::CommitUnknown` if the server did not say how it
  /// ended.
  void commit();

  [[nodiscard]] int server_version() const { return PQserverVersion(connection_.get()); }

 private:
  using Result = std::unique_ptr<PGresult, void (*)(PGresult*)>;

  Result run(const std::string& sql);
  Result checked(PGresult* result);
  void drain();

  std::unique_ptr<PGconn, void (*)(PGconn*)> connection_;
  std::stop_token stop_;
  /// Cuts the connection when a stop is requested, which ends any wait on it.
  std::optional<std::stop_callback<std::function<void()>>> hang_up_;
};

}  // namespace stowline
