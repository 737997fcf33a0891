#include "plan/strategies.hpp"

namespace stowline {

void plan_delete_insert(const PreparedLoad& load, TreeWriter& tree) {
  if (load.root().scope) {
    // The scope is the whole condition: keys then only deduplicate.
    tree.delete_rows(tree.in_scope());
  } else {
    if (!load.primary_key.empty()) tree.delete_rows(tree.with_staged_key(load.primary_key));
    if (!load.merge_key.empty()) tree.delete_rows(tree.with_staged_key(load.merge_key));
  }
  tree.insert_all();
}

}  // namespace stowline
