#include "prepare/shape/shape.hpp"

#include <algorithm>
#include <utility>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "prepare/shape/column_roles.hpp"
#include "prepare/shape/logical_columns.hpp"
#include "prepare/shape/table_shaper.hpp"
#include "schema/limit_errors.hpp"
#include "schema/names.hpp"

namespace stowline {
namespace {

void require_ours(const Table& stored, const std::string& root) {
  const std::string& name = stored.ref.name;
  if (name == root && stored.is_nested()) {
    fail(ErrorKind::Data,
         "{} is a nested table of {}. Load into that table, or choose another name", name,
         stored.lineage.root);
  }
  if (name != root && (!stored.is_nested() || stored.lineage.root != root)) {
    fail(ErrorKind::Data,
         "the load needs the nested table {}, but a table of that name exists that is not nested "
         "in {}. "
         "Rename that table, or give the list another name with rename",
         name, root);
  }
}

std::vector<TableShape> find_tables(const PrepareContext& context) {
  const PackedLoad& load = context.load;
  std::map<std::string, TableShape> by_name = {{load.table, {}}};
  for (const PackedTable& packed : load.tables)
    by_name[table_name(load.table, packed.name)].suffix = packed.name;
  const std::set<std::string> needed = load.table_names();
  for (auto& [name, table] : context.snapshot.family(load.table, needed)) {
    if (needed.contains(name)) require_ours(table, load.table);
    if (!needed.contains(name) && !table.is_nested()) continue;
    TableShape& shape = by_name[name];
    shape.suffix = table.path;
    shape.stored = with_logical_columns(std::move(table), load, context.capabilities.sql.names);
  }
  if (by_name.size() > limits::tables) throw too_many_tables(by_name.rbegin()->first);

  // The order of names puts parents first, unless some were shortened.
  std::vector<TableShape> tables;
  const std::function<void(const std::string&)> add = [&](const std::string& name) {
    auto entry = by_name.extract(name);
    if (!entry) return;
    if (const auto& stored = entry.mapped().stored)
      std::ranges::for_each(stored->lineage.parents, add);
    tables.push_back(std::move(entry.mapped()));
  };
  add(load.table);
  while (!by_name.empty()) add(std::string(by_name.begin()->first));
  return tables;
}

void drop_for_recreate(const PackedLoad& load, LoadShape& shape) {
  for (TableShape& table : shape.tables) {
    if (table.stored) shape.dropped.push_back(table.stored->ref);
    table.predecessor = std::exchange(table.stored, std::nullopt);
  }
  std::erase_if(shape.tables, [&](const TableShape& table) {
    return find_by(load.tables, &PackedTable::name, table.suffix) == nullptr;
  });
}

void warn_of_idle_hints(const TableOptions& options, const LoadShape& shape, Findings& findings) {
  const NameResolver names(options);
  for (const auto& hints : options.nested_hints) {
    const bool used = std::ranges::any_of(shape.tables, [&](const TableShape& table) {
      return names.nested_hints(table.suffix) == &hints;
    });
    if (!used)
      findings.warnings.push_back(fmt::format("nested_hints names {}, but {} has no such list",
                                              shown(hints.first), shape.root().target.ref.name));
  }
}

}  // namespace

const TableShape& LoadShape::table(const std::string& suffix) const {
  const TableShape* found = find_by(tables, &TableShape::suffix, suffix);
  if (found == nullptr)
    fail(ErrorKind::Data, "the package has rows for {}, a table that it does not list",
         shown(suffix));
  return *found;
}

bool LoadShape::unfolds(const TableShape& table, const std::string& field) const {
  const auto below = table.named.lower_bound(field + "__");
  return (below != table.named.end() && below->starts_with(field + "__")) ||
         find_by(tables, &TableShape::suffix, join_names(table.suffix, field)) != nullptr;
}

std::string LoadShape::root_column(const TableOptions& options, const std::string& spelling) const {
  return NameResolver(options).resolve(spelling, {}, [&](const std::string& name) {
    return root().named.contains(name) || root().target.columns.has(name);
  });
}

LoadShape shape_load(const PrepareContext& context, Findings& findings) {
  const TableOptions& options = context.options();
  LoadShape shape{
      .mode = write_mode(options), .layout = options.layout, .tables = find_tables(context)};
  if (options.write_disposition.recreate && context.load.has_columns())
    drop_for_recreate(context.load, shape);

  if (options.layout == Layout::AsIs && shape.tables.size() > 1) {
    fail(ErrorKind::Data,
         "{} has nested tables, whose links layout: as-is would not keep. Leave the layout out, or "
         "load into another table",
         context.load.table);
  }
  const bool has_stored_nested = std::ranges::any_of(
      shape.tables, [](const TableShape& table) { return table.stored.has_value(); });
  if (!shape.root().stored && has_stored_nested && shape.mode != WriteMode::Replace) {
    findings.warnings.push_back(
        fmt::format("{} is missing but its nested tables are not, so any rows in them have no "
                    "parent; a replace removes those",
                    context.load.table));
  }

  TableShaper root(context, shape, shape.tables.front(), findings);
  root.add_source_columns();
  assign_column_roles(context, shape, findings);
  root.add_link_columns();
  for (std::size_t i = 1; i < shape.tables.size(); ++i) {
    TableShaper nested(context, shape, shape.tables[i], findings);
    nested.add_source_columns();
    nested.add_link_columns();
  }
  if (context.load.records() > 0) warn_of_idle_hints(options, shape, findings);
  return shape;
}

}  // namespace stowline
