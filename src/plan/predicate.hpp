#pragma once

// Conditions on the rows of one table, in no dialect.

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "schema/partitions.hpp"
#include "schema/stored_names.hpp"
#include "schema/table.hpp"

namespace stowline {

/// A stored table, or the load's rows for it.
struct Relation {
  TableRef table;
  bool staged = false;
};

struct KeyTerm {
  std::string column;
  bool null_matches_null = false;
  /// When set, only this many leading characters are compared.
  int prefix = 0;
};

std::vector<std::string> key_columns(const std::vector<KeyTerm>& key);
bool is_in_key(const std::vector<KeyTerm>& key, const std::string& column);
/// Whether the table has every column of the key.
bool has_key_columns(const Table& table, const std::vector<KeyTerm>& key);

struct Predicate;
using PredicatePtr = std::shared_ptr<const Predicate>;

/// A user's condition with its placeholders filled in.
struct UserSql {
  /// `{table}` before a dot: the row that is being tested, wherever it is.
  struct ThisRow {};
  using Piece = std::variant<std::string, Literal, std::vector<Literal>, Relation, ThisRow>;
  std::vector<Piece> pieces;
  /// The user writes columns by their stored names.
  NameLimit names;
};

struct InPartitions {
  PartitionSet partitions;
};

/// A NULL among the values matches NULL.
struct OneOf {
  std::string column;
  std::vector<Literal> values;
};

/// A row of `other` that meets `where` has the same key.
struct SharesKey {
  Relation other;
  std::vector<KeyTerm> key;
  PredicatePtr where;
};

/// `column` holds the `_dlt_id` of a row of `other` that meets `where`.
struct LinksTo {
  std::string column;
  Relation other;
  PredicatePtr where;
};

/// The stored number would not keep its digits as a double.
struct ChangesAsDouble {
  Column column;
};

/// True also where the operand is NULL.
struct Not {
  PredicatePtr operand;
};

/// With no operands, every row.
struct AllOf {
  std::vector<Predicate> operands;
};

struct Predicate {
  std::variant<AllOf, UserSql, InPartitions, OneOf, SharesKey, LinksTo, ChangesAsDouble, Not> node;

  [[nodiscard]] bool is_every_row() const;
  /// Whether a user wrote part of this condition, leaving subqueries aside.
  [[nodiscard]] bool has_user_sql() const;
  /// Whether a scope names this column.
  [[nodiscard]] bool mentions(const std::string& column) const;
  /// The partitions that every matching row lies in, if the condition names some.
  [[nodiscard]] const PartitionSet* partitions() const;
};

Predicate operator&&(Predicate left, Predicate right);
Predicate operator!(Predicate operand);
Predicate shares_key(Relation other, std::vector<KeyTerm> key, Predicate where = {});
Predicate links_to(std::string column, Relation other, Predicate where);
Predicate text_is(std::string column, const std::vector<std::string>& values);

}  // namespace stowline
