#include "plan/strategies.hpp"

namespace stowline {

void plan_insert_only(const PreparedLoad& load, TreeWriter& tree) {
  const RowFilter is_new = tree.staged_without_stored_key(load.primary_key);
  // Nested rows go first, while the root table still shows which keys are new.
  tree.insert_nested(is_new);
  tree.insert_root(is_new);
}

}  // namespace stowline
