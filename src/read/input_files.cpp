#include "read/input_files.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <span>
#include <unordered_set>

#include "base/fail.hpp"
#include "base/file_system.hpp"
#include "base/text.hpp"
#include "read/object_store.hpp"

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

using Parts = std::span<const std::string>;

bool is_hidden_object(Parts path) {
  const std::string& name = path.front();
  return name.starts_with('.') ||
         (path.size() == 1 && name.starts_with('_') && !Path(name).has_extension());
}

bool parts_match(Parts pattern, Parts path) {
  if (path.empty()) return pattern.empty();
  if (pattern.empty()) return !is_hidden_object(path) && parts_match(pattern, path.subspan(1));
  if (pattern.front() == "**") {
    return parts_match(pattern.subspan(1), path) ||
           (!is_hidden_object(path) && parts_match(pattern, path.subspan(1)));
  }
  return ::fnmatch(pattern.front().c_str(), path.front().c_str(), FNM_PERIOD) == 0 &&
         (!is_hidden_object(path) || pattern.front()[0] != '*') &&
         parts_match(pattern.subspan(1), path.subspan(1));
}

std::vector<InputFile> find_local_files(const Path& pattern) {
  std::vector<Path> matches;
  match_pattern({}, pattern.begin(), pattern.end(), matches);
  std::vector<InputFile> files;
  files.reserve(matches.size());
  for (const Path& match : matches) {
    std::error_code is_pipe;
    const auto bytes = static_cast<std::int64_t>(std::filesystem::file_size(match, is_pipe));
    files.push_back({match.string(), is_pipe ? std::nullopt : std::optional(bytes)});
  }
  return files;
}

Path without_compression(const std::string& file) {
  const Path name = Path(file).filename();
  const std::string ending = ascii_lower(name.extension().string());
  return ending == ".gz" || ending == ".gzip" || ending == ".zst" || ending == ".zstd" ? name.stem()
                                                                                       : name;
}

}  // namespace

std::vector<InputFile> expand_inputs(const std::vector<std::string>& inputs) {
  std::vector<InputFile> files;
  const Path here = std::filesystem::current_path();
  std::unordered_set<std::string> seen;
  for (const std::string& input : inputs) {
    std::vector<InputFile> matches = {{input}};
    if (!matches.front().is_standard_input())
      matches = is_url(input) ? find_objects(input) : find_local_files(input);
    if (matches.empty()) {
      fail(ErrorKind::Usage, "no file matches {}; check the path{}", shown(input),
           is_url(input) ? "" : ", which is taken from " + printable(here.string()));
    }
    for (InputFile& match : matches) {
      if (seen.insert((here / match.name).lexically_normal().string()).second)
        files.push_back(std::move(match));
    }
  }
  return files;
}

bool path_matches(const std::string& pattern, const std::string& path) {
  return parts_match(pattern.empty() ? std::vector<std::string>() : split(pattern, "/"),
                     split(path, "/"));
}

bool is_single_file(const std::string& input) {
  if (InputFile{input}.is_standard_input() || is_folder(input) ||
      (is_url(input) && !Path(input).has_extension()))
    return false;
  return !has_wildcard(input) || is_present(input);
}

std::string file_stem(const std::string& file) {
  return without_compression(file).stem().string();
}

std::string format_ending(const std::string& file) {
  return ascii_lower(without_compression(file).extension().string());
}

}  // namespace stowline
