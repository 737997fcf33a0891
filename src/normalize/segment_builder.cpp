#include "normalize/segment_builder.hpp"

#include <simdjson.h>

#include <algorithm>
#include <utility>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "schema/limit_errors.hpp"
#include "schema/write_mode.hpp"

namespace stowline {
namespace {

std::string rename_advice(const Field& field) {
  return fmt::format("rename: {{{}: another_name}}", printable(field.path));
}

void truncate_table(TableBuilder& table, std::uint32_t rows) {
  if (table.rows == rows) return;
  table.rows = rows;
  if (table.dlt_ids.size() > rows) table.dlt_ids.resize(rows);
  for (LaneBuilder& lane : table.lanes) lane.truncate(rows);
  for (ColumnBuilder& column : table.columns) {
    column.last_row = no_row;
    if (column.first_row >= rows) column.first_row = no_row;
  }
  while (!table.nulls.empty() && table.nulls.back().first >= rows) table.nulls.pop_back();
  if (table.name.empty()) return;
  table.parents.resize(rows);
  table.list_indexes.resize(rows);
  table.root_rows.resize(rows);
  std::erase_if(table.lists, [&](const auto& list) { return list.second >= rows; });
  table.last_list = nullptr;
}

bool contract_heeds_nulls(const TableOptions& options) {
  return options.compat == Compat::Dlt &&
         options.schema_contract.columns == ContractMode::DiscardRow;
}

}  // namespace

SegmentBuilder::SegmentBuilder(const ShapeRules& rules)
    : rules_(&rules),
      notes_names_(write_mode(rules.options()) == WriteMode::Changes),
      notes_nulls_(contract_heeds_nulls(rules.options())) {
  // A record is like a list's element: its members get one level fewer than it has.
  const int levels = std::min(rules.options().max_table_nesting.value_or(1000), 1000);
  new_field(tables_.emplace_back(), "", "", levels + 1);
  if (hides_fields(rules.options())) fields_.front().veil = &veil_.emplace(rules);
}

void SegmentBuilder::set_veiled(Field& field, const Value& value) {
  std::string scratch;
  if (field.is_hashed()) return set(field, {.text = field.veil->hash(spelling_of(value, scratch))});
  if ((value.kind != Kind::Json && !field.is_json) || !may_hold_members(value.text)) {
    if (!field.admits(value.kind == Kind::Nested)) return set_empty(field);
    const auto text = value.kind == Kind::Text ? field.veil->over_text(value.text) : std::nullopt;
    return set(field, text ? Value{.text = *text} : value);
  }
  const auto veiled = field.veil->over_json(value.text);
  if (!veiled) {
    throw BadRecord{fmt::format(
        "broken JSON: the field {} is not whole, so what is hidden in it cannot be found",
        shown(field.path))};
  }
  set(field, {.kind = Kind::Json, .text = *veiled});
}

Field& SegmentBuilder::begin_record(const Place& place) {
  places_.push_back(place);
  ++records_begun_;
  if (notes_names_) named_.emplace_back();
  ++tables_.front().rows;
  return fields_.front();
}

void SegmentBuilder::note_name(const Field& field, bool is_object) {
  if (field.table == &tables_.front())
    named_.back().append(field.column_name).append(is_object && !field.keep_whole ? ".\n" : "\n");
}

void SegmentBuilder::abandon_record(std::size_t records) {
  places_.resize(places_.size() - records);
  if (notes_names_) named_.resize(places_.size());
  const auto root_row = static_cast<std::int32_t>(places_.size());
  for (TableBuilder& table : tables_) {
    const auto kept = table.name.empty() ? root_row
                                         : std::ranges::lower_bound(table.root_rows, root_row) -
                                               table.root_rows.begin();
    truncate_table(table, static_cast<std::uint32_t>(kept));
  }
  // A column that only this record named must be opened again to count as seen.
  for (Field& field : fields_) {
    if (field.column != nullptr &&
        (field.column->first_row == no_row || field.first_record >= places_.size()))
      field.column = nullptr;
  }
}

Field& SegmentBuilder::new_field(TableBuilder& table, std::string path, std::string column_name,
                                 int levels_left) {
  // Paths that end in empty objects make no columns, so the column limit does not bound them.
  constexpr std::size_t most_fields = 250'000;
  if (fields_.size() >= most_fields)
    throw too_many_columns(table_name(rules_->root(), table.name), column_name);
  Field& field = fields_.emplace_back();
  field.table = &table;
  field.path = std::move(path);
  field.column_name = std::move(column_name);
  field.levels_left = levels_left;
  field.is_json = rules_->is_json(table.name, field.column_name);
  field.is_partition = rules_->is_partition(table.name, field.column_name);
  field.feeds_id = rules_->feeds_id(table.name, field.column_name);
  field.keep_whole = levels_left <= 0 || field.is_json;
  field.always_text = rules_->is_text(table.name, field.column_name);
  field.dates_as_text = rules_->keeps_dates_as_text(table.name, field.column_name);
  field.reads_spaced_zones =
      !field.is_json && rules_->reads_spaced_zones(table.name, field.column_name);
  return field;
}

Field& SegmentBuilder::add_member(Field& object, std::string_view token, std::string_view key) {
  std::string path =
      object.path.empty() ? std::string(key) : fmt::format("{}.{}", object.path, key);
  std::string name = rules_->column_name(object.column_name, key, path);
  Field& member =
      new_field(*object.table, std::move(path), std::move(name), object.levels_left - 1);
  member.token = token;
  if (object.veil != nullptr) member.cover_with(object.veil->member(key));
  member.is_renamed = rules_->is_renamed(member.path);
  member.identity =
      member.is_renamed ? key_identity(member.column_name) : object.identity + key_identity(key);
  object.members.emplace(member.token, &member);
  member.row_levels = object.column_name.empty() ? member.levels_left : object.row_levels;
  return member;
}

Field& SegmentBuilder::member(Field& object, const std::string& key) {
  // As JSON would encode it, since records of both kinds may share the segment.
  const std::string quoted = json_quoted(key);
  const std::string_view token = std::string_view(quoted).substr(1, quoted.size() - 2);
  const auto known = object.members.find(token);
  return known != object.members.end() ? *known->second : add_member(object, token, key);
}

LaneBuilder& SegmentBuilder::lane_of(Field& field, Kind kind) {
  LaneBuilder*& lane = (field.column != nullptr ? *field.column : open_column(field))
                           .lanes.at(static_cast<std::size_t>(kind));
  if (lane == nullptr) lane = &open_lane(field, kind);
  return *lane;
}

void SegmentBuilder::declare(Field& field, Kind kind, const std::optional<DataType>& type) {
  lane_of(field, kind).declare(type);
}

void SegmentBuilder::attach(const Field& field, ArrayPtr values, std::int64_t cut_timestamps) {
  LaneBuilder& lane = *field.column->lanes.at(static_cast<std::size_t>(Kind::Nested));
  if (!lane.attach(std::move(values), cut_timestamps)) {
    fail(ErrorKind::Data, "two fields both map to column {}. Give one another name with {}",
         field.column_name, rename_advice(field));
  }
}

void SegmentBuilder::open_element(Field& list) {
  const std::string name = join_names(list.table->name, list.column_name);
  TableBuilder*& table = tables_by_name_[name];
  if (table == nullptr) {
    if (tables_.size() >= limits::tables) throw too_many_tables(table_name(rules_->root(), name));
    table = &tables_.emplace_back();
    table->name = name;
    table->identity = list.table->identity + list.identity;
  }
  list.element = &new_field(*table, list.path, "", list.row_levels);
  if (list.veil != nullptr) list.element->veil = &list.veil->element();
}

Field& SegmentBuilder::begin_element(Field& list, std::int64_t index) {
  if (list.element == nullptr) open_element(list);
  TableBuilder& table = *list.element->table;
  const RowRef parent{list.table, list.table->rows - 1};
  if (index == 0) {
    if (table.rows > 0 && table.parents.back() == parent && table.last_list != nullptr) {
      throw BadRecord{
          fmt::format("the lists {} and {} both map to table {}. Give one another name with {}",
                      shown(table.last_list->path), shown(list.path),
                      table_name(rules_->root(), table.name), rename_advice(list))};
    }
    if (table.last_list != &list &&
        find_by(table.lists, &decltype(table.lists)::value_type::first, &list) == nullptr) {
      table.lists.emplace_back(&list, table.rows);
    }
    table.last_list = &list;
  }
  ++table.rows;
  table.parents.push_back(parent);
  table.list_indexes.push_back(index);
  table.root_rows.push_back(static_cast<std::int32_t>(tables_.front().rows - 1));
  return *list.element;
}

Field& SegmentBuilder::scalar_of(Field& element) {
  if (element.as_scalar == nullptr) {
    element.as_scalar =
        &new_field(*element.table, element.path.empty() ? "value" : element.path, "value", 0);
    element.as_scalar->identity = "value";
    if (element.veil != nullptr) element.as_scalar->cover_with(element.veil->bare("value"));
  }
  return *element.as_scalar;
}

Field& SegmentBuilder::list_of(Field& element) {
  if (element.as_list == nullptr) {
    element.as_list =
        &new_field(*element.table, element.path.empty() ? "list" : element.path + ".list", "list",
                   element.levels_left - 2);
    element.as_list->identity = "list";
    if (element.veil != nullptr) element.as_list->cover_with(element.veil->bare("list"));
    element.as_list->row_levels = element.as_list->levels_left;
  }
  return *element.as_list;
}

ColumnBuilder& SegmentBuilder::open_column(Field& field) {
  if (is_reserved_column(field.column_name, rules_->options().layout)) {
    fail(ErrorKind::Data,
         "the field {} maps to {}, a column that Stowline fills itself. Keep it under another name "
         "with {}",
         shown(field.path), field.column_name, rename_advice(field));
  }
  if (field.column_name.find('\0') != std::string::npos) {
    fail(ErrorKind::Data,
         "the field {} has a NUL in its name, which no warehouse can hold. Give it another with "
         "rename",
         shown(field.path));
  }
  TableBuilder& table = *field.table;
  ColumnBuilder*& column = table.columns_by_name[field.column_name];
  if (column == nullptr) {
    if (table.columns.size() >= limits::columns)
      throw too_many_columns(table_name(rules_->root(), table.name), field.column_name);
    column =
        &table.columns.emplace_back(ColumnBuilder{.name = field.column_name, .first_row = no_row});
  }
  column->first_row = std::min(column->first_row, std::max(table.rows, 1U) - 1);
  field.column = column;
  field.first_record = std::max<std::size_t>(places_.size(), 1) - 1;
  return *column;
}

LaneBuilder& SegmentBuilder::open_lane(const Field& field, Kind kind) {
  return field.table->lanes.emplace_back(kind, field.column_name, field.path);
}

void SegmentBuilder::require_same_value(const Field& field, const Value& value) {
  const ColumnBuilder& column = *field.column;
  if (column.last_kind == Kind::Nested &&
      column.lanes.at(static_cast<std::size_t>(Kind::Nested)) == nullptr)
    throw BadRecord{fmt::format("two fields map to column {}, and one is null", column.name)};
  const Value earlier = column.lanes.at(static_cast<std::size_t>(column.last_kind))->last();
  if (earlier.kind == value.kind && earlier.integer == value.integer &&
      std::bit_cast<std::int64_t>(earlier.real) == std::bit_cast<std::int64_t>(value.real) &&
      earlier.text == value.text)
    return;
  if (column.last_field == &field) {
    throw BadRecord{
        fmt::format("the key {} appears twice in one object, with the values {} and {}. Remove one",
                    shown(field.path), describe(earlier), describe(value))};
  }
  throw BadRecord{
      fmt::format("the fields {} and {} both map to column {}, with the values {} and {}. Give one "
                  "another name with {}",
                  shown(column.last_field->path), shown(field.path), column.name, describe(earlier),
                  describe(value), rename_advice(*column.last_field))};
}

bool SegmentBuilder::is_full() const {
  constexpr std::size_t most_cells = 4 << 20;
  constexpr std::size_t link_columns = 4;
  std::size_t cells = 0;
  for (const TableBuilder& table : tables_)
    cells += table.rows * (table.lanes.size() + link_columns);
  return cells >= most_cells;
}

bool is_json_text(std::string_view text) {
  thread_local simdjson::dom::parser parser;
  const simdjson::error_code error = parser.parse(text.data(), text.size()).error();
  return error == simdjson::SUCCESS || error == simdjson::BIGINT_ERROR;
}

}  // namespace stowline
