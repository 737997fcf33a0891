#pragma once

// Turns a prepared load into the steps that write it. Planning does no I/O: what it must know of
// the stored rows, it hands to its caller as queries.

#include <optional>
#include <vector>

#include "plan/dlt_merge.hpp"
#include "plan/prepared_load.hpp"

namespace stowline {

/// Queries whose answers, together, are the stored partitions that hold the load's keys. There
/// are none when the plan has no use for that.
std::vector<Select> key_lookups(const PreparedLoad& load);

/// The steps that write one root table and its nested tables, schema changes first.
/// `key_partitions` answers the look-ups; without it, keys are sought everywhere.
Steps plan_load(const PreparedLoad& load, const std::optional<PartitionSet>& key_partitions,
                const std::optional<DltMerge>& dlt_merge);

}  // namespace stowline
