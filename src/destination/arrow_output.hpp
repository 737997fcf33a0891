#pragma once

// `stowline query --format arrow`. A driver gives it batches if it has them, and else rows of text.

#include <iosfwd>

#include "schema/arrow_cells.hpp"
#include "stowline/query.hpp"

namespace arrow::ipc {
class RecordBatchWriter;
}  // namespace arrow::ipc

namespace stowline {

/// Writes one result as an Arrow IPC stream, which `finish` ends. `out` must outlive it.
class ArrowOutput final : public ResultSink {
 public:
  explicit ArrowOutput(std::ostream& out) : out_(&out) {}

  void write_all(arrow::RecordBatchReader& batches);
  void columns(const std::vector<ResultColumn>& columns) override;
  void row(const std::vector<std::optional<std::string>>& values) override;
  void finish();

 private:
  void begin(std::shared_ptr<arrow::Schema> schema);
  void flush();

  std::ostream* out_;
  std::shared_ptr<arrow::Schema> schema_;
  std::shared_ptr<arrow::ipc::RecordBatchWriter> writer_;
  std::vector<DataType> types_;
  std::vector<CellBuilder> builders_;
  std::int64_t rows_ = 0;
};

}  // namespace stowline
