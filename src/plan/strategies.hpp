#pragma once

// One function, in a file of its own, for each merge strategy. Staged rows are already
// deduplicated and filtered, and no staged nested row belongs to a root that is only removed.

#include "plan/tree_writer.hpp"

namespace stowline {

void plan_delete_insert(const PreparedLoad& load, TreeWriter& tree);
void plan_upsert(const PreparedLoad& load, TreeWriter& tree);
void plan_insert_only(const PreparedLoad& load, TreeWriter& tree);
void plan_scd2(const PreparedLoad& load, TreeWriter& tree);
void plan_cdc(const PreparedLoad& load, TreeWriter& tree);
void plan_replace_partitions(const PreparedLoad& load, TreeWriter& tree);
void plan_changes(const PreparedLoad& load, TreeWriter& tree);

}  // namespace stowline
