#include "normalize/lane_builder.hpp"

#include <arrow/array/util.h>
#include <arrow/buffer.h>
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include "schema/evolution.hpp"
#include "schema/numbers.hpp"

namespace stowline {
namespace {

using Rows = std::vector<std::uint32_t>;

std::shared_ptr<arrow::Buffer> as_bits(const std::vector<std::int64_t>& numbers) {
  std::vector<std::uint8_t> bits((numbers.size() + 7) / 8);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (numbers[i] != 0) bits[i / 8] |= static_cast<std::uint8_t>(1U << (i % 8));
  }
  return arrow::Buffer::FromVector(std::move(bits));
}

NamedArray sparse_array(const DataType& type, Rows rows, std::uint32_t slots,
                        arrow::BufferVector buffers) {
  buffers.insert(buffers.begin(), nullptr);
  NamedArray sparse{.array = arrow::MakeArray(arrow::ArrayData::Make(
                        arrow_type(type), std::ssize(rows), std::move(buffers), /*null_count=*/0))};
  if (rows.size() < slots) sparse.slots = Slots{.filled = std::move(rows), .count = slots};
  return sparse;
}

std::size_t count_before(const Rows& rows, std::uint32_t row) {
  return static_cast<std::size_t>(std::ranges::lower_bound(rows, row) - rows.begin());
}

}  // namespace

LaneInfo FinishedLane::move_to(std::vector<NamedArray>& fields, bool bears_column_name) {
  info.field = bears_column_name ? info.column : fmt::format("_stowline_lane_{}", fields.size());
  fields.emplace_back(std::move(values)).name = info.field;
  if (spellings.array) {
    info.spelling_field = fmt::format("_stowline_spelling_{}", fields.size());
    fields.emplace_back(std::move(spellings)).name = info.spelling_field;
  }
  return info;
}

Value LaneBuilder::last() const {
  Value value{.kind = info_.kind};
  if (!rows_.empty() && info_.kind == Kind::Float)
    value.real = std::bit_cast<double>(numbers_.back());
  if (!rows_.empty() && info_.kind != Kind::Float) value.integer = numbers_.back();
  if (rows_.empty() || (!texts_.rows.empty() && texts_.rows.back() == rows_.back())) {
    value.text = std::string_view(texts_.bytes)
                     .substr(static_cast<std::size_t>(texts_.offsets[texts_.rows.size() - 1]));
  }
  return value;
}

void LaneBuilder::truncate(std::uint32_t row) {
  rows_.resize(count_before(rows_, row));
  numbers_.resize(rows_.size());
  cut_rows_.resize(count_before(cut_rows_, row));
  texts_.rows.resize(count_before(texts_.rows, row));
  texts_.offsets.resize(texts_.rows.size() + 1);
  texts_.bytes.resize(static_cast<std::size_t>(texts_.offsets.back()));
}

void LaneBuilder::add_array(std::uint32_t first_row, const arrow::Array& values) {
  const auto count = static_cast<std::uint32_t>(values.length());
  Rows& rows = is_held_as_text(info_.kind) ? texts_.rows : rows_;
  const std::size_t before = rows.size();
  rows.resize(before + count);
  std::iota(rows.begin() + static_cast<std::ptrdiff_t>(before), rows.end(), first_row);
  if (values.null_count() > 0) {
    rows.erase(std::remove_if(rows.begin() + static_cast<std::ptrdiff_t>(before), rows.end(),
                              [&](std::uint32_t row) { return values.IsNull(row - first_row); }),
               rows.end());
  }
  const auto added = std::span(rows).subspan(before);
  const auto add_numbers = [&](const auto* numbers) {
    numbers_.resize(rows.size());
    std::ranges::transform(added, numbers_.begin() + static_cast<std::ptrdiff_t>(before),
                           [&](std::uint32_t row) { return numbers[row - first_row]; });
  };
  if (values.type_id() == arrow::Type::DATE32)
    return add_numbers(values.data()->GetValues<std::int32_t>(1));
  if (values.type_id() != arrow::Type::STRING)
    return add_numbers(values.data()->GetValues<std::int64_t>(1));
  const auto& strings = static_cast<const arrow::StringArray&>(values);
  if (added.size() < count) {
    for (const std::uint32_t row : added) {
      texts_.bytes += strings.GetView(row - first_row);
      texts_.offsets.push_back(static_cast<std::int32_t>(texts_.bytes.size()));
    }
  } else if (count > 0) {
    const std::int32_t shift = texts_.offsets.back() - strings.value_offset(0);
    texts_.bytes.append(reinterpret_cast<const char*>(strings.raw_data()) + strings.value_offset(0),
                        static_cast<std::size_t>(strings.total_values_length()));
    for (std::uint32_t i = 1; i <= count; ++i)
      texts_.offsets.push_back(strings.value_offset(i) + shift);
  }
}

void LaneBuilder::declare(const std::optional<DataType>& type) {
  if (!std::exchange(is_declared_, true) && empty()) {
    info_.source_type = type;
  } else if (info_.source_type) {
    info_.source_type = type ? common_type(*info_.source_type, *type) : std::nullopt;
  }
}

// The usual decimal where it holds the values, and otherwise the nearest that does.
std::optional<DataType> LaneBuilder::decimal_type() const {
  DigitCounts most;
  for (std::size_t i = 0; i < texts_.rows.size(); ++i) {
    const DigitCounts digits =
        count_digits(std::string_view(texts_.bytes)
                         .substr(texts_.offsets[i], texts_.offsets[i + 1] - texts_.offsets[i]));
    most = {std::max(most.whole, digits.whole), std::max(most.fraction, digits.fraction)};
  }
  if (most.whole + most.fraction > max_decimal_digits) return std::nullopt;
  const std::int64_t scale = std::clamp<std::int64_t>(
      natural_type(Kind::Decimal).scale, most.fraction, max_decimal_digits - most.whole);
  return DataType::decimal(max_decimal_digits, static_cast<int>(scale));
}

NamedArray LaneBuilder::Texts::finish(std::uint32_t slots, const DataType& type) {
  return sparse_array(
      type, std::move(rows), slots,
      {arrow::Buffer::FromVector(std::move(offsets)), arrow::Buffer::FromString(std::move(bytes))});
}

FinishedLane LaneBuilder::finish(std::uint32_t rows) {
  FinishedLane lane{.info = info_};
  if (is_held_as_text(info_.kind)) {
    lane.info.values = std::ssize(texts_.rows);
    lane.info.may_have_nul =
        info_.kind == Kind::Json || info_.kind == Kind::Nested
            ? texts_.bytes.find("\\u0000") != std::string::npos
            : info_.kind != Kind::Binary && texts_.bytes.find('\0') != std::string::npos;
    if (info_.kind == Kind::Decimal && !info_.source_type) lane.info.source_type = decimal_type();
    lane.values = texts_.finish(rows, attached_ ? DataType() : lane_type(info_.kind));
    if (attached_) lane.spellings = std::exchange(lane.values, {.array = attached_});
    return lane;
  }
  lane.info.values = std::ssize(rows_);
  lane.info.cut_timestamps = std::ssize(cut_rows_);
  lane.info.beyond_double =
      info_.kind == Kind::Integer && !std::ranges::all_of(numbers_, double_holds);
  if (!texts_.rows.empty()) lane.spellings = texts_.finish(rows);

  const DataType type = lane_type(info_.kind);
  std::shared_ptr<arrow::Buffer> data;
  if (type.is(TypeName::Bool)) {
    data = as_bits(numbers_);
  } else if (type.is(TypeName::Date)) {
    data = arrow::Buffer::FromVector(std::vector<std::int32_t>(numbers_.begin(), numbers_.end()));
  } else {
    data = arrow::Buffer::FromVector(std::move(numbers_));
  }
  lane.values = sparse_array(type, std::move(rows_), rows, {data});
  return lane;
}

}  // namespace stowline
