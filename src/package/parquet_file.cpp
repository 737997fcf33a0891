#include "package/parquet_file.hpp"

#include <arrow/array.h>
#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>
#include <arrow/chunked_array.h>
#include <arrow/io/memory.h>
#include <arrow/util/bit_run_reader.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/writer.h>
#include <parquet/file_reader.h>

#include <cmath>
#include <limits>
#include <unordered_set>
#include <utility>

#include "base/arrow_result.hpp"
#include "base/fail.hpp"
#include "base/fingerprint.hpp"
#include "base/text.hpp"
#include "package/parquet_splice.hpp"
#include "schema/names.hpp"

namespace stowline {
namespace {

// A dictionary pays only where strings repeat, and trying one where they do not is slow.
bool has_few_distinct_strings(const arrow::Array& array) {
  if (array.type_id() != arrow::Type::STRING) return array.type_id() == arrow::Type::DICTIONARY;
  const auto& strings = static_cast<const arrow::StringArray&>(array);
  constexpr std::size_t sample = 256;
  std::unordered_set<std::string_view> distinct;
  std::size_t seen = 0;
  arrow::internal::VisitSetBitRunsVoid(
      strings.null_bitmap_data(), strings.offset(), strings.length(),
      [&](std::int64_t first, std::int64_t count) {
        for (std::int64_t row = first; row < first + count && seen < sample; ++row, ++seen)
          distinct.insert(strings.GetView(row));
      });
  return distinct.size() * 8 <= seen;
}

bool has_nan(const arrow::Array& array) {
  if (!arrow::is_floating(array.type_id())) return false;
  const bool is_single = array.type_id() == arrow::Type::FLOAT;
  for (std::int64_t row = 0; row < array.length(); ++row) {
    if (std::isnan(is_single ? native_at<float>(array, row) : native_at<double>(array, row)) &&
        array.IsValid(row))
      return true;
  }
  return false;
}

std::shared_ptr<parquet::WriterProperties> writer_properties(const std::vector<NamedArray>& fields,
                                                             PartUse use) {
  parquet::WriterProperties::Builder properties;
  properties.compression(codec_for(use))
      ->disable_dictionary()
      ->disable_statistics()
      ->max_statistics_size(std::numeric_limits<std::int32_t>::max())
      ->disable_write_page_index()
      ->set_size_statistics_level(parquet::SizeStatisticsLevel::None)
      ->write_batch_size(8192);
  for (const NamedArray& field : fields) {
    if (has_few_distinct_strings(*field.array)) properties.enable_dictionary(field.name);
    const bool is_own = field.name.starts_with("_stowline");
    // Lines and row numbers rise in small steps.
    if (is_own && arrow::is_integer(field.array->type_id()))
      properties.encoding(field.name, parquet::Encoding::DELTA_BINARY_PACKED);
    // Parquet's bounds leave NaN out, and a reader that sorts it last would pass over it.
    if (use == PartUse::Kept && !is_own && !has_nan(*field.array))
      properties.enable_statistics(field.name);
  }
  return properties.build();
}

arrow::Schema schema_of_part(const std::vector<NamedArray>& fields, PartUse use) {
  arrow::FieldVector schema;
  for (const NamedArray& field : fields) {
    // Pages can share a file only if all of them or none allow for nulls.
    const bool may_meet_nulls = use == PartUse::Kept && !field.name.starts_with("_stowline") &&
                                !is_reserved_column(field.name, Layout::Linked);
    const bool has_nulls = field.slots || field.array->null_count() > 0;
    schema.push_back(arrow::field(field.name, field.array->type(), has_nulls || may_meet_nulls));
  }
  return arrow::Schema(schema);
}

}  // namespace

std::shared_ptr<arrow::Buffer> encode_parquet(const arrow::Schema& schema,
                                              const std::vector<NamedArray>& fields, PartUse use) {
  std::int64_t plain_bytes = 0;
  for (const NamedArray& field : fields) plain_bytes += arrow::util::TotalBufferSize(*field.array);
  // Pages that are never written cost nothing, and a buffer that grows is copied.
  const auto sink =
      unwrap(arrow::io::BufferOutputStream::Create(std::min<std::int64_t>(plain_bytes, 8 << 20)));
  const auto writer = unwrap(parquet::arrow::FileWriter::Open(
      schema, arrow::default_memory_pool(), sink, writer_properties(fields, use)));
  check(writer->NewRowGroup());
  for (const NamedArray& field : fields) check(writer->WriteColumnChunk(*field.dense()));
  check(writer->Close());
  return unwrap(sink->Finish());
}

WrittenFile write_parquet(FileSystem& files, const Path& file,
                          const std::vector<NamedArray>& fields, PartUse use) {
  const auto buffer = encode_parquet(schema_of_part(fields, use), fields, use);
  const std::string_view bytes(*buffer);
  files.write(file, bytes);
  return {buffer->size(), Fingerprint::of(bytes).hex()};
}

ParquetFile::ParquetFile(FileSystem& files, const Path& file)
    : ParquetFile(arrow::Buffer::FromString(files.read(file)), file) {}

ParquetFile::ParquetFile(std::shared_ptr<arrow::Buffer> content, Path file)
    : file_(std::move(file)), content_(std::move(content)) {
  const auto input = std::make_shared<arrow::io::BufferReader>(content_);
  parquet::ArrowReaderProperties properties(/*use_threads=*/false);
  properties.set_pre_buffer(false);
  parquet::arrow::FileReaderBuilder builder;
  check(builder.Open(input));
  reader_ = unwrap(builder.properties(properties)->Build());
  std::shared_ptr<arrow::Schema> schema;
  check(reader_->GetSchema(&schema));
  for (int i = 0; i < schema->num_fields(); ++i) positions_.emplace(schema->field(i)->name(), i);
}

ParquetFile::ParquetFile(ParquetFile&&) noexcept = default;
ParquetFile& ParquetFile::operator=(ParquetFile&&) noexcept = default;
ParquetFile::~ParquetFile() = default;

std::vector<std::string> ParquetFile::field_names() const {
  std::vector<std::string> names;
  names.reserve(positions_.size());
  for (const auto& [name, position] : positions_) names.push_back(name);
  return names;
}

bool ParquetFile::can_lend_fields(PartUse use) const {
  const auto metadata = reader_->parquet_reader()->metadata();
  const parquet::schema::GroupNode& fields = *metadata->schema()->group_node();
  for (int i = 0; i < fields.field_count(); ++i) {
    if (!fields.field(i)->is_primitive()) return false;
  }
  return metadata->num_row_groups() == 1 &&
         metadata->RowGroup(0)->ColumnChunk(0)->compression() == codec_for(use);
}

std::string ParquetFile::with_fields(const std::vector<std::string>& kept,
                                     const std::vector<NamedArray>& others, PartUse use) const {
  const EncodedRows own(content_, reader_->parquet_reader()->metadata());
  const EncodedRows added(encode_parquet(schema_of_part(others, use), others, use));
  std::vector<ColumnChunk> chunks;
  chunks.reserve(others.size() + kept.size());
  for (int i = 0; i < std::ssize(others); ++i) chunks.push_back({.source = &added, .column = i});
  for (const std::string& name : kept)
    chunks.push_back({.source = &own, .column = positions_.at(name)});
  return spliced_file(chunks, codec_for(use));
}

const ArrayPtr& ParquetFile::field(const std::string& name) {
  ArrayPtr& array = decoded_[name];
  if (array) return array;
  const auto position = positions_.find(name);
  if (position == positions_.end()) {
    fail_at(ErrorKind::Data, {file_.string()}, "this part lacks the field {}. Pack its input again",
            shown(name));
  }
  std::shared_ptr<arrow::ChunkedArray> chunks;
  check(reader_->ReadColumn(position->second, &chunks));
  if (chunks->num_chunks() == 0) return array = unwrap(arrow::MakeEmptyArray(chunks->type()));
  array =
      chunks->num_chunks() == 1 ? chunks->chunk(0) : unwrap(arrow::Concatenate(chunks->chunks()));
  return array;
}

}  // namespace stowline
