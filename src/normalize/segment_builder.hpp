#pragma once

// Flattens records of any format into rows: objects become columns, and lists become nested tables.
// The rows of some consecutive records are a segment. A builder serves one thread, and owns all the
// fields, tables and lanes that point to one another here.

#include <array>
#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "normalize/bad_record.hpp"
#include "normalize/chunk.hpp"
#include "normalize/lane_builder.hpp"
#include "normalize/shape_rules.hpp"
#include "normalize/veil.hpp"
#include "schema/written_moments.hpp"

namespace stowline {

struct Field;
struct TableBuilder;

inline constexpr std::uint32_t no_row = std::numeric_limits<std::uint32_t>::max();

struct ColumnBuilder {
  std::string name;
  std::array<LaneBuilder*, kind_count> lanes{};
  /// The newest value, so that a second one for the same row is noticed.
  std::uint32_t last_row = no_row;
  Kind last_kind = Kind::Text;
  const Field* last_field = nullptr;
  std::uint32_t first_row = 0;
};

struct RowRef {
  const TableBuilder* table = nullptr;
  std::uint32_t row = 0;
  bool operator==(const RowRef&) const = default;
};

struct TableBuilder {
  std::string name;  ///< Below the root's name; empty for the root.
  /// As `Field::identity`, for the keys that lead to it.
  std::string identity;
  std::uint32_t rows = 0;
  std::deque<ColumnBuilder> columns;
  std::unordered_map<std::string, ColumnBuilder*> columns_by_name;
  std::deque<LaneBuilder> lanes;
  /// The ids that dlt would give, where the reader knows them: up to the last row that has one,
  /// and empty for a row that has none.
  std::vector<std::string> dlt_ids;
  /// The rows and columns for `part_field::nulls`, in order of rows.
  std::vector<std::pair<std::uint32_t, const ColumnBuilder*>> nulls;

  // For nested tables, one entry a row.
  std::vector<RowRef> parents;
  std::vector<std::int64_t> list_indexes;
  std::vector<std::int32_t> root_rows;
  /// Each list that fed this table, with the first row that it added.
  std::vector<std::pair<const Field*, std::uint32_t>> lists;
  const Field* last_list = nullptr;
};

/// A path in the source, with where its values go. Fields form a tree that grows as paths are
/// seen, so that names are worked out once a segment, not once a value.
struct Field {
  std::string token;  ///< The key as its source encodes it.
  std::string path;
  std::string column_name;
  TableBuilder* table = nullptr;
  /// How many more levels `max_table_nesting` lets this field's objects and lists unfold.
  int levels_left = 0;
  /// The same for a field directly in this one's row. A nested table costs one level from there,
  /// whatever objects surround its list.
  int row_levels = 0;
  bool is_json = false;
  bool is_partition = false;
  bool keep_whole = false;
  bool always_text = false;
  bool dates_as_text = false;
  bool reads_spaced_zones = false;
  bool is_renamed = false;
  bool feeds_id = false;  ///< As `ShapeRules::feeds_id`.
  /// Null unless the options hide something at or below this field.
  Veil* veil = nullptr;
  /// The `key_identity` of each key that is a part of `column_name`.
  std::string identity;

  /// The last record that had this key, counted among all that the segment has begun.
  std::uint32_t named_by = 0;
  ColumnBuilder* column = nullptr;
  /// The record at which it got its column.
  std::size_t first_record = 0;
  /// For a list: the field that stands for each element, in the nested table.
  Field* element = nullptr;
  /// For an element: where it goes when it is a scalar, or a list, rather than an object.
  Field* as_scalar = nullptr;
  Field* as_list = nullptr;

  std::unordered_map<std::string_view, Field*> members;
  /// Keys mostly come in the same order as last time, which spares the look-up.
  Field* likely_first = nullptr;
  Field* likely_next = nullptr;

  /// A reader must pass over a value for which this is false.
  [[nodiscard]] bool admits(bool has_members) const {
    return veil == nullptr || veil->admits(has_members);
  }
  [[nodiscard]] bool is_hashed() const { return veil != nullptr && veil->is_hashed(); }
  void cover_with(Veil* own) {
    veil = own;
    keep_whole = keep_whole || is_hashed();
  }
};

/// Whether the text is one whole JSON value.
bool is_json_text(std::string_view text);

/// Turns the values of consecutive records into columns. A reader walks each record and calls in.
/// Methods throw `BadRecord` for one record's fault, and `Error` for a load past a limit.
class SegmentBuilder {
 public:
  explicit SegmentBuilder(const ShapeRules& rules);

  /// Starts a root row, and returns the field that stands for the record.
  Field& begin_record(const Place& place);
  [[nodiscard]] Field& record() { return fields_.front(); }
  /// Forgets all that the current record has added, or that many of the last records.
  void abandon_record(std::size_t records = 1);

  /// Adds a member that `object.members` does not have. `key` is `token`, decoded.
  Field& add_member(Field& object, std::string_view token, std::string_view key);
  /// The member for a key that is not encoded, which is added if need be.
  Field& member(Field& object, const std::string& key);
  /// Starts a nested row for the element of `list` at `index`, and returns the element's field.
  Field& begin_element(Field& list, std::int64_t index);
  Field& scalar_of(Field& element);
  Field& list_of(Field& element);

  void set(Field& field, const Value& value) {
    ColumnBuilder& column = field.column != nullptr ? *field.column : open_column(field);
    const std::uint32_t row = field.table->rows - 1;
    if (column.last_row == row) return require_same_value(field, value);
    column.last_row = row;
    column.last_kind = value.kind;
    column.last_field = &field;
    LaneBuilder*& lane = column.lanes[static_cast<std::size_t>(value.kind)];
    if (lane == nullptr) lane = &open_lane(field, value.kind);
    lane->add(row, value);
  }

  void set_string(Field& field, std::string_view text) {
    if (field.veil != nullptr) [[unlikely]] {
      if (const auto veiled = field.veil->over_text(text)) return set(field, {.text = *veiled});
    }
    const Value value = field.always_text ? Value{.text = text} : classify_string(text);
    if (value.kind == Kind::Text && field.reads_spaced_zones && may_have_spaced_zone(text))
        [[unlikely]]
      return set(field, classify_spaced_zone(text));
    set(field, value.kind == Kind::DateText && field.dates_as_text ? Value{.text = text} : value);
  }

  /// For sources that can hold JSON only as text: in a json column, such text is read as JSON.
  /// Hidden values, and whole ones with something hidden inside, must come this way too.
  void set_cell(Field& field, Value value) {
    if (field.is_json && value.kind == Kind::Text &&
        (value.text.starts_with('{') || value.text.starts_with('[')) && is_json_text(value.text))
      value.kind = Kind::Json;
    field.veil == nullptr ? set(field, value) : set_veiled(field, value);
  }

  /// Notes that the record has this key, whatever its value.
  void name(Field& field, bool is_object = false) {
    field.named_by = records_begun_;
    if (notes_names_) [[unlikely]]
      note_name(field, is_object);
  }

  /// Whether the current record has this key.
  [[nodiscard]] bool has_named(const Field& field) const {
    return field.named_by == records_begun_;
  }

  /// For a source in which every row has every field, so that a null tells nothing of its row.
  void set_empty(Field& field) {
    if (field.column == nullptr) open_column(field);
  }

  void set_null(Field& field) {
    set_empty(field);
    if (notes_nulls_) [[unlikely]]
      field.table->nulls.emplace_back(field.table->rows - 1, field.column);
  }

  /// For a reader that fills a column at a time, and knows that no two fields share one.
  LaneBuilder& lane_of(Field& field, Kind kind);
  /// Says that the field's values of this kind, if any, are of a type, or of none that holds them
  /// all.
  void declare(Field& field, Kind kind, const std::optional<DataType>& type);
  /// Gives the field's nested values as an array, with a slot for each row of its table.
  static void attach(const Field& field, ArrayPtr values, std::int64_t cut_timestamps);

  /// Whether the rows so far would take too much memory as dense columns.
  [[nodiscard]] bool is_full() const;

  [[nodiscard]] const ShapeRules& rules() const { return *rules_; }
  [[nodiscard]] const std::vector<Place>& places() const { return places_; }
  [[nodiscard]] bool notes_names() const { return notes_names_; }
  /// For each record, as `part_field::named`.
  [[nodiscard]] const std::vector<std::string>& named() const { return named_; }
  [[nodiscard]] const std::deque<Field>& fields() const { return fields_; }
  /// The root's first.
  [[nodiscard]] std::deque<TableBuilder>& tables() { return tables_; }

 private:
  Field& new_field(TableBuilder& table, std::string path, std::string column_name, int levels_left);
  void note_name(const Field& field, bool is_object);
  void set_veiled(Field& field, const Value& value);
  void open_element(Field& list);
  ColumnBuilder& open_column(Field& field);
  static LaneBuilder& open_lane(const Field& field, Kind kind);
  static void require_same_value(const Field& field, const Value& value);

  const ShapeRules* rules_;
  std::optional<Veil> veil_;
  std::deque<Field> fields_;
  std::deque<TableBuilder> tables_;
  std::map<std::string, TableBuilder*> tables_by_name_;
  std::vector<Place> places_;
  std::uint32_t records_begun_ = 0;
  bool notes_names_;
  bool notes_nulls_;
  std::vector<std::string> named_;
};

}  // namespace stowline
