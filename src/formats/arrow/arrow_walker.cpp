#include "formats/arrow/arrow_walker.hpp"

#include <arrow/array.h>
#include <arrow/array/builder_base.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <fmt/ranges.h>

#include <set>

#include "base/arrow_result.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "formats/arrow/arrow_hiding.hpp"

namespace stowline {

namespace {

// A struct that is stored as such keeps its fields' names, which `rename` does not reach.
void require_storable_members(const ArrowValues& values) {
  std::set<std::string> seen;
  for (const std::string& name : values.member_names()) {
    const bool has_nul = name.find('\0') != std::string::npos;
    if (!has_nul && !name.empty() && seen.insert(ascii_lower(name)).second) continue;
    fail(ErrorKind::Data,
         "the struct {} has the field {}, whose name no warehouse can hold, as it {}. Rename it at "
         "its source, or give its column data_type: json",
         shown(values.path()), shown(name),
         has_nul        ? "has a NUL"
         : name.empty() ? "is empty"
                        : "is another field's, case aside");
  }
  for (const ArrowValues& member : values.members()) require_storable_members(member);
}

bool is_read(const ArrowValues& values, const Field& field) {
  return field.admits(values.kind() == Kind::Nested || values.kind() == Kind::Json ||
                      field.is_json);
}

}  // namespace

ArrowWalker::ArrowWalker(const arrow::RecordBatch& batch, SegmentBuilder& segment)
    : batch_(&batch),
      segment_(&segment),
      is_as_is_(segment.rules().options().layout == Layout::AsIs),
      rows_(with_entries_hidden({unwrap(batch.ToStructArray()), ""}, segment.record().veil)) {
  if (is_as_is_ && batch.num_columns() == 0)
    fail(ErrorKind::Data, "the data has no columns, so layout: as-is can make no table of it");
  if (!is_as_is_ || segment.record().veil == nullptr) return;
  rows_.change_members([&](ArrowValues values, const std::string& name) {
    const Field& field = segment.member(segment.record(), name);
    const bool is_typed =
        values.kind() == Kind::Nested && is_read(values, field) && !field.keep_whole;
    return is_typed ? without_hidden_parts(std::move(values), field.veil) : values;
  });
}

bool ArrowWalker::add_columns(const Place& first) {
  const std::vector<ArrowValues>& columns = rows_.members();
  std::vector<Field*> fields;
  std::set<std::string_view> names;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Field& field =
        *fields.emplace_back(&segment_->member(segment_->record(), rows_.member_names()[i]));
    if (!is_read(columns[i], field)) continue;
    const Kind kind = columns[i].kind();
    const bool is_read_as_text =
        kind == Kind::Text && (field.is_json || field.is_partition ||
                               (field.veil != nullptr && may_hold_json(columns[i])));
    if (kind == Kind::Nested || kind == Kind::Json || is_read_as_text || field.is_hashed() ||
        !names.insert(field.column_name).second)
      return false;
  }
  if (batch_->num_rows() == 0 || segment_->notes_names()) return false;
  const auto first_row = static_cast<std::uint32_t>(segment_->places().size());
  // A column counts from the record at which it is opened.
  segment_->begin_record(first);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (!is_read(columns[i], *fields[i])) continue;
    Binding binding;
    bind(columns[i], binding, *fields[i]);
    segment_->set_empty(*fields[i]);
  }
  for (std::int64_t row = 1; row < batch_->num_rows(); ++row)
    segment_->begin_record({.source = first.source, .element = first.element + row});
  try {
    for (std::size_t i = 0; i < columns.size(); ++i) read_column(columns[i], *fields[i], first_row);
  } catch (const BadRecord&) {
    segment_->abandon_record(static_cast<std::size_t>(batch_->num_rows()));
    return false;
  }
  return true;
}

void ArrowWalker::read_column(const ArrowValues& values, Field& field, std::uint32_t first_row) {
  if (!is_read(values, field)) return;
  if (const arrow::Array* plain = values.as_lane_values())
    return segment_->lane_of(field, values.kind()).add_array(first_row, *plain);
  const auto rows = static_cast<std::uint32_t>(batch_->num_rows());
  for (std::uint32_t row = 0; row < rows; ++row) {
    const auto slot = values.slot(row);
    if (!slot) continue;
    const Value value = values.scalar(*slot, scratch_);
    segment_->lane_of(field, value.kind).add(first_row + row, value);
  }
}

void ArrowWalker::add_record(std::int64_t row, const Place& place) {
  const std::int64_t non_finite_before = non_finite_;
  try {
    read_struct(rows_, row, record_, segment_->begin_record(place));
  } catch (const BadRecord&) {
    segment_->abandon_record();
    non_finite_ = non_finite_before;
    throw;
  }
}

void ArrowWalker::bind(const ArrowValues& values, Binding& binding, Field& field) {
  binding.field = &field;
  if (!is_read(values, field)) return;
  if (field.is_hashed()) {
    segment_->declare(field, Kind::Text, DataType());
  } else if (values.kind() != Kind::Nested) {
    if (values.type() || values.kind() == Kind::Decimal)
      segment_->declare(field, values.kind(), values.type());
  } else if (is_as_is_ && values.type() && !field.keep_whole) {
    require_storable_members(values);
    segment_->declare(field, Kind::Nested, values.type());
  }
}

void ArrowWalker::read_struct(const ArrowValues& values, std::int64_t slot, Binding& binding,
                              Field& object) {
  const std::vector<ArrowValues>& members = values.members();
  binding.members.resize(members.size());
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (binding.members[i].field == nullptr)
      bind(members[i], binding.members[i], segment_->member(object, values.member_names()[i]));
    if (!is_read(members[i], *binding.members[i].field)) continue;
    if (segment_->notes_names())
      segment_->name(*binding.members[i].field,
                     !is_as_is_ && members[i].is_struct() && members[i].slot(slot));
    read_value(members[i], slot, binding.members[i]);
  }
}

void ArrowWalker::read_list(const ArrowValues& values, std::int64_t slot, Binding& binding) {
  const ArrowValues& items = values.members().front();
  if (!is_read(items, *binding.field)) return;
  binding.members.resize(1);
  Binding& item = binding.members.front();
  std::int64_t index = 0;
  values.for_each_item(slot, [&](std::int64_t row) {
    Field& element = segment_->begin_element(*binding.field, index++);
    if (items.is_struct()) {
      if (const auto found = items.slot(row)) read_struct(items, *found, item, element);
      return;
    }
    if (item.field == nullptr)
      bind(items, item,
           items.is_list() ? segment_->list_of(element) : segment_->scalar_of(element));
    if (is_read(items, *item.field)) read_value(items, row, item);
  });
}

void ArrowWalker::read_value(const ArrowValues& values, std::int64_t row, Binding& binding) {
  Field& field = *binding.field;
  const auto slot = values.slot(row);
  if (!slot) return segment_->set_empty(field);
  if (values.kind() != Kind::Nested) {
    const Value value = values.scalar(*slot, scratch_);
    if (value.kind == Kind::Json && !is_json_text(value.text)) {
      throw BadRecord{
          fmt::format("broken JSON: the field {} has {}", shown(field.path), excerpt(value.text))};
    }
    if (value.kind == Kind::Text && field.is_partition && !is_as_is_)
      return segment_->set_string(field, value.text);
    return segment_->set_cell(field, value);
  }
  if (!field.keep_whole && !is_as_is_) {
    return values.is_list() ? read_list(values, *slot, binding)
                            : read_struct(values, *slot, binding, field);
  }
  scratch_.clear();
  const bool is_json = field.keep_whole || !values.type();
  const std::int64_t non_finite = values.append_json(*slot, scratch_);
  non_finite_ += is_json ? non_finite : 0;
  segment_->set_cell(field, {.kind = is_json ? Kind::Json : Kind::Nested, .text = scratch_});
}

void ArrowWalker::keep_schema(const std::vector<std::int64_t>& kept) {
  for (int i = 0; i < batch_->num_columns(); ++i) {
    const ArrowValues& values = rows_.members()[i];
    Field& field = segment_->member(segment_->record(), rows_.member_names()[i]);
    Binding binding;
    bind(values, binding, field);
    if (!is_read(values, field) || field.is_hashed()) continue;
    if (!values.type() && values.kind() == Kind::Text)
      segment_->declare(field, Kind::Text, DataType::of_nulls());
    if (values.kind() != Kind::Nested || !values.type() || field.keep_whole) continue;
    // Arrow has many layouts for one type, and its own casts between them are not all exact.
    const auto builder = unwrap(arrow::MakeBuilder(arrow_type(*values.type())));
    std::int64_t cut = 0;
    for (const std::int64_t row : kept) cut += values.append_plain(row, *builder);
    SegmentBuilder::attach(field, unwrap(builder->Finish()), cut);
  }
}

std::vector<std::string> ArrowWalker::durations() const {
  std::vector<std::string> paths;
  for (std::vector open = {&rows_}; !open.empty();) {
    const ArrowValues* values = open.back();
    open.pop_back();
    if (values->is_duration()) paths.push_back(values->path());
    for (const ArrowValues& member : values->members()) open.push_back(&member);
  }
  return paths;
}

std::string ArrowWalker::row_as_text(std::int64_t row) const {
  std::vector<std::string> fields;
  for (std::size_t i = 0; i < rows_.members().size(); ++i) {
    const auto slot = rows_.members()[i].slot(row);
    std::string json = slot ? "" : "null";
    try {
      if (slot) rows_.members()[i].append_json(*slot, json);
    } catch (const BadRecord&) {
      json = json_quoted(unwrap(batch_->column(static_cast<int>(i))->GetScalar(row))->ToString());
    }
    fields.push_back(json_quoted(rows_.member_names()[i]) + ':' + json);
  }
  return fmt::format("{{{}}}", fmt::join(fields, ","));
}

}  // namespace stowline
