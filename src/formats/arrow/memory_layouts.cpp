#include "formats/arrow/memory_layouts.hpp"

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/type.h>
#include <arrow/util/base64.h>
#include <arrow/util/key_value_metadata.h>

#include "base/arrow_result.hpp"

namespace stowline {
namespace {

std::shared_ptr<arrow::Field> simply_laid_out(const std::shared_ptr<arrow::Field>& field,
                                              bool is_nested) {
  const arrow::DataType& type = *field->type();
  arrow::FieldVector members;
  for (const auto& member : type.fields())
    members.push_back(simply_laid_out(member, /*is_nested=*/true));
  switch (type.id()) {
    case arrow::Type::DICTIONARY:
      return is_nested
                 ? field->WithType(static_cast<const arrow::DictionaryType&>(type).value_type())
                 : field;
    case arrow::Type::STRUCT: return field->WithType(arrow::struct_(members));
    case arrow::Type::MAP: return field->WithType(unwrap(arrow::MapType::Make(members.front())));
    case arrow::Type::LARGE_LIST: return field->WithType(arrow::large_list(members.front()));
    case arrow::Type::FIXED_SIZE_LIST:
    case arrow::Type::LIST: return field->WithType(arrow::list(members.front()));
    default: return field;
  }
}

}  // namespace

void simplify_stored_layouts(parquet::FileMetaData& metadata) {
  constexpr const char* key = "ARROW:schema";
  const auto entries =
      std::const_pointer_cast<arrow::KeyValueMetadata>(metadata.key_value_metadata());
  if (!entries || !entries->Contains(key)) return;
  arrow::io::BufferReader bytes(
      arrow::Buffer::FromString(arrow::util::base64_decode(unwrap(entries->Get(key)))));
  arrow::ipc::DictionaryMemo dictionaries;
  const auto stored = arrow::ipc::ReadSchema(&bytes, &dictionaries);
  // Arrow's reader will say what is wrong with it.
  if (!stored.ok()) return;
  arrow::FieldVector fields;
  for (const auto& field : (*stored)->fields())
    fields.push_back(simply_laid_out(field, /*is_nested=*/false));
  const auto simple =
      unwrap(arrow::ipc::SerializeSchema(arrow::Schema(fields, (*stored)->metadata())));
  check(entries->Set(key, arrow::util::base64_encode(std::string_view(*simple))));
}

}  // namespace stowline
