#include "plan/predicate.hpp"

#include <algorithm>
#include <utility>

namespace stowline {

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
