#include "io/object_listing.hpp"

#include <arrow/filesystem/filesystem.h>

#include <algorithm>
#include <map>
#include <utility>

#include "io/changed_file.hpp"
#include "io/object_store.hpp"
#include "io/pattern_walk.hpp"

namespace stowline {
namespace {

FolderEntry entry_of_object(const arrow::fs::FileInfo& info) {
  const std::int64_t written_at = info.mtime().time_since_epoch().count();
  return {.name = info.base_name(),
          .is_folder = info.IsDirectory(),
          .bytes = info.size(),
          .tag = written_at <= 0 ? "" : tag_of_times(0, written_at)};
}

std::string without_last_slashes(const std::string& path) {
  return path.substr(0, path.find_last_not_of('/') + 1);
}

// The objects below the URL `start`, which ends in a slash. What lies beside or above it is asked
// of the store each time, and is taken for missing if the credentials do not reach that far.
class BucketTree final : public FolderTree {
 public:
  BucketTree(std::shared_ptr<arrow::fs::FileSystem> store, std::string start,
             const std::string& given_url)
      : store_(std::move(store)), start_(std::move(start)) {
    const auto listing = list(start_, /*at_any_depth=*/true);
    require_read(given_url, listing.status());
    for (const arrow::fs::FileInfo& info : *listing) {
      if (info.IsFile())
        objects_.emplace(start_.substr(0, scheme_size) + info.path(), entry_of_object(info));
    }
  }

  [[nodiscard]] bool exists(const std::string& url) const override {
    if (url.starts_with(start_)) return objects_.contains(url) || has_objects_below(url);
    if (!is_in_same_bucket(url)) return false;
    const auto info = store_->GetFileInfo(url.substr(scheme_size));
    return info.ok() && info->type() != arrow::fs::FileType::NotFound;
  }

  [[nodiscard]] FolderEntry entry_at(const std::string& url) const override {
    if (has_objects_below(url)) return {.is_folder = true};
    const auto found = objects_.find(url);
    return found == objects_.end() ? FolderEntry() : found->second;
  }

  [[nodiscard]] std::vector<FolderEntry> entries_of(const std::string& folder) const override {
    const std::string prefix = joined_path(folder, "");
    if (!prefix.starts_with(start_)) return unlisted_entries_of(prefix);
    std::vector<FolderEntry> entries;
    auto next = objects_.lower_bound(prefix);
    while (next != objects_.end() && next->first.starts_with(prefix)) {
      const std::size_t slash = next->first.find('/', prefix.size());
      if (slash == std::string::npos) {
        entries.push_back((next++)->second);
        continue;
      }
      // Two slashes in a row make a folder with no name, which a path could not spell.
      const std::string name = next->first.substr(prefix.size(), slash - prefix.size());
      entries.push_back({.name = name.empty() ? "/" : name, .is_folder = true});
      // This passes over all that is in that folder, as `0` is the character after `/`.
      next = objects_.lower_bound(prefix + name + '0');
    }
    return entries;
  }

  [[nodiscard]] std::string real_name(const std::string& url) const override {
    return url.ends_with("//") ? url : without_last_slashes(url);
  }

 private:
  [[nodiscard]] arrow::Result<arrow::fs::FileInfoVector> list(const std::string& folder,
                                                              bool at_any_depth) const {
    arrow::fs::FileSelector below;
    below.base_dir = without_last_slashes(folder).substr(scheme_size);
    below.recursive = at_any_depth;
    below.allow_not_found = true;
    return store_->GetFileInfo(below);
  }

  [[nodiscard]] bool has_objects_below(const std::string& url) const {
    const std::string prefix = joined_path(url, "");
    const auto first = objects_.lower_bound(prefix);
    return first != objects_.end() && first->first.starts_with(prefix);
  }

  [[nodiscard]] bool is_in_same_bucket(const std::string& url) const {
    return url.starts_with(start_.substr(0, start_.find('/', scheme_size) + 1));
  }

  [[nodiscard]] std::vector<FolderEntry> unlisted_entries_of(const std::string& folder) const {
    if (!is_in_same_bucket(folder)) return {};
    const auto listing = list(folder, /*at_any_depth=*/false).ValueOr(arrow::fs::FileInfoVector());
    std::vector<FolderEntry> entries(listing.size());
    std::ranges::transform(listing, entries.begin(), entry_of_object);
    return entries;
  }

  std::shared_ptr<arrow::fs::FileSystem> store_;
  std::string start_;
  /// By URL.
  std::map<std::string, FolderEntry> objects_;
};

}  // namespace

FoundFiles find_objects(const std::string& url) {
  const auto store = store_of(url);
  const std::string path = without_last_slashes(url).substr(scheme_size);
  // One object needs no listing, and so no right to list.
  if (path.find_first_of("*?") == std::string::npos && path.find('/') != std::string::npos) {
    const auto info = store->GetFileInfo(path);
    require_read(url, info.status());
    if (info->IsFile()) {
      const std::string name = url.substr(0, scheme_size) + info->path();
      const FolderEntry entry = entry_of_object(*info);
      return {.files = {{.name = name,
                         .bytes = entry.bytes,
                         .below = entry.name,
                         .real_name = name,
                         .tag = entry.tag}}};
    }
  }
  const auto wildcard = url.find_first_of("*?[");
  const std::size_t fixed =
      wildcard == std::string::npos ? url.size() : url.rfind('/', wildcard) + 1;
  const std::string start = without_last_slashes(url.substr(0, fixed)) + '/';
  return walk_pattern(BucketTree(store, start, url), start, url.substr(fixed));
}

}  // namespace stowline
