#pragma once

// Finds the files that a path or a pattern names. A disk and a bucket each show themselves as a
// `FolderTree`, so that one set of rules serves both.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/input_files.hpp"

namespace stowline {

struct FolderEntry {
  std::string name;
  bool is_link = false;
  bool is_folder = false;
  /// These three are as in `InputFile`.
  std::optional<std::int64_t> bytes;
  std::optional<FileVersion> version;
  std::string tag;
};

/// A folder's path may end in a slash.
class FolderTree {
 public:
  virtual ~FolderTree() = default;

  /// False also for what may not be looked at.
  [[nodiscard]] virtual bool exists(const std::string& path) const = 0;
  /// What is missing counts as a file with no size.
  [[nodiscard]] virtual FolderEntry entry_at(const std::string& path) const = 0;
  /// None for a file, or for what is missing.
  [[nodiscard]] virtual std::vector<FolderEntry> entries_of(const std::string& folder) const = 0;
  /// One name for all the ways to a file or a folder.
  [[nodiscard]] virtual std::string real_name(const std::string& path) const = 0;
};

/// `folder/name`, or `name` alone if the folder is empty.
std::string joined_path(const std::string& folder, const std::string& name);

/// The files that `pattern` matches from the folder `start`, and those in the folders that it
/// matches. A part of it that is the very name of something is no pattern there. Links are
/// followed, and a file is there for each way to it, the direct one first. Refuses the files of a
/// Delta, Iceberg or Hudi table.
FoundFiles walk_pattern(const FolderTree& tree, const std::string& start,
                        const std::string& pattern);

}  // namespace stowline
