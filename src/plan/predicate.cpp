#include "plan/predicate.hpp"

#include <algorithm>
#include <utility>

#include "base/containers.hpp"
#include "base/text.hpp"

namespace stowline {

std::vector<std::string> key_columns(const std::vector<KeyTerm>& key) {
  std::vector<std::string> columns(key.size());
  std::ranges::transform(key, columns.begin(), &KeyTerm::column);
  return columns;
}

bool is_in_key(const std::vector<KeyTerm>& key, const std::string& column) {
  return find_by(key, &KeyTerm::column, column) != nullptr;
}

bool has_key_columns(const Table& table, const std::vector<KeyTerm>& key) {
  return std::ranges::all_of(key,
                             [&](const KeyTerm& term) { return table.columns.has(term.column); });
}

bool Predicate::is_every_row() const {
  const auto* all = std::get_if<AllOf>(&node);
  return all != nullptr && all->operands.empty();
}

bool Predicate::has_user_sql() const {
  if (const auto* all = std::get_if<AllOf>(&node))
    return std::ranges::any_of(all->operands, &Predicate::has_user_sql);
  if (const auto* negation = std::get_if<Not>(&node)) return negation->operand->has_user_sql();
  return std::holds_alternative<UserSql>(node);
}

bool Predicate::mentions(const std::string& column) const {
  const auto* sql = std::get_if<UserSql>(&node);
  if (sql == nullptr)
    return partitions() != nullptr && partitions()->partitioning().column == column;
  const std::string name = sql->names.stored(column);
  const auto is_word = [](char c) {
    return c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0;
  };
  for (const UserSql::Piece& piece : sql->pieces) {
    const auto* written = std::get_if<std::string>(&piece);
    const std::string text = written != nullptr ? ' ' + ascii_lower(*written) + ' ' : "";
    for (auto at = text.find(name); at != std::string::npos; at = text.find(name, at + 1)) {
      if (!is_word(text[at - 1]) && !is_word(text[at + name.size()])) return true;
    }
  }
  return false;
}

const PartitionSet* Predicate::partitions() const {
  if (const auto* in = std::get_if<InPartitions>(&node)) return &in->partitions;
  if (const auto* all = std::get_if<AllOf>(&node)) {
    for (const Predicate& operand : all->operands) {
      if (const PartitionSet* found = operand.partitions()) return found;
    }
  }
  return nullptr;
}

Predicate operator&&(Predicate left, Predicate right) {
  if (left.is_every_row()) return right;
  if (right.is_every_row()) return left;
  return {AllOf{{std::move(left), std::move(right)}}};
}

Predicate operator!(Predicate operand) {
  return {Not{std::make_shared<const Predicate>(std::move(operand))}};
}

Predicate shares_key(Relation other, std::vector<KeyTerm> key, Predicate where) {
  return {SharesKey{std::move(other), std::move(key),
                    std::make_shared<const Predicate>(std::move(where))}};
}

Predicate links_to(std::string column, Relation other, Predicate where) {
  return {LinksTo{std::move(column), std::move(other),
                  std::make_shared<const Predicate>(std::move(where))}};
}

Predicate text_is(std::string column, const std::vector<std::string>& values) {
  OneOf one_of{.column = std::move(column)};
  for (const std::string& value : values) one_of.values.push_back(Literal::of_text(value));
  return {std::move(one_of)};
}

}  // namespace stowline
