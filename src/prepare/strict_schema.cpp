#include "prepare/strict_schema.hpp"

#include "base/fail.hpp"
#include "schema/names.hpp"

namespace stowline {
namespace {

std::string variant_example(const std::string& root, const SchemaChange& change,
                            const std::vector<FittedPart>& parts) {
  for (const FittedPart& part : parts) {
    for (const auto& [column, example] : part.variants) {
      if (column.name == change.column.name && table_name(root, part.table) == change.table.name)
        return ", because of " + example;
    }
  }
  return {};
}

}  // namespace

void refuse_schema_changes(const std::string& root, const LoadShape& shape,
                           const std::vector<SchemaChange>& changes,
                           const std::vector<FittedPart>& parts) {
  std::string list;
  for (const SchemaChange& change : changes) {
    const bool is_stamp = change.table == shape.root().target.ref &&
                          shape.root().constants.contains(change.column.name);
    if (is_stamp || is_reserved_column(change.column.name, shape.layout)) continue;
    list += "\n  - " + change.describe() + variant_example(root, change, parts);
  }
  if (list.empty()) return;
  fail(ErrorKind::Data,
       "schema_evolution is strict, and this load would change {}:{}\nAlter the tables by hand, "
       "or use schema_evolution: update",
       root, list);
}

}  // namespace stowline
