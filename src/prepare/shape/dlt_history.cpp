#include "prepare/shape/dlt_history.hpp"

#include "base/fail.hpp"
#include "prepare/shape/segment_reader.hpp"
#include "schema/dlt_ids.hpp"
#include "schema/names.hpp"

namespace stowline {
namespace {

// dlt's schema outlives a table that is dropped, and Stowline may have made another of that name.
bool has_own_hashes(const PrepareContext& context, const Table& root, const Versioning& versions) {
  if (context.snapshot.history(context.load.table).receipts == 0 || !root.columns.has(link::id) ||
      !root.columns.has(versions.valid_to))
    return false;
  const auto rows =
      context.destination.look_up({.from = {root.ref},
                                   .outputs = {{link::id, Output::Function::Max}},
                                   .where = versions.is_active(),
                                   .purpose = "finds whose row hashes the table has"});
  return rows && rows->at(0).at(0).text.value_or("").size() > version_hash_size;
}

bool has_dlt_hashes(const PrepareContext& context) {
  for (std::size_t index = 0; index < context.load.segments.size(); ++index) {
    SegmentReader reader(context.files, context.load, index);
    if (!reader.has_field(reader.root(), spare_link::id)) return false;
  }
  return context.load.folder_columns.empty();
}

}  // namespace

bool continues_dlt_history(const PrepareContext& context, const TableShape& root,
                           const Versioning& versions) {
  const std::string& name = root.target.ref.name;
  if (!root.stored || !context.snapshot.is_dlt_scd2(name) ||
      has_own_hashes(context, *root.stored, versions))
    return false;
  if (has_dlt_hashes(context)) return true;
  fail(ErrorKind::Data,
       "dlt keeps the scd2 history of {} under its own row hashes, so this load would retire every "
       "unchanged row. Stowline makes those hashes under compat: dlt, for JSON files with no "
       "columns from folders. Otherwise use stowline.pipeline, load into a new table, or name a "
       "column that identifies each version with row_version_column_name",
       name);
}

void require_whole_names(const PrepareContext& context, const LoadShape& shape) {
  const auto require_whole = [&](const std::string& name) {
    if (context.capabilities.sql.names.stored(name) == name) return;
    fail(ErrorKind::Data,
         "the name {} is too long for this warehouse, and dlt's row ids depend on how it is "
         "shortened. Use a shorter one",
         name);
  };
  for (const TableShape& table : shape.tables) {
    if (!table.is_root()) require_whole(table.target.ref.name);
  }
  for (const auto* key : {&shape.primary_key, &shape.merge_key}) {
    for (const KeyTerm& term : *key) require_whole(term.column);
  }
}

}  // namespace stowline
