#include "normalize/shape_rules.hpp"

#include <algorithm>
#include <utility>

#include "base/containers.hpp"
#include "normalize/veil.hpp"
#include "schema/dlt_ids.hpp"
#include "schema/write_mode.hpp"

namespace stowline {
namespace {

// A geography's value may be a GeoJSON object.
bool takes_objects_whole(TypeName type) {
  return type == TypeName::Json || type == TypeName::Geography;
}

}  // namespace

JsonColumns::JsonColumns(const std::map<std::string, Table>& tables, NameLimit names)
    : names_(names) {
  for (const auto& [name, table] : tables) {
    for (const Column& column : table.columns) {
      if (takes_objects_whole(column.type.name)) columns_.emplace(names.stored(name), column.name);
    }
  }
}

ShapeRules::ShapeRules(std::string root, const TableOptions& options,
                       JsonColumns stored_json_columns, DltReading dlt)
    : root_(std::move(root)),
      options_(&options),
      names_(options),
      hiding_(options),
      stored_json_columns_(std::move(stored_json_columns)),
      dlt_(std::move(dlt)) {
  for (const auto& [spelling, hint] : options.columns) {
    for (const std::string& name : names_.readings(spelling)) root_hints_.emplace(name, &hint);
  }
  for (const std::string& spelling : columns_to_copy(options)) {
    for (const std::string& name : names_.readings(spelling)) copied_.insert(name);
  }
  hashes_records_ = options.compat == Compat::Dlt && dlt_root_id(options) == DltRootId::RowHash;
  if (is_dlt_package(options) && dlt_root_id(options) == DltRootId::KeyHash) {
    for (const std::string& spelling : options.primary_key)
      add_once(hashed_key_, names_.readings(spelling).front());
    std::ranges::sort(hashed_key_);
  }
}

std::string ShapeRules::column_name(std::string_view prefix, std::string_view key,
                                    std::string_view path) const {
  const std::string given = names_.renamed(path);
  return given.empty() ? join_names(prefix, column_name_for(key, *options_)) : given;
}

const ColumnHint* ShapeRules::hint_for(const std::string& table, const std::string& column) const {
  if (table.empty()) {
    const auto found = root_hints_.find(column);
    return found == root_hints_.end() ? nullptr : found->second;
  }
  const auto* nested = names_.nested_hints(table);
  if (nested == nullptr) return nullptr;
  for (const auto& [spelling, hint] : nested->second.columns) {
    if (contains(names_.readings(spelling, nested->first), column)) return &hint;
  }
  return nullptr;
}

bool ShapeRules::is_json(const std::string& table, const std::string& column) const {
  const ColumnHint* hint = hint_for(table, column);
  if (hint != nullptr && hint->data_type) return takes_objects_whole(*hint->data_type);
  if (dlt_.prefers_json) return dlt_.prefers_json(column);
  return stored_json_columns_.has(table_name(root_, table), column);
}

bool ShapeRules::is_partition(const std::string& table, const std::string& column) const {
  const ColumnHint* hint = hint_for(table, column);
  return hint != nullptr && hint->partition && !ignores_unfit_partitions(*options_);
}

bool ShapeRules::is_text(const std::string& table, const std::string& column) const {
  const ColumnHint* hint = hint_for(table, column);
  return hint != nullptr && hint->data_type == TypeName::Text;
}

bool ShapeRules::is_declared_text(const std::string& header) const {
  // The search for a column's spelling quotes its cells.
  Veil record(*this);
  if (const Veil* veil = record.member(header);
      veil != nullptr && (veil->is_hashed() || !veil->admits(/*has_members=*/false)))
    return true;
  return std::ranges::any_of(options_->columns, [&](const auto& hint) {
    const bool is_spelled = hint.second.data_type == TypeName::Text || !hint.second.format.empty();
    return is_spelled && (hint.first == header ||
                          contains(names_.readings(header), names_.readings(hint.first).front()));
  });
}

bool ShapeRules::is_left_out(const std::string& key) const {
  if (options_->select.empty() && options_->exclude.empty()) return false;
  Veil record(*this);
  const Veil* veil = record.member(key);
  return veil != nullptr && !veil->admits(/*has_members=*/true);
}

bool ShapeRules::keeps_dates_as_text(const std::string& table, const std::string& column) const {
  return options_->compat == Compat::Dlt && hint_for(table, column) == nullptr;
}

bool ShapeRules::reads_spaced_zones(const std::string& table, const std::string& column) const {
  const ColumnHint* hint = hint_for(table, column);
  return options_->compat != Compat::Dlt && (hint == nullptr || !hint->data_type);
}

bool ShapeRules::feeds_id(const std::string& table, const std::string& column) const {
  if (!is_dlt_package(*options_)) return false;
  return column == link::id ||
         (table.empty() && (column == link::load_id || contains(hashed_key_, column)));
}

bool ShapeRules::needs_root_id() const {
  return wants_root_key(*options_) || inserts_selectively(write_mode(*options_));
}

}  // namespace stowline
