#include "formats/arrow/arrow_values.hpp"

#include <arrow/array.h>
#include <arrow/array/builder_nested.h>
#include <arrow/extension_type.h>
#include <arrow/util/decimal.h>
#include <arrow/util/float16.h>

#include <cmath>
#include <span>

#include "base/arrow_result.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "normalize/bad_record.hpp"
#include "schema/arrow_cells.hpp"
#include "schema/calendar.hpp"
#include "schema/numbers.hpp"

namespace stowline {
namespace {

using Id = arrow::Type;

template <class List>
std::pair<std::int64_t, std::int64_t> item_range(const arrow::Array& array, std::int64_t slot) {
  const auto& list = static_cast<const List&>(array);
  return {list.value_offset(slot), list.value_offset(slot) + list.value_length(slot)};
}

std::int64_t ticks_of(arrow::TimeUnit::type unit) {
  constexpr std::array<std::int64_t, 4> ticks = {1, 1'000, 1'000'000, 1'000'000'000};
  return ticks.at(unit);
}

std::string uuid_text(std::string_view bytes) {
  std::string text = to_hex(bytes);
  for (const std::size_t at : {8, 13, 18, 23}) text.insert(at, "-");
  return text;
}

}  // namespace

ArrowValues::ArrowValues(std::shared_ptr<arrow::Array> array, std::string path)
    : array_(std::move(array)), path_(std::move(path)) {
  std::string extension;
  while (array_->type_id() == Id::EXTENSION || (array_->type_id() == Id::DICTIONARY && !indexed_)) {
    if (array_->type_id() == Id::DICTIONARY) {
      indexed_ = std::static_pointer_cast<arrow::DictionaryArray>(array_);
      array_ = indexed_->dictionary();
    } else {
      extension = static_cast<const arrow::ExtensionType&>(*array_->type()).extension_name();
      array_ = std::shared_ptr(static_cast<const arrow::ExtensionArray&>(*array_).storage());
    }
  }
  id_ = array_->type_id();
  is_list_ = arrow::is_list_like(id_) || arrow::is_list_view(id_);
  is_list_ || id_ == Id::STRUCT ? describe_nested() : describe_scalar(extension);
}

void ArrowValues::describe_nested() {
  kind_ = Kind::Nested;
  if (is_list_) {
    auto child = arrow::MakeArray(array_->data()->child_data.front());
    // A slice of lists has the items of the whole batch that it was cut from.
    if (array_->length() > 0 && !arrow::is_list_view(id_)) {
      first_item_ = items(0).first;
      child = child->Slice(first_item_, items(array_->length() - 1).second - first_item_);
    }
    members_.emplace_back(std::move(child), path_);
  } else {
    const auto& structure = static_cast<const arrow::StructArray&>(*array_);
    for (int i = 0; i < structure.num_fields(); ++i) {
      names_.push_back(structure.type()->field(i)->name());
      members_.emplace_back(structure.field(i),
                            path_.empty() ? names_.back() : path_ + '.' + names_.back());
      if (!is_utf8(names_.back())) {
        fail(ErrorKind::Data, "the field name {} is not UTF-8; rename it at its source",
             shown(members_.back().path()));
      }
    }
  }
  find_nested_type();
}

void ArrowValues::change_members(
    const std::function<std::optional<ArrowValues>(ArrowValues, const std::string& name)>& change) {
  std::vector<ArrowValues> members = std::exchange(members_, {});
  const std::vector<std::string> names = std::exchange(names_, {});
  for (std::size_t i = 0; i < members.size(); ++i) {
    auto changed = change(std::move(members[i]), is_list_ ? "" : names[i]);
    if (!changed) continue;
    members_.push_back(std::move(*changed));
    if (!is_list_) names_.push_back(names[i]);
  }
  find_nested_type();
}

std::int64_t ArrowValues::rows() const {
  return indexed_ ? indexed_->length() : array_->length();
}

void ArrowValues::find_nested_type() {
  type_.reset();
  std::vector<DataType> types;
  types.reserve(members_.size());
  for (const ArrowValues& member : members_) types.push_back(member.member_type());
  if (!types.empty())
    type_ = is_list_ ? DataType::list_of(types.front()) : DataType::struct_of(names_, types);
}

// Inside a list or a struct, JSON and numbers with too many digits are text.
DataType ArrowValues::member_type() const {
  if (id_ == Id::NA) return DataType::of_nulls();
  return kind_ == Kind::Json ? DataType() : type_.value_or(DataType());
}

void ArrowValues::describe_scalar(std::string_view extension) {
  const arrow::DataType& type = *array_->type();
  const auto is = [&](Kind kind, int bits = 0) {
    kind_ = kind;
    type_ = natural_type(kind);
    type_->precision = bits < 64 ? bits : 0;
  };
  if (id_ == Id::NA) return;
  if (id_ == Id::BOOL || extension == "arrow.bool8") return is(Kind::Bool);
  if (id_ == Id::UINT64 || arrow::is_decimal(id_)) {
    const auto* decimal = dynamic_cast<const arrow::DecimalType*>(&type);
    const int scale = decimal == nullptr ? 0 : std::max(decimal->scale(), 0);
    const int digits = decimal == nullptr
                           ? 20
                           : std::max(decimal->precision() - std::min(decimal->scale(), 0), scale);
    kind_ = Kind::Decimal;
    if (digits <= max_decimal_digits) type_ = DataType::decimal(digits, scale);
  } else if (arrow::is_integer(id_)) {
    is(Kind::Integer, type.bit_width() * (arrow::is_unsigned_integer(id_) ? 2 : 1));
  } else if (arrow::is_floating(id_)) {
    is(Kind::Float, std::max(type.bit_width(), 32));
  } else if (id_ == Id::STRING || id_ == Id::LARGE_STRING || id_ == Id::STRING_VIEW) {
    is(extension == "arrow.json" ? Kind::Json : Kind::Text);
  } else if (id_ == Id::BINARY || id_ == Id::LARGE_BINARY || id_ == Id::BINARY_VIEW ||
             id_ == Id::FIXED_SIZE_BINARY) {
    is_uuid_ = extension == "arrow.uuid";
    is(is_uuid_ ? Kind::Text : Kind::Binary);
  } else if (id_ == Id::DATE32 || id_ == Id::DATE64) {
    is(Kind::Date);
  } else if (const auto* time = dynamic_cast<const arrow::TimeType*>(&type)) {
    ticks_per_second_ = ticks_of(time->unit());
    is(Kind::Time);
  } else if (const auto* timestamp = dynamic_cast<const arrow::TimestampType*>(&type)) {
    ticks_per_second_ = ticks_of(timestamp->unit());
    is(timestamp->timezone().empty() ? Kind::LocalTimestamp : Kind::Timestamp);
  } else if (const auto* duration = dynamic_cast<const arrow::DurationType*>(&type)) {
    ticks_per_second_ = ticks_of(duration->unit());
    is(Kind::Integer);
  } else {
    fail(ErrorKind::Data,
         "the field {} has the Arrow type {}, which no column holds. Cast it to another, or leave "
         "it out",
         shown(path_), type.ToString());
  }
}

bool ArrowValues::is_duration() const {
  return id_ == Id::DURATION;
}

bool ArrowValues::is_string() const {
  return kind_ == Kind::Text && id_ != Id::NA && !is_uuid_;
}

const arrow::Array* ArrowValues::as_lane_values() const {
  if (indexed_) return nullptr;
  if (id_ == Id::INT64 || id_ == Id::DOUBLE || (id_ == Id::STRING && kind_ == Kind::Text))
    return array_.get();
  // A null's slot may hold anything, which only sends the array the slower way.
  const auto all_storable = [&](const auto* values, Int128 unit) {
    const auto [least, most] =
        std::ranges::minmax(std::span(values, static_cast<std::size_t>(array_->length())));
    const auto is_storable = [](Int128 micros) {
      return micros == static_cast<std::int64_t>(micros) &&
             is_storable_moment(static_cast<std::int64_t>(micros));
    };
    return is_storable(least * unit) && is_storable(most * unit) ? array_.get() : nullptr;
  };
  if (array_->length() == 0) return nullptr;
  if (id_ == Id::DATE32)
    return all_storable(array_->data()->GetValues<std::int32_t>(1), micros_per_day);
  return id_ == Id::TIMESTAMP && ticks_per_second_ == micros_per_second
             ? all_storable(array_->data()->GetValues<std::int64_t>(1), 1)
             : nullptr;
}

std::optional<std::int64_t> ArrowValues::slot(std::int64_t row) const {
  if (indexed_) {
    if (indexed_->IsNull(row)) return std::nullopt;
    row = indexed_->GetValueIndex(row);
  }
  return array_->IsNull(row) ? std::nullopt : std::optional(row);
}

std::int64_t ArrowValues::whole_at(std::int64_t slot) const {
  switch (id_) {
    case Id::BOOL: return static_cast<const arrow::BooleanArray&>(*array_).Value(slot) ? 1 : 0;
    case Id::INT8: return std::int64_t{native_at<std::int8_t>(*array_, slot)};
    case Id::UINT8: return native_at<std::uint8_t>(*array_, slot);
    case Id::INT16: return native_at<std::int16_t>(*array_, slot);
    case Id::UINT16: return native_at<std::uint16_t>(*array_, slot);
    case Id::UINT32: return native_at<std::uint32_t>(*array_, slot);
    case Id::DATE32:
    case Id::TIME32:
    case Id::INT32: return native_at<std::int32_t>(*array_, slot);
    default: return native_at<std::int64_t>(*array_, slot);
  }
}

std::string_view ArrowValues::bytes_at(std::int64_t slot) const {
  switch (id_) {
    case Id::STRING:
    case Id::BINARY: return static_cast<const arrow::BinaryArray&>(*array_).GetView(slot);
    case Id::LARGE_STRING:
    case Id::LARGE_BINARY:
      return static_cast<const arrow::LargeBinaryArray&>(*array_).GetView(slot);
    case Id::FIXED_SIZE_BINARY:
      return static_cast<const arrow::FixedSizeBinaryArray&>(*array_).GetView(slot);
    default: return static_cast<const arrow::BinaryViewArray&>(*array_).GetView(slot);
  }
}

Value ArrowValues::moment_at(std::int64_t slot, std::string& scratch) const {
  const std::int64_t ticks = whole_at(slot);
  Value value{.kind = kind_};
  bool overflows = false;
  if (kind_ == Kind::Date) {
    value.integer = id_ == Id::DATE64 ? floor_divide(ticks, micros_per_day / 1000) : ticks;
    overflows =
        std::abs(value.integer) > 3'000'000 || !is_storable_moment(value.integer * micros_per_day);
  } else if (ticks_per_second_ > micros_per_second) {
    value.integer = floor_divide(ticks, 1000);
    value.cut = ticks % 1000 != 0;
  } else {
    overflows =
        __builtin_mul_overflow(ticks, micros_per_second / ticks_per_second_, &value.integer);
  }
  if (overflows || (is_timestamp(kind_) && !is_storable_moment(value.integer))) {
    throw BadRecord{
        fmt::format("the field {} has the {} `{}`, which is outside the years 1 to 9999. Make it "
                    "null, or cast the column to text",
                    shown(path_), array_->type()->ToString(), ticks)};
  }
  if (value.cut && kind_ != Kind::Integer) {
    const std::int64_t fraction =
        ((ticks % ticks_per_second_) + ticks_per_second_) % ticks_per_second_;
    const std::int64_t second = value.integer - (fraction / 1000);
    value.text = scratch = fmt::format(
        "{}.{:09}{}", kind_ == Kind::Time ? format_time(second) : format_timestamp(second, 'T', ""),
        fraction, kind_ == Kind::Timestamp ? "Z" : "");
  }
  return value;
}

Value ArrowValues::decimal_at(std::int64_t slot, std::string& scratch) const {
  const int scale =
      id_ == Id::UINT64 ? 0 : static_cast<const arrow::DecimalType&>(*array_->type()).scale();
  Int128 scaled = 0;
  if (id_ == Id::DECIMAL256) {
    scratch = static_cast<const arrow::Decimal256Array&>(*array_).FormatValue(slot);
  } else {
    if (id_ == Id::UINT64) scaled = native_at<std::uint64_t>(*array_, slot);
    if (id_ == Id::DECIMAL32) scaled = native_at<std::int32_t>(*array_, slot);
    if (id_ == Id::DECIMAL64) scaled = native_at<std::int64_t>(*array_, slot);
    if (id_ == Id::DECIMAL128)
      std::memcpy(&scaled, static_cast<const arrow::Decimal128Array&>(*array_).GetValue(slot),
                  sizeof scaled);
    scratch = scale >= 0 && scale <= max_decimal_digits
                  ? format_decimal(scaled, scale)
                  : fmt::format("{}e{}", scaled, -std::int64_t{scale});
  }
  return type_ && scale >= 0 && id_ != Id::DECIMAL256
             ? Value{.kind = Kind::Decimal, .text = scratch}
             : decimal_value(scratch, scratch);
}

Value ArrowValues::scalar(std::int64_t slot, std::string& scratch) const {
  switch (kind_) {
    case Kind::Bool: return {.kind = kind_, .integer = whole_at(slot) != 0 ? 1 : 0};
    case Kind::Integer:
      return id_ == Id::DURATION ? moment_at(slot, scratch)
                                 : Value{.kind = kind_, .integer = whole_at(slot)};
    case Kind::Float:
      if (id_ == Id::HALF_FLOAT)
        return {
            .kind = kind_,
            .real =
                arrow::util::Float16::FromBits(native_at<std::uint16_t>(*array_, slot)).ToDouble()};
      return {.kind = kind_,
              .real = id_ == Id::FLOAT ? native_at<float>(*array_, slot)
                                       : native_at<double>(*array_, slot)};
    case Kind::Decimal: return decimal_at(slot, scratch);
    case Kind::Text:
    case Kind::Json:
    case Kind::Binary:
      return {.kind = kind_,
              .text = is_uuid_ ? std::string_view(scratch = uuid_text(bytes_at(slot)))
                               : bytes_at(slot)};
    default: return moment_at(slot, scratch);
  }
}

std::pair<std::int64_t, std::int64_t> ArrowValues::items(std::int64_t slot) const {
  switch (id_) {
    case Id::LARGE_LIST: return item_range<arrow::LargeListArray>(*array_, slot);
    case Id::LIST_VIEW: return item_range<arrow::ListViewArray>(*array_, slot);
    case Id::LARGE_LIST_VIEW: return item_range<arrow::LargeListViewArray>(*array_, slot);
    case Id::FIXED_SIZE_LIST: return item_range<arrow::FixedSizeListArray>(*array_, slot);
    default: return item_range<arrow::ListArray>(*array_, slot);
  }
}

std::int64_t ArrowValues::append_json(std::int64_t slot, std::string& json) const {
  if (kind_ != Kind::Nested) {
    std::string scratch;
    std::string quoted;
    const Value value = scalar(slot, scratch);
    json += json_of(value, quoted);
    return std::isfinite(value.real) ? 0 : 1;
  }
  std::int64_t non_finite = 0;
  const auto append = [&](const ArrowValues& member, std::int64_t row) {
    const auto found = member.slot(row);
    if (found) non_finite += member.append_json(*found, json);
    json += found ? "," : "null,";
  };
  json += is_list_ ? '[' : '{';
  if (is_list_) for_each_item(slot, [&](std::int64_t row) { append(members_.front(), row); });
  for (std::size_t i = 0; i < names_.size(); ++i) {
    json += json_quoted(names_[i]) + ':';
    append(members_[i], slot);
  }
  if (json.back() == ',') json.pop_back();
  json += is_list_ ? ']' : '}';
  return non_finite;
}

std::int64_t ArrowValues::append_plain(std::int64_t row, arrow::ArrayBuilder& builder) const {
  const auto found = slot(row);
  std::int64_t cut = 0;
  if (!found) {
    check(builder.AppendNull());
  } else if (is_list_) {
    auto& list = static_cast<arrow::ListBuilder&>(builder);
    check(list.Append());
    for_each_item(*found, [&](std::int64_t item) {
      cut += members_.front().append_plain(item, *list.value_builder());
    });
  } else if (!members_.empty()) {
    auto& structure = static_cast<arrow::StructBuilder&>(builder);
    check(structure.Append());
    for (int i = 0; i < structure.num_fields(); ++i)
      cut += members_[i].append_plain(*found, *structure.field_builder(i));
  } else {
    std::string text;
    std::string scratch;
    const Value value = kind_ == Kind::Nested ? Value{.text = "{}"} : scalar(*found, text);
    const Column column{.type = member_type()};
    append_cell(builder, column.type.name, convert(value, column, scratch).value().cell);
    cut = value.cut ? 1 : 0;
  }
  return cut;
}

}  // namespace stowline
