#pragma once

// Finds the files that a table's `input` names: paths, folders, patterns, URLs and standard input.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stowline {

/// What shows that a local file has changed.
struct FileVersion {
  std::int64_t bytes = 0;
  std::int64_t written_at = 0;  ///< In nanoseconds.

  bool operator==(const FileVersion&) const = default;
};

struct InputFile {
  /// A path, a URL, or `-`.
  std::string name;
  /// None for a pipe, which can be read only once.
  std::optional<std::int64_t> bytes;
  /// As it was listed. None for a pipe, and for an object in a store.
  std::optional<FileVersion> version = std::nullopt;
  /// Its path below the given folder or the pattern's fixed start; for a file given by itself,
  /// its name.
  std::string below{};
  /// The same whichever way led to it: its URL, or its full path with no link in it.
  std::string real_name{};
  /// Its times as they were listed, which a write changes. Empty where one might not.
  std::string tag{};

  [[nodiscard]] bool is_standard_input() const { return name == "-"; }
  [[nodiscard]] std::string shown_name() const {
    return is_standard_input() ? "standard input" : name;
  }
};

/// What one input names, in no order.
struct FoundFiles {
  std::vector<InputFile> files;
  /// The paths below its start that are not data. A folder's ends in a slash.
  std::vector<std::string> left_out;
};

/// The files that paths, URLs, folders and patterns name: in the order given, in natural order
/// within each, and none twice, even through links. One that names no file is a usage error.
/// `notes` gets a line for each input of which something was left out.
std::vector<InputFile> expand_inputs(const std::vector<std::string>& inputs,
                                     std::vector<std::string>* notes = nullptr);

inline bool has_wildcard(std::string_view text) {
  return text.find_first_of("*?[") != std::string_view::npos;
}

/// Whether `input` names exactly one file by itself.
bool is_single_file(const std::string& input);

bool has_compression_ending(const std::string& file);
/// A file's name without its folder, its format's ending and its compression's ending.
std::string file_stem(const std::string& file);
/// That format's ending in lower case, such as `.csv`.
std::string format_ending(const std::string& file);

}  // namespace stowline
