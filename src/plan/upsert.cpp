#include "plan/strategies.hpp"

namespace stowline {

// An upsert replaces the whole row and all below it, which a delete and an insert do too.
void plan_upsert(const PreparedLoad& load, TreeWriter& tree) {
  tree.delete_rows(tree.with_staged_key(load.primary_key));
  tree.insert_all();
}

}  // namespace stowline
