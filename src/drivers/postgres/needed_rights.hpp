#pragma once

// Turns "permission denied" into the GRANTs that are missing. The server names only the first
// object that it refused, not the right, and in its own language. So its catalog is asked instead.

#include <set>

#include "drivers/postgres/pg_connection.hpp"
#include "drivers/postgres/pg_dialect.hpp"
#include "plan/reads.hpp"

namespace stowline {

/// The rights that some statements need, whether or not the role has them.
class NeededRights {
 public:
  /// The dialect must outlive it.
  explicit NeededRights(const PgDialect& sql) : sql_(&sql) {}

  void to_change(const TableRef& table, Verb verb);
  void to_read(const TableRef& table) { add(table, "SELECT"); }
  void to_read(const std::vector<Read>& reads);

  /// Fails with `denial` and the statements that would give the role what it lacks. It rolls the
  /// transaction back. Some right must have been added.
  [[noreturn]] void refuse(PgConnection& server, const PgError& denial) const;

 private:
  void add(const TableRef& table, std::string_view privilege);

  const PgDialect* sql_;
  /// Each is a row for VALUES.
  std::set<std::string> rows_;
};

}  // namespace stowline
