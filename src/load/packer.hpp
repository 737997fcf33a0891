#pragma once

// The first half of a load: reads the input into a package, a folder of Parquet files that is ready
// to commit.

#include <deque>

#include "formats/normalizer.hpp"
#include "load/environment.hpp"
#include "load/progress_meter.hpp"
#include "load/table_input.hpp"

namespace stowline {

/// Writes the parts of a package into a folder.
class Packer {
 public:
  Packer(FileSystem& files, Path folder, std::string package_id, const RunOptions& options,
         ProgressMeter& meter, PartUse use = PartUse::ReadOnce);

  /// Reads the files of each table that is not yet applied.
  void read(const TableInputs& inputs);
  /// Reads one table's files. Its chunks from elsewhere have the source that follows them.
  Normalizer& read(const TableInput& input, const std::string& further_source = {});
  /// The manifest, not yet sealed.
  Manifest finish();
  /// The records that were kept of a table that was read blind.
  [[nodiscard]] std::vector<RecordCopy> copies_of(const TableInput& input) const;

 private:
  FileSystem* files_;
  Path folder_;
  Manifest manifest_;
  NormalizeSettings settings_;
  ProgressMeter* meter_;
  std::deque<Normalizer> normalizers_;
  std::vector<const TableInput*> inputs_;
};

/// Makes a table's parts again from the copies of its records, now that its json columns are known.
PackedLoad pack_again(const PackedLoad& load, const std::vector<RecordCopy>& copies,
                      JsonColumns json_columns, FileSystem& files, const Path& stem,
                      const Workers& workers);

}  // namespace stowline
