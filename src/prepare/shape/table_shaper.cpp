#include "prepare/shape/table_shaper.hpp"

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "schema/names.hpp"

namespace stowline {

TableShaper::TableShaper(const PrepareContext& context, LoadShape& load, TableShape& table,
                         Findings& findings)
    : context_(context),
      options_(context.options()),
      load_(load),
      table_(table),
      findings_(findings),
      packed_(find_by(context.load.tables, &PackedTable::name, table.suffix)) {
  Table& target = table.target;
  target = table.stored.value_or(
      Table{.ref = {context.snapshot.dataset(), table_name(context.load.table, table.suffix)}});
  target.lineage.root = context.load.table;
  if (packed_ == nullptr) return;
  table.named.insert(packed_->columns.begin(), packed_->columns.end());
  for (const std::string& parent : packed_->parents)
    add_once(target.lineage.parents, table_name(context.load.table, parent));
  for (const std::string& path : packed_->source_paths) add_once(target.lineage.source_paths, path);
}

void TableShaper::observe() {
  if (options_.layout == Layout::AsIs) {
    for (const auto& [from, to] : options_.rename) spellings_[ascii_lower(to)] = to;
  }
  if (!table_.is_root()) table_.with_decimals = load_.root().with_decimals;
  for (const Segment& segment : context_.load.segments) {
    const Part* part = find_by(segment.parts, &Part::table, table_.suffix);
    if (part == nullptr) continue;
    for (const LaneInfo& lane : part->lanes) {
      if (lane.kind == Kind::Decimal) table_.with_decimals.insert(lane.column);
      if (lane.inherited) continue;
      Observed& observed = observed_[lane.column];
      if (lane.values > 0) add_once(observed.kinds, lane.kind);
      if (lane.source_type && lane.source_type != DataType::of_nulls())
        add_once(observed.source_types, *lane.source_type);
      observed.has_untyped_values |= !lane.source_type;
      if (options_.layout == Layout::AsIs && equals_ignoring_case(lane.path, lane.column))
        spellings_.try_emplace(lane.column, lane.path);
      observed.has_integer_beyond_double |= lane.beyond_double;
    }
  }
}

void TableShaper::resolve_hints() {
  const NameResolver names(options_);
  const auto* nested = table_.is_root() ? nullptr : names.nested_hints(table_.suffix);
  if (!table_.is_root() && nested == nullptr) return;
  if (nested != nullptr && nested->second.write_disposition)
    table_.scope = nested->second.write_disposition->destination_scope;
  for (const auto& [spelling, hint] :
       nested != nullptr ? nested->second.columns : options_.columns) {
    const std::string name = names.resolve(
        spelling, nested != nullptr ? nested->first : "", [&](const std::string& reading) {
          return table_.named.contains(reading) || table_.target.columns.has(reading) ||
                 is_copied(reading);
        });
    if (find_by(hints_, &Named<ColumnHint>::value_type::first, name) != nullptr) {
      fail(ErrorKind::Usage, "two entries under columns both mean {}.{}; join them",
           table_.target.ref.name, name);
    }
    auto& type = hints_.emplace_back(name, hint).second.data_type;
    if (type == TypeName::Geography && !context_.capabilities.has_geography) type = TypeName::Text;
  }
}

// A package made without sight of the warehouse may have unfolded what is stored whole.
void TableShaper::refuse_unfolded_json() const {
  if (!table_.stored || packed_ == nullptr) return;
  for (const Column& column : table_.stored->columns) {
    if (!column.type.is(TypeName::Json) && !column.type.is(TypeName::Geography)) continue;
    const auto is_new_part = [&](const LaneInfo& lane) {
      return lane.column.starts_with(column.name + "__") &&
             lane.path.find("__") == std::string::npos &&
             !table_.stored->columns.has(lane.column) &&
             NameResolver(options_).renamed(lane.path).empty();
    };
    const auto is_unfolded = [&](const Part& part) {
      const auto* table = find_by(context_.load.tables, &PackedTable::name, part.table);
      const bool is_list = part.table == join_names(table_.suffix, column.name) &&
                           contains(table->parents, table_.suffix);
      return is_list ||
             (part.table == table_.suffix && std::ranges::any_of(part.lanes, is_new_part));
    };
    if (std::ranges::any_of(context_.load.segments, [&](const Segment& segment) {
          return std::ranges::any_of(segment.parts, is_unfolded);
        })) {
      fail(ErrorKind::Data,
           "{0}.{1} is a {2} column, but the package has unfolded its values. Pack the input "
           "again with --into, or with the hint {1}: {{data_type: {2}}}",
           table_.target.ref.name, column.name, column.type.describe());
    }
  }
}

bool TableShaper::is_copied(const std::string& name) const {
  return !table_.is_root() && contains(load_.root().target.lineage.copied, name) &&
         load_.root().target.columns.has(name);
}

void TableShaper::add_source_columns() {
  observe();
  resolve_hints();
  refuse_unfolded_json();
  if (table_.is_root() && load_.mode == WriteMode::Changes) {
    load_.op = load_.root_column(options_, options_.write_disposition.op_column);
    table_.named.erase(load_.op);
  }
  for (const auto& [name, hint] : hints_) add_column(name);
  if (packed_ != nullptr) {
    for (const std::string& name : packed_->columns) add_column(name);
  }
  for (const std::string& name : load_.root().target.lineage.copied) {
    if (!is_copied(name)) continue;
    add_column(name);
    table_.named.insert(name);
    const bool was_copied = contains(table_.target.lineage.copied, name) && table_.stored &&
                            table_.stored->columns.has(name);
    add_once(table_.target.lineage.copied, name);
    if (table_.stored && !was_copied) add_once(table_.target.lineage.unfilled, name);
  }
  set_partitioning();
  set_metadata();
}

void TableShaper::set_metadata() {
  Table& target = table_.target;
  if (table_.is_root() && !options_.description.empty()) target.description = options_.description;
  if (table_.is_root() && options_.require_partition_filter == true &&
      !target.lineage.partitioning && context_.load.records() > 0) {
    fail(ErrorKind::Usage, "require_partition_filter needs a partition column, and {} has none",
         target.ref.name);
  }
  if (target.lineage.partitioning)
    target.requires_partition_filter =
        options_.require_partition_filter.value_or(target.requires_partition_filter);
  if (packed_ == nullptr && load_.mode != WriteMode::Replace) return;
  target.lineage.always_scoped =
      !table_.scope.empty() && (!table_.stored || target.lineage.always_scoped);
}

std::optional<DataType> TableShaper::new_type(const std::string& name,
                                              const ColumnHint& hint) const {
  if (auto declared = declared_type(hint)) return declared;
  if (is_copied(name)) return load_.root().target.columns.at(name).type;
  if (const auto settled = context_.settled_types.find({table_.suffix, name});
      settled != context_.settled_types.end())
    return settled->second;
  const auto seen = observed_.find(name);
  if (hint.partition && !ignores_unfit_partitions(options_)) {
    // The rule fixes the type, so that a value that does not suit it is refused at its place.
    if (std::holds_alternative<IntegerRange>(*hint.partition))
      return DataType::of(TypeName::Bigint);
    const bool timed =
        *hint.partition == PartitionHint(Granularity::Hour) ||
        (seen != observed_.end() && std::ranges::any_of(seen->second.kinds, is_timestamp));
    if (seen != observed_.end() && seen->second.kinds == std::vector{Kind::LocalTimestamp})
      return DataType::zoneless_timestamp();
    return DataType::of(timed ? TypeName::Timestamp : TypeName::Date);
  }
  if (seen == observed_.end()) return std::nullopt;
  Observed observed = seen->second;
  if (hint.hard_delete && contains(observed.kinds, Kind::Bool)) return DataType::of(TypeName::Bool);
  // One stray string must not turn a column that is compared into text, where 9 comes after 10.
  if (is_compared(name, hint) && observed.kinds.size() > 1) std::erase(observed.kinds, Kind::Text);
  return infer_type(observed, options_.compat);
}

bool TableShaper::is_compared(const std::string& name, const ColumnHint& hint) const {
  const auto& incremental = options_.incremental;
  return hint.dedup_sort || (table_.is_root() && incremental &&
                             load_.root_column(options_, incremental->cursor_path) == name);
}

bool TableShaper::has_null(const std::string& name) const {
  std::int64_t nulls = 0;
  for (const Segment& segment : context_.load.segments) {
    const Part* part = find_by(segment.parts, &Part::table, table_.suffix);
    if (part == nullptr) continue;
    nulls += part->rows;
    for (const LaneInfo& lane : part->lanes) nulls -= lane.column == name ? lane.values : 0;
  }
  return nulls > 0;
}

void TableShaper::add_column(const std::string& name) {
  if (table_.is_root() && name == load_.op) return;
  const auto* named_hint = find_by(hints_, &Named<ColumnHint>::value_type::first, name);
  const ColumnHint hint = named_hint != nullptr ? named_hint->second : ColumnHint();
  if (hint.partition) require_partition_field(name);
  if (hint.nullable == false) table_.required.emplace(name, "it is declared nullable: false");
  Column* column = table_.target.columns.find(name);
  const bool is_new = column == nullptr;
  if (is_new) {
    const auto type = new_type(name, hint);
    if (!type) return;
    column =
        &table_.target.columns.add({.name = name, .type = *type, .spelling = spellings_[name]});
    if (is_copied(name) && !hint.data_type) {
      const Column& original = load_.root().target.columns.at(name);
      column->declared = original.declared;
      column->format = original.format;
    }
  } else if (is_copied(name) && column->type == load_.root().target.columns.at(name).type) {
    column->declared = load_.root().target.columns.at(name).declared;
    column->format = load_.root().target.columns.at(name).format;
  }
  if (named_hint != nullptr) apply_hint(*column, hint, is_new);
}

void TableShaper::apply_hint(Column& column, const ColumnHint& hint, bool is_new) {
  if (hint.nullable == true && !column.nullable &&
      options_.evolution_engine == EvolutionEngine::Iceberg) {
    fail(ErrorKind::Data,
         "{}.{} is NOT NULL, and evolution_engine: iceberg relaxes no column. Use native, or leave "
         "the engine unset",
         table_.target.ref.name, column.name);
  }
  if (hint.nullable == true) column.nullable = true;
  if (!hint.description.empty()) column.description = hint.description;
  if (!hint.format.empty()) column.format = hint.format;
  if (hint.cluster) add_once(table_.target.cluster, column.name);
  if (hint.hash && !is_new && !column.type.is(TypeName::Text)) {
    fail(ErrorKind::Data,
         "{}.{} is stored as {}, but hash gives text. Drop the table, or rebuild it with "
         "{{disposition: replace, recreate: true}}",
         table_.target.ref.name, column.name, column.type.describe());
  }
  const auto declared = declared_type(hint);
  if (!declared) return;
  column.declared = true;
  const bool is_vague = !hint.precision && !hint.scale && !hint.timezone;
  if (is_new || *declared == column.type || (is_vague && column.type.is(declared->name)) ||
      can_widen(*declared, column.type))
    return;
  const bool can_alter = can_widen(column.type, *declared);
  if (can_alter && conflict_rule(options_) == TypeConflict::Widen) {
    column.type = *declared;
    return;
  }
  fail(ErrorKind::Data, "{}.{} is stored as {}, but declared as {}. Change the hint, or {}",
       table_.target.ref.name, column.name, column.type.describe(), declared->describe(),
       can_alter ? "alter the column with type_conflict: widen"
                 : "rebuild the table with {disposition: replace, recreate: true}");
}

void TableShaper::add_link_columns() {
  Table& target = table_.target;
  for (const Column& column : target.columns) {
    const bool takes_default = column.has_default && !table_.named.contains(column.name);
    if (column.nullable || takes_default || is_reserved_column(column.name, options_.layout) ||
        table_.constants.contains(column.name))
      continue;
    const bool may_relax = options_.evolution_engine == EvolutionEngine::Native &&
                           options_.schema_evolution == SchemaEvolution::Update;
    if (may_relax && !table_.required.contains(column.name) && has_null(column.name)) {
      target.columns.find(column.name)->nullable = true;
    } else {
      table_.required.emplace(column.name, "the stored column is NOT NULL");
    }
  }
  // No warehouse can add a NOT NULL column to a table that exists.
  for (const auto& [name, reason] : table_.required) {
    table_.exact.emplace(name, "NOT NULL column");
    if (!table_.stored && target.columns.has(name)) target.columns.find(name)->nullable = false;
  }
  if (load_.mode == WriteMode::Replace) target.lineage.unfilled.clear();
  if (options_.layout == Layout::AsIs) return;
  const auto add = [&](const char* name, TypeName type) {
    if (!target.columns.has(name))
      target.columns.add(
          {.name = name, .type = DataType::of(type), .nullable = table_.stored.has_value()});
  };
  if (table_.is_root()) {
    add(link::load_id, TypeName::Text);
    table_.constants.emplace(link::load_id, Literal::of_text(context_.load_id));
  } else {
    // Under strict a stored table stays as it is, and its rows are found through their parents.
    const bool may_change =
        !table_.stored ||
        (options_.schema_evolution == SchemaEvolution::Update && packed_ != nullptr);
    if (wants_root_key(options_) && may_change) add(link::root_id, TypeName::Text);
    add(link::parent_id, TypeName::Text);
    add(link::list_index, TypeName::Bigint);
  }
  add(link::id, TypeName::Text);
}

}  // namespace stowline
