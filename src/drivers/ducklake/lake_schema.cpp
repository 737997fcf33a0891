#include "drivers/ducklake/lake_schema.hpp"

#include <arrow/array.h>
#include <arrow/array/util.h>
#include <arrow/compute/cast.h>
#include <arrow/scalar.h>

#include "base/arrow_result.hpp"

namespace stowline {
namespace {

// DuckLake takes no file whose type is wider than the column's.
std::shared_ptr<arrow::DataType> type_in_lake(const DataType& type) {
  if (type.is(TypeName::Double) && type.precision == 32) return arrow::float32();
  if (!type.is(TypeName::Bigint) || type.precision == 0) return arrow_type(type);
  return type.precision == 32   ? arrow::int32()
         : type.precision == 16 ? arrow::int16()
                                : arrow::int8();
}

// The fitter has seen to it that the values fit.
ArrayPtr cast_for_lake(ArrayPtr values, const DataType& type) {
  const auto wanted = type_in_lake(type);
  if (values->type()->Equals(wanted)) return values;
  auto options = arrow::compute::CastOptions::Safe();
  options.allow_float_truncate = true;
  // Arrow judges this cast by the digits of the type, and not by the values.
  if (arrow::is_integer(values->type_id()) && type.is(TypeName::Decimal))
    values =
        unwrap(arrow::compute::Cast(*values, arrow::decimal128(max_decimal_digits, 0), options));
  return unwrap(arrow::compute::Cast(*values, wanted, options));
}

ArrayPtr repeated(const Literal& value, const DataType& type, std::int64_t rows) {
  std::string scratch;
  CellBuilder one(type);
  one.set(0, parse_cell(value.text.value(), type, scratch).value());
  const ArrayPtr zeros = unwrap(arrow::MakeArrayFromScalar(arrow::Int32Scalar(0), rows));
  // The writer then has no text to hash.
  if (type.is(TypeName::Text))
    return unwrap(arrow::DictionaryArray::FromArrays(zeros, one.finish(1)));
  return take(cast_for_lake(one.finish(1), type), zeros);
}

}  // namespace

LakeSchema::LakeSchema(std::vector<LakeColumn> columns) : columns_(std::move(columns)) {
  std::vector<std::pair<std::size_t, ArrayPtr>> no_rows;
  no_rows.reserve(columns_.size());
  for (const LakeColumn& column : columns_)
    no_rows.emplace_back(no_rows.size(), unwrap(arrow::MakeEmptyArray(type_in_lake(column.type))));
  const parquet::SchemaDescriptor& plain = *pattern_.emplace(encode(no_rows)).metadata->schema();
  parquet::schema::NodeVector nodes;
  for (const LakeColumn& column : columns_) {
    const parquet::ColumnDescriptor& encoded = *plain.Column(static_cast<int>(nodes.size()));
    nodes.push_back(parquet::schema::PrimitiveNode::Make(
        column.name, encoded.schema_node()->repetition(),
        column.type.is(TypeName::Json) ? parquet::LogicalType::JSON() : encoded.logical_type(),
        encoded.physical_type(), encoded.type_length()));
  }
  of_files_.Init(parquet::schema::GroupNode::Make("schema", parquet::Repetition::REQUIRED, nodes));
}

std::optional<int> LakeSchema::place_in(const EncodedRows& part, std::size_t column) const {
  const int place = part.metadata->schema()->ColumnIndex(columns_[column].field);
  if (columns_[column].constant || place < 0 || part.metadata->num_row_groups() != 1)
    return std::nullopt;
  const parquet::ColumnDescriptor& has = *part.metadata->schema()->Column(place);
  const parquet::ColumnDescriptor& wanted =
      *pattern_.value().metadata->schema()->Column(static_cast<int>(column));
  // A package that was packed for no warehouse in particular has another codec.
  const bool is_same = has.physical_type() == wanted.physical_type() &&
                       has.type_length() == wanted.type_length() &&
                       has.logical_type()->Equals(*wanted.logical_type()) &&
                       has.max_definition_level() == wanted.max_definition_level() &&
                       part.metadata->RowGroup(0)->ColumnChunk(place)->compression() == lake_codec;
  return is_same ? std::optional(place) : std::nullopt;
}

ArrayPtr LakeSchema::values(ParquetFile& part, const EncodedRows& encoded,
                            std::size_t column) const {
  const LakeColumn& wanted = columns_[column];
  const std::int64_t rows = encoded.metadata->num_rows();
  if (wanted.constant && wanted.constant->text)
    return repeated(*wanted.constant, wanted.type, rows);
  if (wanted.constant || encoded.metadata->schema()->ColumnIndex(wanted.field) < 0)
    return unwrap(arrow::MakeArrayOfNull(type_in_lake(wanted.type), rows));
  return cast_for_lake(part.field(wanted.field), wanted.type);
}

EncodedRows LakeSchema::encode(const std::vector<std::pair<std::size_t, ArrayPtr>>& values) const {
  arrow::FieldVector schema;
  std::vector<NamedArray> fields;
  for (const auto& [column, array] : values) {
    schema.push_back(
        arrow::field(columns_[column].field, array->type(), !columns_[column].is_required));
    fields.push_back({.name = columns_[column].field, .array = array});
  }
  return EncodedRows(encode_parquet(arrow::Schema(schema), fields, PartUse::Kept));
}

}  // namespace stowline
