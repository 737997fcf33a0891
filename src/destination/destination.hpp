#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "plan/steps.hpp"
#include "sql/dialect.hpp"

namespace stowline {

/// A warehouse, open for one attempt at one load. It knows no strategy. One thread uses it at a
/// time. What it has shown holds until `commit`, or `commit` throws `ErrorKind::Conflict`.
class Destination {
 public:
  using Row = std::vector<Literal>;

  virtual ~Destination() = default;

  [[nodiscard]] virtual const Dialect& dialect() const = 0;

  /// Those of `tables` that exist, with their columns and no lineage.
  virtual std::vector<Table> inspect(const std::vector<TableRef>& tables) = 0;

  /// Makes local rows readable as the table's staged relation, in place of any earlier ones.
  /// Nobody else sees them, and they go when this object does.
  virtual void stage(const StagedTable& rows) = 0;

  /// Throws a usage error when the warehouse refuses a user's SQL in the query.
  virtual void select(const Select& query, const std::function<void(const Row&)>& on_row) = 0;

  /// Carries out all the steps or none, and returns how many rows each one changed. Throws
  /// `ErrorKind::CommitUnknown` when it cannot tell which.
  virtual std::vector<std::int64_t> commit(const Steps& steps) = 0;

  /// The SQL that `commit` would run, each with the step that it carries out, if any.
  struct Statement {
    std::string sql;
    const Step* step = nullptr;
  };
  [[nodiscard]] virtual std::vector<Statement> script(const Steps& steps) const;

  std::vector<Row> rows(const Select& query);
};

}  // namespace stowline
