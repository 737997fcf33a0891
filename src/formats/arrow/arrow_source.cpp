#include "formats/arrow/arrow_source.hpp"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/reader.h>
#include <parquet/exception.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <numeric>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "formats/arrow/annotations.hpp"
#include "formats/arrow/memory_layouts.hpp"
#include "formats/arrow/pandas_index.hpp"
#include "io/lookahead.hpp"

namespace stowline {
namespace {

using BatchPtr = std::shared_ptr<arrow::RecordBatch>;

// What a dictionary's values take once each row has its own.
std::int64_t repeated_bytes(const arrow::ArrayData& data) {
  std::int64_t bytes = 0;
  if (data.dictionary)
    bytes = data.length * (arrow::util::TotalBufferSize(*data.dictionary) /
                           std::max<std::int64_t>(data.dictionary->length, 1));
  for (const auto& child : data.child_data) bytes += repeated_bytes(*child);
  return bytes;
}

[[noreturn]] void refuse_batches(const BatchInput& input, const char* format,
                                 std::string_view reason) {
  if (input.check_file) input.check_file();
  fail_at(ErrorKind::Data, {input.name},
          "this cannot be read as {}: {}. If the file was cut short, get it again", format,
          reason.substr(0, reason.find('\n')));
}

// Cuts a reader's batches to size, and gives an input with no rows one empty batch for its schema.
class BatchSource : public RecordSource {
 public:
  BatchSource(BatchInput input, const char* format) : input_(std::move(input)), format_(format) {}

  bool fill(Chunk& chunk) final {
    while (!chunk.is_full()) {
      if (!rest_ && !advance()) {
        if (input_.check_file) input_.check_file();
        return false;
      }
      const auto fitting =
          static_cast<std::int64_t>(std::max<std::size_t>(input_.chunk_bytes / row_bytes_, 1));
      const BatchPtr rows = rest_->Slice(0, fitting);
      rest_ = rest_->num_rows() > fitting ? rest_->Slice(fitting) : nullptr;
      chunk.add_batch(
          {rows, {.source = input_.source, .element = input_.records_before + records_ + 1}},
          static_cast<std::size_t>(rows->num_rows()) * row_bytes_);
      records_ += rows->num_rows();
    }
    return true;
  }

 protected:
  /// Null at the end.
  virtual BatchPtr next_batch() = 0;

  [[nodiscard]] bool is_left_out(const std::string& column) const {
    return input_.is_left_out && input_.is_left_out(column);
  }

  [[noreturn]] void refuse(std::string_view reason) const {
    refuse_batches(input_, format_, reason);
  }
  void require(const arrow::Status& status) const {
    if (!status.ok()) refuse(status.message());
  }
  template <class T>
  T require(arrow::Result<T> result) const {
    require(result.status());
    return std::move(result).ValueUnsafe();
  }

  BatchInput input_;
  std::shared_ptr<arrow::Schema> schema_;
  std::optional<PandasIndex> index_;

 private:
  bool advance() {
    try {
      do {
        rest_ = next_batch();
      } while (rest_ && rest_->num_rows() == 0);
    } catch (const parquet::ParquetException& error) {
      refuse(error.what());
    }
    if (!rest_ && records_ == 0 && schema_)
      rest_ = require(arrow::RecordBatch::MakeEmpty(std::exchange(schema_, nullptr)));
    if (!rest_) return false;
    for (int i = rest_->num_columns(); i-- > 0;) {
      if (is_left_out(rest_->column_name(i))) rest_ = require(rest_->RemoveColumn(i));
    }
    // Offsets, dictionary indexes and UTF-8 are whatever the file says until they are checked.
    require(rest_->ValidateFull());
    refuse_unread_extensions(*rest_->schema(), input_.name);
    if (index_) rest_ = index_->added_to(*rest_, records_);
    auto bytes =
        arrow::util::ReferencedBufferSize(*rest_).ValueOr(arrow::util::TotalBufferSize(*rest_));
    for (const auto& column : rest_->column_data()) bytes += repeated_bytes(*column);
    // A row takes at least this much once it is in lanes, however small its values are.
    const std::int64_t least =
        std::int64_t{sizeof(Chunk::Record)} + (std::int64_t{4} * rest_->num_columns());
    row_bytes_ = static_cast<std::size_t>(
        std::max(bytes / std::max<std::int64_t>(rest_->num_rows(), 1), least));
    return true;
  }

  const char* format_;
  BatchPtr rest_;
  std::size_t row_bytes_ = 1;
};

class ParquetSource final : public BatchSource {
 public:
  ParquetSource(const std::shared_ptr<arrow::io::RandomAccessFile>& file, const BatchInput& input,
                ShareHandler on_share_read)
      : BatchSource(input, "Parquet"), on_share_read_(std::move(on_share_read)) {
    // A row group may be larger than memory, so pages are read as they are needed.
    parquet::ReaderProperties pages;
    pages.enable_buffered_stream();
    // Each column has such a buffer, and in a store each read is a request.
    pages.set_buffer_size(input.is_remote ? 1 << 20 : 256 << 10);
    pages.set_page_checksum_verification(true);
    parquet::arrow::FileReaderBuilder builder;
    require(builder.Open(file, pages));
    const auto metadata = builder.raw_reader()->metadata();
    simplify_stored_layouts(*metadata);
    const std::vector<int> columns = columns_to_read(*metadata->schema());
    parquet::ArrowReaderProperties properties(/*use_threads=*/false);
    properties.set_pre_buffer(false);
    properties.set_arrow_extensions_enabled(true);
    // In nanoseconds, the old INT96 timestamps would wrap around outside 1677 to 2262.
    properties.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
    properties.set_batch_size(rows_per_batch(*metadata));
    rows_ = metadata->num_rows();
    file_ = require(builder.properties(properties)->Build());
    std::vector<int> row_groups(static_cast<std::size_t>(metadata->num_row_groups()));
    std::iota(row_groups.begin(), row_groups.end(), 0);
    batches_ = require(file_->GetRecordBatchReader(row_groups, columns));
    schema_ = batches_->schema();
    index_ = PandasIndex::of(*schema_, metadata->key_value_metadata().get(), [&] { return rows_; });
  }

 private:
  [[nodiscard]] std::vector<int> columns_to_read(const parquet::SchemaDescriptor& schema) const {
    std::vector<int> leaves;
    const parquet::schema::Node* field = nullptr;
    bool is_read = false;
    for (int leaf = 0; leaf < schema.num_columns(); ++leaf) {
      if (field != schema.GetColumnRoot(leaf)) {
        field = schema.GetColumnRoot(leaf);
        is_read = !is_left_out(field->name());
        if (is_read) refuse_unread_annotations(*field, input_.name);
      }
      if (is_read) leaves.push_back(leaf);
    }
    return leaves;
  }

  [[nodiscard]] std::int64_t rows_per_batch(const parquet::FileMetaData& metadata) const {
    std::int64_t row_bytes = std::int64_t{8} * std::max(metadata.num_columns(), 1);
    for (int i = 0; i < metadata.num_row_groups(); ++i) {
      const auto group = metadata.RowGroup(i);
      // A null in a list's items takes next to nothing in the file, and a whole slot in memory.
      std::int64_t slots = 0;
      for (int column = 0; column < group->num_columns(); ++column)
        slots += std::clamp<std::int64_t>(group->ColumnChunk(column)->num_values(), 0, 1LL << 40U);
      row_bytes = std::max(row_bytes, std::max(group->total_byte_size(), slots * 8) /
                                          std::max<std::int64_t>(group->num_rows(), 1));
    }
    // The sizes are those of encoded pages, which may hide long values in a dictionary.
    return std::clamp<std::int64_t>(static_cast<std::int64_t>(input_.chunk_bytes) / row_bytes, 1,
                                    8192);
  }

  BatchPtr next_batch() override {
    on_share_read_(rows_ > 0 ? static_cast<double>(records_) / static_cast<double>(rows_) : 1);
    return require(batches_->Next());
  }

  ShareHandler on_share_read_;
  std::int64_t rows_ = 0;
  std::unique_ptr<parquet::arrow::FileReader> file_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
};

arrow::ipc::IpcReadOptions ipc_options() {
  auto options = arrow::ipc::IpcReadOptions::Defaults();
  options.use_threads = false;
  return options;
}

class ArrowFileSource final : public BatchSource {
 public:
  ArrowFileSource(const std::shared_ptr<arrow::io::RandomAccessFile>& file, const BatchInput& input,
                  ShareHandler on_share_read)
      : BatchSource(input, "Arrow"),
        on_share_read_(std::move(on_share_read)),
        file_(require(arrow::ipc::RecordBatchFileReader::Open(file, ipc_options()))) {
    schema_ = file_->schema();
    index_ = PandasIndex::of(*schema_, schema_->metadata().get(),
                             [&] { return require(file_->CountRows()); });
  }

 private:
  BatchPtr next_batch() override {
    const int count = file_->num_record_batches();
    on_share_read_(count > 0 ? static_cast<double>(next_) / count : 1);
    return next_ < count ? require(file_->ReadRecordBatch(next_++)) : nullptr;
  }

  ShareHandler on_share_read_;
  std::shared_ptr<arrow::ipc::RecordBatchFileReader> file_;
  int next_ = 0;
};

class ArrowStreamSource final : public BatchSource {
 public:
  ArrowStreamSource(std::unique_ptr<ByteStream> bytes, const BatchInput& input)
      : BatchSource(input, "Arrow"), bytes_(std::move(bytes)) {}

 private:
  struct Collector final : arrow::ipc::Listener {
    BatchPtr batch;
    arrow::Status OnRecordBatchDecoded(BatchPtr decoded) override {
      batch = std::move(decoded);
      return arrow::Status::OK();
    }
  };

  // The decoder is pushed to, so that it is known whether a stream has had its end mark.
  BatchPtr next_batch() override {
    while (!collector_->batch) {
      if (!decoder_ || decoder_->next_required_size() == 0) {
        // Four zero bytes read as an end mark.
        if (decoder_ && !has_schema_) refuse("the stream has no schema");
        if (bytes_.peek(1).empty()) return nullptr;
        decoder_ = std::make_unique<arrow::ipc::StreamDecoder>(collector_, ipc_options());
      }
      const auto needed = static_cast<std::size_t>(decoder_->next_required_size());
      const std::string_view piece = bytes_.peek(needed).substr(0, needed);
      if (piece.size() < needed) refuse("the stream ends before its end mark");
      require(decoder_->Consume(arrow::Buffer::FromString(std::string(piece))));
      bytes_.skip(needed);
      has_schema_ = has_schema_ || decoder_->schema();
      if (records_ == 0 && decoder_->schema()) schema_ = decoder_->schema();
    }
    return std::exchange(collector_->batch, nullptr);
  }

  Lookahead bytes_;
  std::shared_ptr<Collector> collector_ = std::make_shared<Collector>();
  std::unique_ptr<arrow::ipc::StreamDecoder> decoder_;
  bool has_schema_ = false;
};

}  // namespace

std::unique_ptr<RecordSource> open_parquet(const std::shared_ptr<arrow::io::RandomAccessFile>& file,
                                           const BatchInput& input,
                                           const ShareHandler& on_share_read) {
  try {
    return std::make_unique<ParquetSource>(file, input, on_share_read);
  } catch (const parquet::ParquetException& error) {
    refuse_batches(input, "Parquet", error.what());
  }
}

std::unique_ptr<RecordSource> open_arrow_file(
    const std::shared_ptr<arrow::io::RandomAccessFile>& file, const BatchInput& input,
    const ShareHandler& on_share_read) {
  return std::make_unique<ArrowFileSource>(file, input, on_share_read);
}

std::unique_ptr<RecordSource> open_arrow_stream(std::unique_ptr<ByteStream> bytes,
                                                const BatchInput& input) {
  return std::make_unique<ArrowStreamSource>(std::move(bytes), input);
}

}  // namespace stowline
