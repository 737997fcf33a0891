#pragma once

// A user's SQL is in the destination's dialect, so the destination evaluates it, on staged rows.

#include <string>

#include "prepare/select/placeholders.hpp"

namespace stowline {

/// Fills in the placeholders of a condition on `table`. Where that is not stored yet, pass
/// `is_stored` false to have the staged rows stand in for it.
UserSql bind_user_sql(const PrepareContext& context, const LoadShape& shape, const std::string& sql,
                      const TableRef& table, const PlaceholderValues& values,
                      bool is_stored = true);

/// Drops the records that `source_filter` does not select.
void apply_source_filter(const PrepareContext& context, const LoadShape& shape,
                         const PlaceholderValues& values, Verdicts& verdicts);

/// Refuses, or warns of, staged rows that lie outside `scope`: a rerun would not delete them first.
void check_scope(const PrepareContext& context, const LoadShape& shape, const TableShape& table,
                 const Predicate& scope, Findings& findings);

/// A scope as a condition. One that only lists days of the table's partition column becomes those
/// partitions, which need no warehouse to check and no scan to delete.
Predicate scope_predicate(UserSql scope, const Table& table);

}  // namespace stowline
