#include "plan/strategies.hpp"

namespace stowline {

// A retired version keeps its nested rows, so nothing is ever deleted.
void plan_scd2(const PreparedLoad& load, TreeWriter& tree) {
  const Versioning& versions = load.versioning.value();
  const TableRef& root = load.root().target.ref;
  if (!load.root().stored) return tree.insert_all();

  const Predicate is_active = versions.is_active();
  RowFilter retired{.purpose = Purpose::ActiveVersions};
  if (load.root().scope) {
    retired = tree.in_scope();
  } else if (!load.merge_key.empty()) {
    retired = tree.with_staged_key(load.merge_key);
  }
  if (!retired.matches_nothing()) {
    const Predicate is_absent = !shares_key({root, true}, {versions.identity});
    tree.add(SetColumn{.table = root,
                       .column = versions.valid_to,
                       .value = versions.boundary,
                       .where = retired.predicate() && is_active && is_absent},
             retired.access, retired.purpose);
  }

  // A version's merge key is part of its content, so a twin can only be where that key is.
  const bool is_near = retired.partitions && !retired.is_scope && !retired.matches_nothing() &&
                       versions.identity.prefix > 0;
  const RowFilter is_new{
      .where = !shares_key({root}, {versions.identity},
                           (is_near ? retired.near() : Predicate()) && is_active),
      .access = is_near ? Access::Partitions : Access::Scan,
      .purpose = Purpose::NewVersions};
  tree.insert_nested(is_new);
  tree.insert_root(is_new);
}

}  // namespace stowline
