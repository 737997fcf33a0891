#include "read/input_files.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "base/fail.hpp"
#include "base/file_system.hpp"
#include "base/text.hpp"

namespace stowline {
namespace {

bool has_wildcard(std::string_view text) {
  return text.find_first_of("*?[") != std::string_view::npos;
}

bool is_present(const Path& path) {
  std::error_code unreadable;
  return std::filesystem::exists(path, unreadable);
}

bool is_folder(const Path& path) {
  std::error_code unreadable;
  return std::filesystem::is_directory(path.empty() ? "." : path, unreadable);
}

// Dot files, and markers such as Spark's `_SUCCESS`, lie among the data without being data.
bool is_hidden(const Path& path) {
  const std::string name = path.filename().string();
  return name.starts_with('.') ||
         (name.starts_with('_') && !path.has_extension() && !is_folder(path));
}

std::vector<Path> entries_of(const Path& folder) {
  if (!is_folder(folder)) return {};
  std::vector<Path> entries = local_file_system().list(folder.empty() ? "." : folder);
  for (Path& entry : entries) entry = folder / entry.filename();
  return entries;
}

void collect_files(const Path& path, std::vector<Path>& files) {
  if (!is_folder(path)) return files.push_back(path);
  for (const Path& entry : entries_of(path)) {
    // A link to a folder could lead in a circle.
    if (!is_hidden(entry) && !(is_folder(entry) && std::filesystem::is_symlink(entry)))
      collect_files(entry, files);
  }
}

void match_pattern(const Path& base, Path::iterator part, const Path::iterator& end,
                   std::vector<Path>& files) {
  if (part == end) {
    if (is_present(base)) collect_files(base, files);
    return;
  }
  const std::string name = part->string();
  if (!has_wildcard(name) || is_present(base / name))
    return match_pattern(base / name, std::next(part), end, files);
  if (name == "**") match_pattern(base, std::next(part), end, files);
  for (const Path& entry : entries_of(base)) {
    if (name == "**") {
      if (!is_hidden(entry) && is_folder(entry) && !std::filesystem::is_symlink(entry))
        match_pattern(entry, part, end, files);
    } else if (::fnmatch(name.c_str(), entry.filename().c_str(), FNM_PERIOD) == 0 &&
               (!is_hidden(entry) || name[0] != '*')) {
      match_pattern(entry, std::next(part), end, files);
    }
  }
}

}  // namespace

std::vector<std::string> expand_inputs(const std::vector<std::string>& inputs) {
  std::vector<std::string> files;
  std::set<Path> seen;
  for (const std::string& input : inputs) {
    if (const auto scheme = input.find("://"); scheme != std::string::npos) {
      fail(ErrorKind::Usage,
           "{}:// inputs are not supported; copy the files here, or pipe them to -",
           printable(input.substr(0, scheme)));
    }
    std::vector<Path> matches;
    const Path pattern(input);
    if (input == standard_input) {
      matches.push_back(pattern);
    } else {
      match_pattern({}, pattern.begin(), pattern.end(), matches);
    }
    if (matches.empty()) {
      fail(ErrorKind::Usage, "no file matches {}; check the path, which is taken from {}",
           shown(input), printable(std::filesystem::current_path().string()));
    }
    for (const Path& match : matches) {
      if (seen.insert(std::filesystem::absolute(match).lexically_normal()).second)
        files.push_back(match.string());
    }
  }
  return files;
}

bool is_single_file(const std::string& input) {
  if (input == standard_input || is_folder(input)) return false;
  return !has_wildcard(input) || is_present(input);
}

std::string file_stem(const std::string& file) {
  Path name = Path(file).filename();
  const std::string ending = ascii_lower(name.extension().string());
  if (ending == ".gz" || ending == ".gzip" || ending == ".zst" || ending == ".zstd")
    name = name.stem();
  return name.stem().string();
}

}  // namespace stowline
