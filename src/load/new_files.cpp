#include "load/new_files.hpp"

#include <set>
#include <utility>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/file_content.hpp"
#include "load/folder_partitions.hpp"
#include "schema/write_mode.hpp"

namespace stowline {
namespace {

// Warehouses and manifests hold only UTF-8, and a name need not be.
std::string storable_path(const std::string& path) {
  return is_utf8(path) ? path : "hex:" + to_hex(path);
}

bool skips_loaded_files(const TableOptions& options) {
  return options.new_files_only && !options.write_disposition.recreate && !options.refresh;
}

class FileChooser {
 public:
  FileChooser(TableInput& input, FileList loaded)
      : input_(input), options_(input.options), loaded_(std::move(loaded)), partitions_(options_) {}

  void run(FileSystem& files, const Workers& workers) {
    const bool is_by_partition = std::ranges::all_of(input_.files, [&](const InputFile& file) {
      return partitions_.of(file.below).has_value();
    });
    if (!is_by_partition) refuse_partial();
    find_checksums(files, workers);
    choose();
    if (is_by_partition) complete_partitions();
    keep_chosen();
  }

 private:
  struct Candidate {
    const FileList::Entry* entry = nullptr;
    /// Empty while its size and its tag say that it is as it was loaded.
    std::string checksum;
    bool is_read = false;

    [[nodiscard]] bool has_changed() const {
      return entry != nullptr && !checksum.empty() && checksum != entry->checksum;
    }
  };

  void refuse_partial() const {
    if (!skips_loaded_files(options_) || options_.allow_partial || !absence_deletes(options_))
      return;
    fail(ErrorKind::Data,
         "new_files_only leaves out the files that were loaded before, and {} takes what the load "
         "lacks out of {}. If that is meant, set allow_partial: true",
         name_of(write_mode(options_)), input_.table.name);
  }

  void find_checksums(FileSystem& files, const Workers& workers) {
    std::vector<std::size_t> unknown;
    candidates_.reserve(input_.files.size());
    const FileList::Entry* entry = nullptr;
    for (const InputFile& file : input_.files) {
      entry = loaded_.find(storable_path(file.real_name), entry);
      if (entry == nullptr || file.tag.empty() || entry->tag != file.tag ||
          entry->bytes != file.bytes)
        unknown.push_back(candidates_.size());
      candidates_.push_back({.entry = entry});
    }
    for_each_index(workers, unknown.size(), [&](std::size_t i) {
      candidates_[unknown[i]].checksum =
          content_checksum(input_.files[unknown[i]], files, workers.stop);
    });
  }

  void choose() {
    const ChangedFiles rule = options_.changed_files.value_or(ChangedFiles::Refuse);
    for (std::size_t i = 0; i < candidates_.size(); ++i) {
      Candidate& file = candidates_[i];
      if (file.has_changed() && rule == ChangedFiles::Refuse)
        refuse_changed_since_loaded(input_.files[i].name, input_.table.name);
      file.is_read = file.entry == nullptr || (file.has_changed() && rule == ChangedFiles::Load);
    }
  }

  void complete_partitions() {
    std::set<std::optional<std::string>> replaced;
    for (std::size_t i = 0; i < candidates_.size(); ++i) {
      if (candidates_[i].is_read) replaced.insert(partitions_.of(input_.files[i].below));
    }
    std::set<const FileList::Entry*> present;
    std::vector<std::string> unskipped;
    for (std::size_t i = 0; i < candidates_.size(); ++i) {
      Candidate& file = candidates_[i];
      if (!replaced.contains(partitions_.of(input_.files[i].below))) continue;
      if (!std::exchange(file.is_read, true) && file.has_changed())
        unskipped.push_back(input_.files[i].name);
      present.insert(file.entry);
    }
    warn(unskipped, "changed, and loaded again with the rest of the partition");
    std::vector<std::string> gone;
    for (const FileList::Entry& entry : loaded_.entries()) {
      if (!replaced.contains(partitions_.of(entry.below)) || present.contains(&entry)) continue;
      input_.listed.push_back({.path = std::string(entry.path),
                               .below = std::string(entry.below),
                               .follows = std::string(entry.checksum)});
      gone.emplace_back(entry.path);
    }
    std::ranges::sort(gone);
    warn(gone, "no longer in the input, so the partition is replaced without those rows");
  }

  void warn(const std::vector<std::string>& names, std::string_view what) {
    if (!names.empty()) input_.warnings.push_back(warning_of_files(names, what));
  }

  void keep_chosen() {
    std::vector<InputFile> chosen;
    std::vector<std::string> skipped;
    for (std::size_t i = 0; i < candidates_.size(); ++i) {
      const Candidate& candidate = candidates_[i];
      InputFile& file = input_.files[i];
      if (!candidate.is_read && candidate.has_changed()) {
        skipped.push_back(file.name);
        continue;
      }
      // One that was only written again gets its new tag, and need not be opened the next time.
      if (!candidate.is_read && (candidate.checksum.empty() || file.tag.empty())) continue;
      const std::string follows(candidate.entry != nullptr ? candidate.entry->checksum : "");
      LoadedFile& listed = input_.listed.emplace_back(
          LoadedFile{.path = storable_path(file.real_name),
                     .below = is_utf8(file.below) ? file.below : printable(file.below),
                     .bytes = file.bytes.value_or(0),
                     .tag = file.tag,
                     .checksum = candidate.checksum.empty() ? follows : candidate.checksum,
                     .follows = follows});
      if (!candidate.is_read) continue;
      listed.source = static_cast<std::int32_t>(chosen.size());
      chosen.push_back(std::move(file));
    }
    warn(skipped, changed_and_skipped);
    if (chosen.size() < input_.files.size()) {
      input_.assumed.push_back(
          fmt::format("files that were loaded before, and are not read: {} of {}",
                      input_.files.size() - chosen.size(), input_.files.size()));
    }
    input_.files = std::move(chosen);
  }

  TableInput& input_;
  const TableOptions& options_;
  FileList loaded_;
  FolderPartitions partitions_;
  /// One for each of the input's files.
  std::vector<Candidate> candidates_;
};

}  // namespace

bool looks_at_file_list(const TableOptions& options) {
  return options.new_files_only || options.refresh || write_mode(options) == WriteMode::Replace;
}

void choose_new_files(TableInput& input, FileSystem& files, const Workers& workers) {
  FileList loaded = std::exchange(input.sight.files, {});
  const TableOptions& options = input.options;
  if (input.sight.is_applied || input.files.empty() || (!options.new_files_only && loaded.empty()))
    return;
  const auto stream = std::ranges::find_if(
      input.files, [](const InputFile& file) { return !file.bytes || file.is_standard_input(); });
  if (stream != input.files.end()) {
    if (!options.new_files_only) return;
    fail(ErrorKind::Usage,
         "new_files_only takes files that can be known again, and {} is none. Leave the option "
         "out, or name the load with --trx-id",
         printable(stream->shown_name()));
  }
  if (!skips_loaded_files(options)) loaded = {};
  FileChooser(input, std::move(loaded)).run(files, workers);
}

void require_listed_content(const TableInput& input, const Workers& workers) {
  for_each_index(workers, input.listed.size(), [&](std::size_t i) {
    const LoadedFile& file = input.listed[i];
    if (file.source)
      require_same_content(input.files.at(static_cast<std::size_t>(*file.source)), file.checksum);
  });
}

std::string warning_of_files(const std::vector<std::string>& names, std::string_view what) {
  return fmt::format("{}{}: {}", printable(names.front()),
                     names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "", what);
}

void refuse_changed_since_loaded(const std::string& file, const std::string& table) {
  fail_at(ErrorKind::Data, {file},
          "this file has changed since it was loaded into {}. Set changed_files: load to load it "
          "again, or skip to leave it out",
          table);
}

}  // namespace stowline
