#pragma once

// The way into reading: turns one table's input, in any format, into a package's Parquet files
// (parts). Input is cut into chunks in order, and workers pack them at once. The file system and
// the options must outlive a normalizer.

#include <mutex>

#include "base/file_system.hpp"
#include "base/parallel.hpp"
#include "formats/chunk_packer.hpp"
#include "formats/open_source.hpp"
#include "formats/record_copies.hpp"
#include "package/rejects_file.hpp"

namespace stowline {

struct NormalizeSettings {
  Workers workers;
  std::size_t chunk_bytes = 0;
  /// A dry run counts rejected records without writing their file.
  bool write_rejects = true;
  /// The stored tables are unknown, so the records are kept as they came, too.
  bool copies_records = false;
  PartUse part_use = PartUse::ReadOnce;
  /// For input that must be held whole. Empty means beside the parts.
  Path spool;
  /// Told of the bytes and rows that each chunk has added.
  std::function<void(std::int64_t bytes, std::int64_t rows)> on_chunk;
};

/// Makes the parts of one root table. Their files have names that start with `stem`.
class Normalizer {
 public:
  /// `sources` are the names by which messages speak of a `Place`'s source. `paths` are the first
  /// ones' paths below their input's start, which may give their records fields.
  Normalizer(ShapeRules rules, std::vector<std::string> sources, std::vector<std::string> paths,
             FileSystem& files, const Path& stem, NormalizeSettings settings);

  /// Reads the first sources on every worker.
  void read_files(const std::vector<InputFile>& inputs);
  /// Reads the records that another normalizer has copied.
  void read_copies(const std::vector<RecordCopy>& copies);
  /// The work on the next chunk. Jobs may run at once, in any order.
  Job job_for(Chunk chunk);
  /// Once every job has run.
  PackedLoad finish();
  /// In order, once every job has run. There are none unless every chunk has one.
  [[nodiscard]] std::vector<RecordCopy> copies() const;

  [[nodiscard]] const ShapeRules& rules() const { return rules_; }

 private:
  void collect(std::size_t index, PackedChunk finished);

  ShapeRules rules_;
  FileFields file_fields_;
  Path stem_;
  NormalizeSettings settings_;
  Reading reading_;
  RowIds::Seed seed_ = RowIds::Seed::random();
  std::size_t started_ = 0;

  std::mutex mutex_;
  RejectsFile rejects_;
  PackedLoad load_;
  std::map<std::size_t, PackedChunk> waiting_;
  std::map<std::size_t, RecordCopy> copies_;
  std::vector<RecordWarning> warnings_;
  std::size_t collected_ = 0;
  std::int64_t bytes_told_ = 0;
  Assumptions assumptions_;
  /// For each column that folders give: its values, less those that they gave.
  std::map<std::string, std::int64_t> own_values_;
};

}  // namespace stowline
