#include "dlt/job_schema.hpp"

#include <initializer_list>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "config/option_fields.hpp"
#include "schema/names.hpp"

namespace stowline {
namespace {

void require_known_hints(const JobHints& hints, std::initializer_list<std::string_view> known,
                         const std::string& place) {
  for (const auto& [name, value] : hints.items()) {
    if (!contains(known, name) && !value.is_null() && !name.starts_with("x-annotation"))
      fail(ErrorKind::Data, "{} has {}, which only dlt knows", place, shown(name));
  }
}

// Python's expressions and ECMAScript's agree in all but a few things.
std::regex simple_regex(const std::string& pattern) {
  if (!pattern.starts_with("re:")) {
    static const std::regex special(R"([\\^$.|?*+()\[\]{}])");
    return std::regex('^' + std::regex_replace(pattern, special, R"(\$&)") + '$');
  }
  static const std::regex pythons_own(R"(\\[^\WbBdDsSwW]|\(\?[^:=!]|\{,|\[\^?\]|\[\[|[*+?}]\+)");
  try {
    if (!std::regex_search(pattern, pythons_own)) return std::regex(pattern.substr(3));
  } catch (const std::regex_error&) {
    fail(ErrorKind::Data, "only dlt can compile the pattern {}", shown(pattern));
  }
  fail(ErrorKind::Data, "only dlt can match the pattern {}", shown(pattern));
}

void check_column_hints(const JobTable& table, const JobColumn& column) {
  const std::string place = fmt::format("the column {}.{}", table.name, column.name);
  require_known_hints(column.hints,
                      {"name",
                       "data_type",
                       "nullable",
                       "precision",
                       "scale",
                       "timezone",
                       "description",
                       "unique",
                       "sort",
                       "variant",
                       "incremental",
                       "partition",
                       "cluster",
                       "primary_key",
                       "merge_key",
                       "row_key",
                       "parent_key",
                       "root_key",
                       "hard_delete",
                       "dedup_sort",
                       "x-normalizer",
                       "x-nested-type",
                       "x-row-version",
                       "x-valid-from",
                       "x-valid-to",
                       "x-active-record-timestamp",
                       "x-bigquery-partition",
                       "x-bigquery-cluster",
                       "x-bigquery-round-half-even",
                       "x-bigquery-round-half-away-from-zero"},
                      place);
  for (const auto& [hint, link] : {std::pair{"row_key", link::id},
                                   {"parent_key", link::parent_id},
                                   {"root_key", link::root_id}}) {
    if (has_hint(column.hints, hint) && column.name != link)
      fail(ErrorKind::Data, "{} is a {}, in place of {}", place, hint, link);
  }
  if (normalize_name(column.name, Compat::Dlt) != column.name)
    fail(ErrorKind::Data, "{} is not named in snake case", place);
}

PyType known_py_type(const JobHints& hint) {
  const auto name = hint.get<std::string>();
  if (const auto type = py_type_named(name)) return *type;
  fail(ErrorKind::Data, "the type {} is unknown", shown(name));
}

ContractMode contract_mode_named(const JobHints& name) {
  constexpr auto names = choices(ContractMode{});
  if (name.is_null()) return ContractMode::Evolve;
  const auto* found = std::ranges::find(names, name.get<std::string>());
  if (found == names.end()) fail(ErrorKind::Data, "the contract {} is unknown", name.dump());
  return static_cast<ContractMode>(found - names.begin());
}

}  // namespace

const CoercionTarget* JobTable::target_of(const std::string& column) const {
  const auto found = columns.find(column);
  return found == columns.end() || !found->second.target ? nullptr : &*found->second.target;
}

bool JobTable::is_new() const {
  return std::ranges::none_of(columns,
                              [](const auto& column) { return column.second.target.has_value(); });
}

bool JobTable::has_seen_data() const {
  return has_hint(hint_in(hints, "x-normalizer"), "seen-data");
}

std::vector<std::string> JobTable::columns_with(const std::string& hint) const {
  std::vector<std::string> names;
  for (const std::string& column : order) {
    if (has_hint(columns.at(column).hints, hint)) names.push_back(column);
  }
  return names;
}

JobSchema::JobSchema(const std::string& json, DltExtract extract)
    : document_(JobHints::parse(json)), extract_(std::move(extract)) {
  const JobHints& normalizers = document_.at("normalizers");
  require_known_hints(normalizers,
                      {"names", "json", "detections", "allow_identifier_change_on_table_with_data",
                       "use_break_path_on_normalize"},
                      "the schema's normalizers");
  const std::string naming = normalizers.at("names");
  if ((naming != "snake_case" && naming != "dlt.common.normalizers.naming.snake_case") ||
      hint_in(normalizers, "use_break_path_on_normalize") == false)
    fail(ErrorKind::Data, "the naming convention {} is not dlt's usual snake case", shown(naming));
  const std::string module = normalizers.at("json").at("module");
  if (module != "dlt.common.normalizers.json.relational")
    fail(ErrorKind::Data, "the schema has its own normalizer, {}", shown(module));
  require_known_hints(hint_in(normalizers.at("json"), "config"),
                      {"max_nesting", "propagation", "root_key_propagation"},
                      "the schema's normalizer");
  read_settings();
}

void JobSchema::read_settings() {
  const JobHints& settings = hint_in(document_, "settings");
  require_known_hints(settings,
                      {"schema_contract", "detections", "default_hints", "preferred_types"},
                      "the schema's settings");
  for (const JobHints& name : hint_in(
           has_hint(settings, "detections") ? settings : document_.at("normalizers"), "detections"))
    require_known_detection(detections_.emplace_back(name.get<std::string>()));
  for (const auto& [pattern, type] : hint_in(settings, "preferred_types").items())
    preferred_types_.emplace_back(simple_regex(pattern), known_py_type(type));
  require_known_hints(hint_in(settings, "default_hints"),
                      {"not_null", "partition", "cluster", "primary_key", "merge_key", "sort",
                       "unique", "row_key", "parent_key", "root_key", "hard_delete"},
                      "the schema's default_hints");
  for (const auto& [hint, patterns] : hint_in(settings, "default_hints").items()) {
    for (const JobHints& pattern : patterns) default_hints_[hint].push_back(simple_regex(pattern));
  }
}

void JobSchema::open_table(const std::string& name) {
  const JobHints& hints = document_.at("tables").at(name);
  require_known_hints(hints,
                      {"name",
                       "description",
                       "columns",
                       "parent",
                       "resource",
                       "references",
                       "variant_name",
                       "write_disposition",
                       "schema_contract",
                       "file_format",
                       "x-normalizer",
                       "x-merge-strategy",
                       "x-boundary-timestamp",
                       "x-merge-destination-scope",
                       "x-merge-source-filter",
                       "x-merge-skip-unchanged-rows",
                       "x-stage-data-deduplicated",
                       "x-bigquery-partition",
                       "x-bigquery-cluster-columns",
                       "x-bigquery-table-description",
                       "x-bigquery-table-expiration",
                       "x-bigquery-partition-expiration-days"},
                      "the table " + name);
  require_known_hints(hint_in(hints, "x-normalizer"),
                      {"seen-data", "max_nesting", "evolve-columns-once"}, "the table " + name);
  JobTable& table = tables_[name] = {.name = name, .hints = hints};
  table.hints.erase("columns");
  if (has_hint(hints, "parent")) table.parent = hints.at("parent");
  for (const auto& [column_name, column_hints] : hint_in(hints, "columns").items()) {
    JobColumn& column = table.columns[column_name] = {.name = column_name, .hints = column_hints};
    table.order.push_back(column_name);
    check_column_hints(table, column);
    if (has_hint(column_hints, "data_type")) column.target = target_for(column);
  }
  for (const auto& [child, child_hints] : document_.at("tables").items()) {
    if (hint_in(child_hints, "parent") != name) continue;
    if (!child.starts_with(name + "__"))
      fail(ErrorKind::Data, "the table {} is not named after its parent", shown(child));
    open_table(child);
  }
}

JobTable& JobSchema::open_root(const std::string& name) {
  const JobHints& hints = hint_in(document_.at("tables"), name);
  if (hints.is_null() || has_hint(hints, "parent") || normalize_name(name, Compat::Dlt) != name)
    fail(ErrorKind::Data, "{} is no root table of the schema", shown(name));
  open_table(name);
  return tables_.at(name);
}

JobTable& JobSchema::nested_table(const std::string& name, const std::string& parent) {
  require_short(name);
  const auto root_of = [&](std::string table) {
    while (!tables_.at(table).parent.empty()) table = tables_.at(table).parent;
    return table;
  };
  if (tables_.contains(name) ? root_of(name) != root_of(parent)
                             : document_.at("tables").contains(name))
    fail(ErrorKind::Data, "a list goes to {}, which the schema does not nest in {}", name, parent);
  return tables_.try_emplace(name, JobTable{.name = name, .parent = parent}).first->second;
}

std::vector<const JobTable*> JobSchema::family(const std::string& root) const {
  std::vector<const JobTable*> tables = {&tables_.at(root)};
  for (const auto& [name, table] : tables_) {
    if (find_by(tables, &JobTable::name, table.parent) != nullptr) tables.push_back(&table);
  }
  return tables;
}

CoercionTarget JobSchema::target_for(const JobColumn& column) const {
  const PyType type = known_py_type(column.hints.at("data_type"));
  const auto precision = hint_as<int>(column.hints, "precision");
  CoercionTarget target{.type = type, .stored = hinted_type(type, column.hints)};
  if (extract_.zoned_timestamps) target.stored.zoneless = false;
  bool is_held = true;
  if (target.stored.is(TypeName::Decimal)) {
    is_held = target.stored.precision <= max_decimal_digits && target.stored.scale >= 0 &&
              target.stored.scale <= target.stored.precision;
  } else if (type == PyType::Bigint) {
    is_held = precision.value_or(64) <= 64;
  } else if (type == PyType::Timestamp || type == PyType::Time) {
    const int digits = std::max(precision.value_or(6), 0);
    for (int digit = digits; digit < 6; ++digit) target.tick *= 10;
    is_held = !target.stored.zoneless || digits <= 9;
  }
  if (!is_held) {
    fail(ErrorKind::Data, "the column {} is a {} of a precision that only dlt stores", column.name,
         name_of(type));
  }
  return target;
}

JobColumn JobSchema::completed(const JobTable& table, const std::string& name, PyType type) const {
  require_short(name);
  JobColumn column{.name = name, .hints = {{"nullable", !has_default_hint("not_null", name)}}};
  for (const auto& [hint, patterns] : default_hints_) {
    if (hint != "not_null" && has_default_hint(hint, name)) column.hints[hint] = true;
  }
  if (const auto known = table.columns.find(name); known != table.columns.end())
    column.hints.update(known->second.hints);
  column.hints["data_type"] = name_of(type);
  check_column_hints(table, column);
  column.target = target_for(column);
  return column;
}

void JobSchema::add_column(JobTable& table, const GainedColumn& column) const {
  table.columns[column.name] = completed(table, column.name, column.type);
  add_once(table.order, column.name);
  table.gained.push_back(column);
}

void JobSchema::require_short(const std::string& name) const {
  if (extract_.longest_name > 0 && name.size() > extract_.longest_name)
    fail(ErrorKind::Data, "dlt would shorten the name {}", shown(name));
}

std::optional<PyType> JobSchema::preferred_type(const std::string& column) const {
  for (const auto& [pattern, type] : preferred_types_) {
    if (std::regex_search(column, pattern)) return type;
  }
  return std::nullopt;
}

bool JobSchema::has_default_hint(const std::string& hint, const std::string& column) const {
  return std::ranges::any_of(at_or_empty(default_hints_, hint), [&](const std::regex& pattern) {
    return std::regex_search(column, pattern);
  });
}

SchemaContract JobSchema::contract_of(const JobTable& table) const {
  if (table.name.starts_with("_dlt")) return {};
  const bool has_own = has_hint(table.hints, "schema_contract");
  if (!has_own && !table.parent.empty()) return contract_of(tables_.at(table.parent));
  const JobHints& given =
      hint_in(has_own ? table.hints : hint_in(document_, "settings"), "schema_contract");
  const auto mode = [&](const char* entity) {
    return contract_mode_named(given.is_string() ? given : hint_in(given, entity));
  };
  return {.tables = mode("tables"), .columns = mode("columns"), .data_type = mode("data_type")};
}

std::map<std::string, std::string> JobSchema::propagation(const std::string& root) const {
  const JobHints& setting = normalizer_setting("propagation");
  const JobHints& by_table = hint_in(setting, "tables");
  for (const auto& [name, mapping] : by_table.items()) {
    if (name.starts_with(root + "__") && !mapping.empty())
      fail(ErrorKind::Data, "the nested table {} propagates columns of its own", shown(name));
  }
  std::map<std::string, std::string> renamed;
  for (const JobHints* mapping : {&hint_in(setting, "root"), &hint_in(by_table, root)}) {
    for (const auto& [from, to] : mapping->items()) renamed[from] = to;
  }
  std::map<std::string, std::string> sources;
  for (const auto& [from, to] : renamed) {
    if (!sources.emplace(to, from).second)
      fail(ErrorKind::Data, "two columns are propagated as {}", shown(to));
  }
  return sources;
}

const JobHints& JobSchema::normalizer_setting(const std::string& name) const {
  return hint_in(hint_in(document_.at("normalizers").at("json"), "config"), name);
}

}  // namespace stowline
