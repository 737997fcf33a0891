#pragma once

// What a load asks of an open warehouse. A driver makes one of these for each attempt.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ledger/table_reader.hpp"
#include "sql/dialect.hpp"
#include "stowline/report.hpp"

namespace stowline {

struct PreparedLoad;

/// What a destination has to report: the statements that it has priced or run, and its warnings.
struct Activity {
  std::vector<StatementReport> statements;
  std::vector<std::string> warnings;
  /// Some rows were changed in a way that a failure does not undo.
  bool has_changed_tables = false;
};

/// The bill of one load, over all its attempts.
struct Spending {
  std::optional<std::int64_t> limit;
  std::int64_t billed = 0;
};

/// It knows no strategy. One thread uses it at a time.
class Destination : public TableReader {
 public:
  [[nodiscard]] virtual const Dialect& dialect() const = 0;

  /// Completes a load of this root table that stopped halfway, where that can happen, and returns
  /// its id. One that cannot be completed is refused, unless the table is about to be replaced.
  virtual std::optional<std::string> finish_interrupted(const TableRef& root, bool replaces);

  /// Whether this dataset takes `Orders` and `orders` for one table, in a warehouse that as a rule
  /// does not.
  virtual bool ignores_case_of_tables(const DatasetRef& /*dataset*/) { return false; }

  /// Refuses a load whose values the warehouse would change, or compare in another way. Its rows
  /// are staged by then, and its keys are yet to be looked up.
  virtual void check_load(const PreparedLoad& /*load*/) {}

  /// Throws a transient `ErrorKind::Conflict` if it has answered from `OpenRequest::memory`, and
  /// the warehouse has changed since. `commit` makes the same check.
  virtual void confirm_reads() {}

  /// Offline, says that a table is taken to be stored as the load would create it.
  virtual void assume_stored(const Table& /*table*/) {}

  /// The datasets that may hold loaded tables, by name.
  virtual std::vector<std::string> list_datasets() = 0;

  /// The rows in a table that exists, found without a bill.
  virtual std::int64_t count_rows(const TableRef& table);

  /// Makes local rows readable as the table's staged relation, in place of any earlier ones.
  /// Nobody else sees them, and they go when this object does.
  virtual void stage(const StagedTable& rows) = 0;

  /// As `rows`, but a query that was not run gives nothing rather than no rows.
  virtual std::optional<std::vector<Row>> look_up(const Select& query);

  /// Adds to the activity what `commit` would run, and refuses what it would refuse beforehand.
  virtual void explain(const Plan& plan) = 0;

  /// Carries out all the steps or none, and returns how many rows each one changed. Throws
  /// `ErrorKind::CommitUnknown` when it cannot tell which, and a transient `ErrorKind::Conflict` if
  /// the plan's precondition no longer holds. One that has kept other writers out need not look.
  /// A dropped table counts as all its rows.
  virtual std::vector<std::int64_t> commit(const Plan& plan) = 0;
  /// As `commit`, but calls `ask` while nothing can have landed yet, and as late as it is able to.
  /// If that throws, nothing lands.
  virtual std::vector<std::int64_t> commit_asking(const Plan& plan,
                                                  const std::function<void()>& ask) {
    ask();
    return commit(plan);
  }

  /// As `commit`, for a plan that drops its roots' tables and deletes all their bookkeeping. What
  /// the driver itself keeps of those roots must go too.
  virtual void drop_roots(const Plan& plan) { commit(plan); }

  [[nodiscard]] const Activity& activity() const { return activity_; }

 protected:
  Activity activity_;
};

/// Tells the plan's `on_inserted` of a step that has just run, if that inserted the load's rows.
void note_progress(const Plan& plan, const Step& step, std::int64_t changed);

using Cost = StatementIntent::Cost;

/// An entry for the report, whose words follow from the intent.
StatementReport describe_statement(std::string sql, StatementIntent intent = {});
void set_cost(StatementReport& statement, Cost cost);
/// A step's entry in the report, with no cost yet.
StatementReport describe_step(const Step& step, std::string sql);

}  // namespace stowline
