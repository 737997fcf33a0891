#include "io/pattern_walk.hpp"

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include "base/fail.hpp"
#include "base/file_system.hpp"
#include "base/letters.hpp"
#include "io/folder_rules.hpp"

namespace stowline {
namespace {

// A file of this name in a folder called `metadata` makes an Iceberg table.
bool is_iceberg_metadata(std::string_view name) {
  if (name.starts_with('v')) name.remove_prefix(1);
  return (name.ends_with(".metadata.json") || name.ends_with(".metadata.json.gz")) &&
         is_digit(name.front());
}

// Each folder is entered once for each part of the pattern, so a circle of links ends.
class PatternWalk {
 public:
  PatternWalk(const FolderTree& tree, std::string start, const Path& pattern)
      : tree_(tree), start_(std::move(start)) {
    for (const Path& part : pattern) {
      const std::string next = joined_path(start_, part.string());
      if (parts_.empty() && (!has_wildcard(part.string()) || tree_.exists(next))) {
        start_ = next;
      } else {
        parts_.push_back(part.string());
      }
    }
  }

  FoundFiles run() && {
    if (parts_.empty() && !tree_.entry_at(start_).is_folder) {
      if (tree_.exists(start_)) {
        add_file(start_, tree_.real_name(start_), tree_.entry_at(start_));
        found_.files.front().below = Path(start_).filename().string();
      }
      return std::move(found_);
    }
    start_ = joined_path(start_, "");
    match(start_, 0);
    for (; !links_.empty(); links_.pop_front()) collect(links_.front());
    refuse_tables_below();
    if (!found_.files.empty()) refuse_table_above();
    return std::move(found_);
  }

 private:
  [[nodiscard]] std::string_view table_format_at(const std::string& folder) const {
    if (tree_.exists(joined_path(folder, "_delta_log"))) return "Delta";
    if (tree_.exists(joined_path(folder, ".hoodie"))) return "Hudi";
    const auto metadata = tree_.entries_of(joined_path(folder, "metadata"));
    return std::ranges::any_of(metadata, is_iceberg_metadata, &FolderEntry::name) ? "Iceberg" : "";
  }

  void refuse_if_table(const std::string& folder) const {
    const std::string_view format = table_format_at(folder);
    if (format.empty()) return;
    fail_at(ErrorKind::Data, {folder.empty() ? "." : folder},
            "this is a table in the {0} format, whose files are not its rows: they also hold rows "
            "that were deleted or replaced. Export it with a tool that reads {0}, and load that",
            format);
  }

  // Looks once at each folder on the way from the start to a file.
  void refuse_tables_below() const {
    std::set<std::string_view> seen;
    std::optional<std::string_view> last;
    for (const InputFile& file : found_.files) {
      const auto own = std::string_view(file.below).substr(0, file.below.rfind('/') + 1);
      if (std::exchange(last, own) == own) continue;
      for (std::string_view folder = own;; folder.remove_suffix(1)) {
        folder = folder.substr(0, folder.rfind('/') + 1);
        if (!seen.insert(folder).second) break;
        refuse_if_table(start_ + std::string(folder));
        if (folder.empty()) break;
      }
    }
  }

  // The start may be one partition of a table, or Iceberg's folder of data.
  void refuse_table_above() const {
    Path folder = tree_.real_name(start_);
    while (folder.filename() == "data" ||
           folder.filename().string().find('=') != std::string::npos) {
      folder = folder.parent_path();
      refuse_if_table(folder.string());
    }
  }

  [[nodiscard]] std::string below_start(const std::string& path) const {
    return path.substr(start_.size());
  }

  void add_file(std::string path, std::string real, FolderEntry entry) {
    std::string below = below_start(path);
    found_.files.push_back({.name = std::move(path),
                            .bytes = entry.bytes,
                            .version = entry.version,
                            .below = std::move(below),
                            .real_name = std::move(real),
                            .tag = std::move(entry.tag)});
  }

  void leave_out(const std::string& folder, const FolderEntry& entry) {
    found_.left_out.push_back(below_start(joined_path(folder, entry.name)) +
                              (entry.is_folder ? "/" : ""));
  }

  // A broken link is collected too, so that reading it fails by its name.
  void collect(const std::string& path) {
    FolderEntry entry = tree_.entry_at(path.empty() ? "." : path);
    const std::string real = tree_.real_name(path);
    if (!entry.is_folder) return add_file(path, real, std::move(entry));
    if (!visited_.emplace(real, parts_.size()).second) return;
    for (FolderEntry& inner : tree_.entries_of(path)) {
      is_no_data(inner.name, inner.is_folder) ? leave_out(path, inner)
                                              : collect(path, real, std::move(inner));
    }
  }

  void collect(const std::string& folder, const std::string& real_folder, FolderEntry entry) {
    std::string path = joined_path(folder, entry.name);
    if (entry.is_link) return links_.push_back(std::move(path));
    if (entry.is_folder) return collect(path);
    std::string real = joined_path(real_folder, entry.name);
    add_file(std::move(path), std::move(real), std::move(entry));
  }

  void match(const std::string& base, std::size_t part) {
    if (part == parts_.size()) {
      if (base.empty() || tree_.exists(base)) collect(base);
      return;
    }
    const std::string& name = parts_[part];
    if (!has_wildcard(name) || tree_.exists(joined_path(base, name)))
      return match(joined_path(base, name), part + 1);
    if (name == "**") return match_any_depth(base, part);
    const bool is_last = part + 1 == parts_.size();
    const std::string real = tree_.real_name(base);
    for (FolderEntry& entry : tree_.entries_of(base)) {
      if (!is_last && !entry.is_folder) continue;
      const NameMatch taken = match_name(name, entry.name, entry.is_folder);
      if (taken == NameMatch::LeftOut) leave_out(base, entry);
      if (taken != NameMatch::Yes) continue;
      is_last ? collect(base, real, std::move(entry))
              : match(joined_path(base, entry.name), part + 1);
    }
  }

  void match_any_depth(const std::string& base, std::size_t part) {
    if (!visited_.emplace(tree_.real_name(base), part).second) return;
    match(base, part + 1);
    for (const FolderEntry& entry : tree_.entries_of(base)) {
      if (!entry.is_folder) continue;
      is_no_data(entry.name, /*is_folder=*/true)
          ? leave_out(base, entry)
          : match_any_depth(joined_path(base, entry.name), part);
    }
  }

  const FolderTree& tree_;
  /// The pattern up to its first wildcard, and its parts from there.
  std::string start_;
  std::vector<std::string> parts_;
  std::set<std::pair<std::string, std::size_t>> visited_;
  /// They are followed last, so that a file keeps the columns of the folders that it lies in.
  std::deque<std::string> links_;
  FoundFiles found_;
};

}  // namespace

std::string joined_path(const std::string& folder, const std::string& name) {
  std::string path;
  path.reserve(folder.size() + 1 + name.size());
  path += folder;
  if (!folder.empty() && !folder.ends_with('/')) path += '/';
  path += name;
  return path;
}

FoundFiles walk_pattern(const FolderTree& tree, const std::string& start,
                        const std::string& pattern) {
  return PatternWalk(tree, start, pattern).run();
}

}  // namespace stowline
