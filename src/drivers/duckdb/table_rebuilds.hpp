#pragma once

// Carries out all the schema steps for a table at once, by making the table anew and copying its
// rows, inside the load's transaction.
//
// DuckDB alters one column at a time. Each time it copies the table's description and fills a whole
// column, and it keeps all that until the commit. Nor does it change the type of a column in a
// table with an index. Where the steps are few and nothing is in their way, they are left as they
// are.

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "drivers/duckdb/duckdb_definitions.hpp"
#include "drivers/duckdb/user_rules.hpp"

namespace stowline {

class TableRebuilds {
 public:
  using StoredTable = std::function<Table(const TableRef&)>;

  /// Chooses the tables. Call it before the transaction begins; it leaves the file as it is. The
  /// plan must outlive this object.
  TableRebuilds(Engine& engine, UserRules& rules, const Plan& plan,
                const StoredTable& stored_table);

  /// Whether a rebuild stands in for this step of the plan. The first such step of a table runs it.
  bool run(const Step& step);

 private:
  struct Rebuild {
    /// Only the descriptions are kept up to date in it.
    Table table;
    TableDefinition definition;
    /// The columns to copy; none for a table that is new.
    std::vector<std::string> copied;
    /// The database in memory that holds the empty table, with its descriptions.
    std::string draft;
  };
  struct Copyable {
    std::string statement;
    std::int64_t rows = 0;
  };

  std::optional<Rebuild> choose(const std::vector<const Step*>& steps,
                                const StoredTable& stored_table);
  const Copyable* copyable(const TableRef& table);
  void create(const Rebuild& rebuild, const std::string& relation);
  void draft(Rebuild& rebuild);
  void carry_out(const Rebuild& rebuild);

  Engine* engine_;
  UserRules* rules_;
  std::optional<std::map<TableRef, Copyable>> copyable_;
  /// Empty once it has run.
  std::map<TableRef, std::optional<Rebuild>> rebuilds_;
};

}  // namespace stowline
