#include "read/chunk_reader.hpp"

#include <simdjson.h>

#include <utility>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "read/input_files.hpp"
#include "read/text_stream.hpp"

namespace stowline {

std::string source_name(const std::string& file) {
  return file == standard_input ? "standard input" : file;
}

ChunkReader::ChunkReader(FileSystem& file_system, std::vector<std::string> files,
                         const TableOptions& options, std::size_t chunk_bytes, std::stop_token stop)
    : file_system_(&file_system),
      files_(std::move(files)),
      options_(&options),
      chunk_bytes_(chunk_bytes),
      stop_(std::move(stop)) {}

std::optional<Chunk> ChunkReader::next() {
  if (failure_) std::rethrow_exception(failure_);
  Chunk chunk;
  try {
    fill(chunk);
  } catch (const Error& error) {
    // The records before a fault may hold an earlier one, which is the one to report.
    if (error.kind() != ErrorKind::Data || chunk.records.empty()) throw;
    failure_ = std::current_exception();
  }
  if (chunk.records.empty()) return std::nullopt;
  chunk.text.append(simdjson::SIMDJSON_PADDING, ' ');
  return chunk;
}

void ChunkReader::fill(Chunk& chunk) {
  // Tiny records cost more in bookkeeping than in text.
  const auto size = [&] {
    return chunk.text.size() + (chunk.records.size() * sizeof(Chunk::Record));
  };
  while (current_ < files_.size() && size() < chunk_bytes_) {
    const std::string& file = files_[current_];
    if (!splitter_) {
      const std::string ending = ascii_lower(Path(file).extension().string());
      if (!options_->format && (ending == ".csv" || ending == ".tsv")) {
        fail_at(ErrorKind::Usage, {file},
                "CSV input is not supported; export the data as JSON Lines");
      }
      splitter_.emplace(open_text(file_system_->open(file, stop_), source_name(file)),
                        source_name(file), options_->records_path,
                        options_->format == InputFormat::JsonLines);
      current_has_records_ = false;
    }
    const auto record = splitter_->next();
    if (!record) {
      if (file == standard_input) empty_standard_input_ = !current_has_records_;
      splitter_.reset();
      ++current_;
      continue;
    }
    current_has_records_ = true;
    // Reserved pages cost nothing until they are written.
    constexpr std::size_t slack = 64 << 10;
    const std::size_t needed = chunk.text.size() + record->text.size() + simdjson::SIMDJSON_PADDING;
    if (needed > chunk.text.capacity()) chunk.text.reserve(std::max(needed, chunk_bytes_ + slack));
    chunk.records.push_back({chunk.text.size(),
                             record->text.size(),
                             {static_cast<std::int32_t>(current_), record->line, record->element}});
    chunk.text += record->text;
  }
}

}  // namespace stowline
