#include "destination/arrow_output.hpp"

#include <arrow/io/interfaces.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <charconv>
#include <ostream>

#include "base/arrow_result.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"

namespace stowline {
namespace {

class StandardSink final : public arrow::io::OutputStream {
 public:
  explicit StandardSink(std::ostream& out) : out_(&out) {}

  using OutputStream::Write;
  arrow::Status Write(const void* data, std::int64_t size) override {
    written_ += size;
    return out_->write(static_cast<const char*>(data), size)
               ? arrow::Status::OK()
               : arrow::Status::IOError("cannot write the result");
  }
  arrow::Status Close() override { return arrow::Status::OK(); }
  [[nodiscard]] arrow::Result<std::int64_t> Tell() const override { return written_; }
  [[nodiscard]] bool closed() const override { return false; }

 private:
  std::ostream* out_;
  std::int64_t written_ = 0;
};

}  // namespace

void ArrowOutput::begin(std::shared_ptr<arrow::Schema> schema) {
  schema_ = std::move(schema);
  writer_ = unwrap(arrow::ipc::MakeStreamWriter(std::make_shared<StandardSink>(*out_), schema_));
}

void ArrowOutput::write_all(arrow::RecordBatchReader& batches) {
  begin(batches.schema());
  while (const auto batch = unwrap(batches.Next())) check(writer_->WriteRecordBatch(*batch));
}

void ArrowOutput::columns(const std::vector<ResultColumn>& columns) {
  arrow::FieldVector fields;
  for (const ResultColumn& column : columns) {
    types_.push_back({.name = column.type,
                      .precision = column.precision,
                      .scale = column.scale,
                      .zoneless = column.zoneless});
    builders_.emplace_back(types_.back());
    fields.push_back(arrow::field(column.name, arrow_type(types_.back())));
  }
  begin(arrow::schema(fields));
}

void ArrowOutput::row(const std::vector<std::optional<std::string>>& values) {
  std::string scratch;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!values[i]) continue;
    const std::string& text = *values[i];
    auto cell = types_[i].is(TypeName::Double) ? Cell() : parse_cell(text, types_[i], scratch);
    // NaN and the infinities are no JSON numbers.
    if (types_[i].is(TypeName::Double) &&
        std::from_chars(text.data(), text.data() + text.size(), cell->real).ec != std::errc())
      cell.reset();
    if (!cell) {
      fail(ErrorKind::Data,
           "the column {} has {}, which Arrow's {} does not hold. Cast it to a string",
           shown(schema_->field(static_cast<int>(i))->name()), shown(text), types_[i].describe());
    }
    builders_[i].set(rows_, *cell);
  }
  constexpr std::int64_t batch_rows = 8192;
  if (++rows_ == batch_rows) flush();
}

void ArrowOutput::flush() {
  arrow::ArrayVector arrays;
  for (CellBuilder& builder : builders_) arrays.push_back(builder.finish(rows_));
  check(writer_->WriteRecordBatch(
      *arrow::RecordBatch::Make(schema_, std::exchange(rows_, 0), arrays)));
}

void ArrowOutput::finish() {
  if (rows_ > 0) flush();
  check(writer_->Close());
  if (!out_->flush()) fail(ErrorKind::Storage, "cannot write the result");
}

}  // namespace stowline
