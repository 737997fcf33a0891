#include "formats/arrow/annotations.hpp"

#include <arrow/extension_type.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/key_value_metadata.h>

#include "base/fail.hpp"
#include "base/text.hpp"

namespace stowline {
namespace {

[[noreturn]] void refuse_annotated(const std::string& file, const std::string& path,
                                   std::string_view type) {
  fail_at(ErrorKind::Data, {file},
          "the field {} has {}, which is not read. Cast it where the file is written, to text for "
          "example, or leave it out",
          shown(path), type);
}

std::string_view unread_annotation(const parquet::LogicalType& type) {
  using Type = parquet::LogicalType::Type;
  switch (type.type()) {
    case Type::INTERVAL: return "the Parquet type INTERVAL";
    case Type::VARIANT: return "the Parquet type VARIANT";
    case Type::ENUM: return "the Parquet type ENUM";
    case Type::BSON: return "the Parquet type BSON";
    case Type::GEOMETRY: return "the Parquet type GEOMETRY";
    case Type::GEOGRAPHY: return "the Parquet type GEOGRAPHY";
    case Type::UNDEFINED: return "an unknown Parquet type";
    default: return {};
  }
}

// `extension` is the nearest one at or above the field. Text, times and the like mean what they
// say under any extension; bytes and integers may be a code for anything.
void check_arrow_field(const arrow::Field& field, const std::string& path, std::string extension,
                       const std::string& file) {
  // One that this build of Arrow does not know is left in the metadata.
  if (field.metadata())
    extension = field.metadata()->Get("ARROW:extension:name").ValueOr(extension);
  const arrow::DataType* type = field.type().get();
  while (type->id() == arrow::Type::EXTENSION || type->id() == arrow::Type::DICTIONARY) {
    if (type->id() == arrow::Type::DICTIONARY) {
      type = static_cast<const arrow::DictionaryType*>(type)->value_type().get();
    } else {
      extension = static_cast<const arrow::ExtensionType*>(type)->extension_name();
      type = static_cast<const arrow::ExtensionType*>(type)->storage_type().get();
    }
  }
  const arrow::Type::type id = type->id();
  const bool is_bytes = id == arrow::Type::BINARY || id == arrow::Type::LARGE_BINARY ||
                        id == arrow::Type::BINARY_VIEW || id == arrow::Type::FIXED_SIZE_BINARY;
  const bool is_read =
      type != field.type().get() && (extension == "arrow.uuid" || extension == "arrow.bool8");
  if (!extension.empty() && !is_read && (is_bytes || arrow::is_integer(id)))
    refuse_annotated(file, path, "the extension type " + shown(extension));
  // The integers in a tensor or between an interval's bounds are numbers, but a variant's bytes
  // are not its value.
  if (!extension.ends_with("variant")) extension.clear();
  for (const auto& member : type->fields()) {
    check_arrow_field(*member, id == arrow::Type::STRUCT ? path + '.' + member->name() : path,
                      extension, file);
  }
}

}  // namespace

void refuse_unread_annotations(const parquet::schema::Node& field, const std::string& file) {
  const std::string_view type =
      field.logical_type() ? unread_annotation(*field.logical_type()) : "";
  if (!type.empty()) refuse_annotated(file, field.path()->ToDotString(), type);
  if (!field.is_group()) return;
  const auto& group = static_cast<const parquet::schema::GroupNode&>(field);
  for (int i = 0; i < group.field_count(); ++i) refuse_unread_annotations(*group.field(i), file);
}

void refuse_unread_extensions(const arrow::Schema& schema, const std::string& file) {
  for (const auto& field : schema.fields()) check_arrow_field(*field, field->name(), {}, file);
}

}  // namespace stowline
