#pragma once

// Spells a `Predicate` as SQL, for `Dialect` alone. This scope is one of names, as a subquery
// opens, and is not the option `destination_scope`.

#include <string>

#include "sql/dialect.hpp"

namespace stowline {

/// One relation in a statement, with a condition on its rows. It gets an alias only where a
/// subquery must name its row, so that simple statements stay as a person would write them.
class Dialect::Scope {
 public:
  Scope(const Dialect& dialect, const Relation& relation, const Predicate& where, int depth = 0);

  /// The relation, for after FROM or UPDATE.
  [[nodiscard]] std::string source() const;
  /// ` WHERE ...`, or nothing for every row.
  [[nodiscard]] std::string where_clause() const;
  [[nodiscard]] std::string source_and_where() const { return source() + where_clause(); }
  [[nodiscard]] const std::string& condition() const { return condition_; }
  /// The name for this scope's row. Call it before `source`.
  std::string row();

 private:
  [[nodiscard]] std::string column_of(std::string_view name) const {
    return dialect_->column_of(table_, name);
  }
  std::string key_part(const KeyTerm& term);
  std::string render(const Predicate& predicate);
  std::string render(const AllOf& all);
  std::string render(const UserSql& sql);
  std::string render(const InPartitions& in);
  std::string render(const OneOf& one_of);
  std::string render(const SharesKey& shares);
  std::string render(const LinksTo& links);
  std::string render(const ChangesAsDouble& changes);
  std::string render(const Not& negation);

  const Dialect* dialect_;
  TableRef table_;
  std::string relation_;
  int depth_;
  bool aliased_;
  std::string condition_;
};

}  // namespace stowline
