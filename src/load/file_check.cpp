#include "load/file_check.hpp"

#include <algorithm>
#include <set>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "ledger/file_list.hpp"
#include "load/folder_partitions.hpp"
#include "load/new_files.hpp"
#include "schema/write_mode.hpp"

namespace stowline {
namespace {

class FileChecker {
 public:
  explicit FileChecker(const PackedLoad& load) : load_(load), partitions_(load.options) {
    is_by_partition_ =
        std::ranges::all_of(
            load.files,
            [&](const LoadedFile& file) { return !file.source || partitions_.of(file.below); }) &&
        std::ranges::any_of(load.files,
                            [](const LoadedFile& file) { return file.source.has_value(); });
  }

  [[nodiscard]] Predicate entries_needed() const {
    if (is_by_partition_) return {};
    std::vector<std::string> paths(load_.files.size());
    std::ranges::transform(load_.files, paths.begin(), &LoadedFile::path);
    return FileList::among(std::move(paths));
  }

  FileCheck run(FileList loaded, FileSystem& files) && {
    loaded_ = std::move(loaded);
    const std::vector<const LoadedFile*> distinct = drop_repeats();
    std::set<const LoadedFile*> wanted;
    for (const LoadedFile* file : distinct) {
      if (!file->source || !is_wanted(*file)) continue;
      wanted.insert(file);
      if (is_by_partition_) replaced_.insert(partitions_.of(file->below));
    }
    for (const LoadedFile* file : distinct) {
      const FileList::Entry* entry = loaded_.find(file->path);
      const bool is_touched =
          !file->source && entry != nullptr && entry->checksum == file->checksum;
      if (wanted.contains(file) || is_touched || replaced_.contains(partitions_.of(file->below))) {
        check_.to_record.push_back(file);
      } else if (file->source) {
        drop(*file);
      }
    }
    if (is_by_partition_) check_partitions(files);
    if (!skipped_.empty())
      check_.warnings.push_back(warning_of_files(skipped_, changed_and_skipped));
    return std::move(check_);
  }

 private:
  void drop(const LoadedFile& file) {
    check_.dropped_sources.resize(load_.sources.size());
    check_.dropped_sources.at(static_cast<std::size_t>(file.source.value())) = true;
  }

  // Packages that are committed together may hold the same file.
  std::vector<const LoadedFile*> drop_repeats() {
    std::vector<const LoadedFile*> distinct;
    for (const bool is_read : {true, false}) {
      for (const LoadedFile& file : load_.files) {
        if (file.source.has_value() != is_read) continue;
        const auto [first, is_first] = by_path_.try_emplace(file.path, &file);
        if (is_first) distinct.push_back(&file);
        if (is_first || !is_read) continue;
        if (first->second->checksum != file.checksum) {
          fail_at(ErrorKind::Data, {file.path},
                  "two of the packages hold this file, with different contents. Commit them one "
                  "by one");
        }
        drop(file);
      }
    }
    return distinct;
  }

  bool is_wanted(const LoadedFile& file) {
    const FileList::Entry* entry = loaded_.find(file.path);
    if (entry == nullptr) return true;
    if (entry->checksum == file.checksum) return false;
    // The change was known when the file was read.
    if (entry->checksum == file.follows) return true;
    if (contains(entry->earlier, file.checksum)) return false;
    const ChangedFiles rule = load_.options.changed_files.value_or(ChangedFiles::Refuse);
    if (rule == ChangedFiles::Refuse) refuse_changed_since_loaded(file.path, load_.table);
    if (rule == ChangedFiles::Skip) skipped_.push_back(file.path);
    return rule == ChangedFiles::Load;
  }

  void check_partitions(FileSystem& files) {
    if (load_.options.allow_partial) return;
    for (const FileList::Entry& entry : loaded_.entries()) {
      if (by_path_.contains(entry.path) || !replaced_.contains(partitions_.of(entry.below)))
        continue;
      fail_at(
          ErrorKind::Data, {std::string(entry.path)},
          "this file was loaded into a partition of {} that the package would replace, and the "
          "package was made without knowing of it. Load the input again, or pack it with --into",
          load_.table);
    }
    partitions_.refuse_strays(load_, files);
  }

  const PackedLoad& load_;
  FolderPartitions partitions_;
  bool is_by_partition_ = false;
  FileList loaded_;
  std::map<std::string_view, const LoadedFile*> by_path_;
  std::set<std::optional<std::string>> replaced_;
  std::vector<std::string> skipped_;
  FileCheck check_;
};

}  // namespace

void require_file_list(const TableOptions& options, const Capabilities& capabilities) {
  if (!options.new_files_only || capabilities.may_query) return;
  fail(ErrorKind::Usage,
       "new_files_only commits its list of files with the rows, which commit: free cannot do. Use "
       "commit: atomic");
}

FileCheck check_files(const PackedLoad& load, const Snapshot& snapshot, TableReader& reader,
                      FileSystem& files) {
  const TableOptions& options = load.options;
  const bool is_stored = snapshot.family(load.table).contains(load.table);
  // A replace of only the new files must go on passing over the others, as a cursor does.
  const bool starts_afresh = !is_stored || options.refresh || options.write_disposition.recreate ||
                             (write_mode(options) == WriteMode::Replace && !options.new_files_only);
  if (!starts_afresh && load.files.empty()) return {};
  FileChecker checker(load);
  FileCheck check = std::move(checker).run(
      starts_afresh ? FileList() : FileList(reader, snapshot, load.table, checker.entries_needed()),
      files);
  check.forgets_list = starts_afresh && !FileList(reader, snapshot, load.table).empty();
  return check;
}

}  // namespace stowline
