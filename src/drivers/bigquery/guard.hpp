#pragma once

// A guard makes a transaction fail if another load was committed to one of its roots since it was
// planned. Without one, two transactions that only insert could both find no receipt, and both
// commit. A guard borrows the session and the plan.

#include <memory>

#include "drivers/bigquery/root_book.hpp"
#include "drivers/bigquery/script.hpp"

namespace stowline {

class Guard {
 public:
  virtual ~Guard() = default;

  /// Adds the transaction's first statements.
  virtual void open(Script& script) = 0;
  /// Adds a step of the plan, or what stands for it.
  virtual void add(const Step& step, Script& script) { script.add(step); }
  /// The bytes that `prepare` is estimated to bill.
  virtual std::int64_t price() { return 0; }
  /// Adds the statements of `prepare` to the session's activity.
  virtual void report() const {}
  /// Makes the tables and the rows that its statements rely on.
  virtual void prepare() = 0;
};

/// The usual guard. It takes a turn in each root's book, and keeps the root's cursors there.
std::unique_ptr<Guard> guard_by_books(Session& session, const Plan& plan);
/// For a load of so many roots that their books would not fit into the transaction. It takes the
/// books out of use, and locks and counts in the dataset's shared tables.
std::unique_ptr<Guard> guard_by_shared_tables(Session& session, const Plan& plan);

/// Adds statements that guard one root by the shared tables, and with `locks` update its row of
/// `_stowline_locks`.
void add_shared_checks(Session& session, const Plan& plan, const TableRef& root, bool locks,
                       Script& script);

}  // namespace stowline
