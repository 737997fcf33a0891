#include "load/packer.hpp"

#include "base/clock.hpp"
#include "base/fail.hpp"
#include "load/new_files.hpp"

namespace stowline {

Packer::Packer(FileSystem& files, Path folder, std::string package_id, const RunOptions& options,
               ProgressMeter& meter, PartUse use)
    : files_(&files),
      folder_(std::move(folder)),
      manifest_{.package_id = std::move(package_id), .created_at = now_micros()},
      settings_{.workers = Budget(options).workers(),
                .chunk_bytes = Budget(options).chunk_bytes(),
                .write_rejects = !options.dry_run},
      meter_(&meter) {
  settings_.part_use = use;
  settings_.on_chunk = [&meter](std::int64_t bytes, std::int64_t rows) {
    meter.update([&](Progress& progress) {
      progress.bytes_read += bytes;
      progress.rows_read += rows;
    });
  };
}

void Packer::read(const TableInputs& inputs) {
  std::optional<std::int64_t> total = 0;
  for (const TableInput& input : inputs) {
    if (input.sight.is_applied) continue;
    for (const InputFile& file : input.files)
      total = total && file.bytes ? std::optional(*total + *file.bytes) : std::nullopt;
  }
  meter_->update([&](Progress& progress) { progress.bytes_total = total; });
  for (const TableInput& input : inputs) {
    if (!input.sight.is_applied) read(input);
  }
}

Normalizer& Packer::read(const TableInput& input, const std::string& further_source) {
  std::vector<std::string> sources(input.files.size());
  std::ranges::transform(input.files, sources.begin(), &InputFile::shown_name);
  std::vector<std::string> paths(input.files.size());
  std::ranges::transform(input.files, paths.begin(), &InputFile::below);
  if (!further_source.empty()) sources.push_back(further_source);
  const Path stem = folder_ / fmt::format("part-{}", normalizers_.size());
  inputs_.push_back(&input);
  settings_.copies_records = input.sight.is_blind && input.options.layout == Layout::Linked &&
                             !input.options.write_disposition.recreate;
  Normalizer& normalizer = normalizers_.emplace_back(
      ShapeRules(input.table.name, input.options, input.sight.json_columns), std::move(sources),
      std::move(paths), *files_, stem, settings_);
  normalizer.read_files(input.files);
  require_listed_content(input, settings_.workers);
  return normalizer;
}

Manifest Packer::finish() {
  for (std::size_t i = 0; i < normalizers_.size(); ++i)
    add_what_was_listed(*inputs_[i], manifest_.loads.emplace_back(normalizers_[i].finish()));
  return std::move(manifest_);
}

std::vector<RecordCopy> Packer::copies_of(const TableInput& input) const {
  const auto found = std::ranges::find(inputs_, &input);
  return found == inputs_.end() ? std::vector<RecordCopy>()
                                : normalizers_[found - inputs_.begin()].copies();
}

PackedLoad pack_again(const PackedLoad& load, const std::vector<RecordCopy>& copies,
                      JsonColumns json_columns, FileSystem& files, const Path& stem,
                      const Workers& workers) {
  // The bad records were set aside the first time, and are now only passed over.
  TableOptions options = load.options;
  options.rejects = load.rejected > 0 ? "rejects" : "";
  Normalizer normalizer(ShapeRules(load.table, options, std::move(json_columns)), load.sources,
                        load.source_paths, files, stem,
                        {.workers = workers, .write_rejects = false});
  normalizer.read_copies(copies);
  PackedLoad made = normalizer.finish();
  if (made.rejected > load.rejected) {
    fail(ErrorKind::Data,
         "some records do not suit the json columns of {}, which could not be seen when they were "
         "read. Load the input again",
         load.table);
  }
  PackedLoad again = load;
  again.tables = std::move(made.tables);
  again.segments = std::move(made.segments);
  again.folder_columns = std::move(made.folder_columns);
  again.rejected = made.rejected;
  again.non_finite = made.non_finite;
  return again;
}

}  // namespace stowline
