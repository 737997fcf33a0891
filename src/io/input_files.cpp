#include "io/input_files.hpp"

#include <algorithm>
#include <deque>

#include "base/fail.hpp"
#include "base/file_system.hpp"
#include "base/text.hpp"
#include "base/text_index.hpp"
#include "io/changed_file.hpp"
#include "io/folder_rules.hpp"
#include "io/local_files.hpp"
#include "io/natural_order.hpp"
#include "io/object_listing.hpp"

namespace stowline {
namespace {

bool is_present(const Path& path) {
  std::error_code unreadable;
  return std::filesystem::exists(path, unreadable);
}

bool is_folder(const Path& path) {
  std::error_code unreadable;
  return std::filesystem::is_directory(path.empty() ? "." : path, unreadable);
}

FoundFiles find_files(const std::string& input) {
  if (input != "-") return is_url(input) ? find_objects(input) : find_local_files(input);
  return {.files = {{.name = input, .version = version_of(input), .real_name = input}}};
}

Path without_compression(const std::string& file) {
  const Path name = Path(file).filename();
  return has_compression_ending(file) ? name.stem() : name;
}

}  // namespace

std::vector<InputFile> expand_inputs(const std::vector<std::string>& inputs,
                                     std::vector<std::string>* notes) {
  // The files are many and large, so they stay in place until their order is known.
  std::deque<FoundFiles> all;
  std::vector<InputFile*> chosen;
  TextIndex seen;
  for (const std::string& input : inputs) {
    FoundFiles& found = all.emplace_back(find_files(input));
    const std::string note = found.left_out.empty() ? "" : describe_left_out(found.left_out);
    if (found.files.empty()) {
      const std::string here = printable(std::filesystem::current_path().string());
      fail(ErrorKind::Usage, "no file matches {}; check the path{}{}", shown(input),
           is_url(input) ? "" : ", which is taken from " + here,
           note.empty() ? "" : " (" + note + ')');
    }
    if (notes != nullptr && !note.empty()) notes->push_back(printable(input) + ": " + note);
    const auto first = std::ssize(chosen);
    for (InputFile& file : found.files) {
      if (seen.add(file.real_name).second) chosen.push_back(&file);
    }
    const auto loads_first = [](const InputFile* left, const InputFile* right) {
      return precedes_naturally(left->below, right->below);
    };
    if (!std::is_sorted(chosen.begin() + first, chosen.end(), loads_first))
      std::sort(chosen.begin() + first, chosen.end(), loads_first);
  }
  // Mostly one folder is listed in order, and a second copy of its files can be spared.
  const auto address = [](InputFile& file) { return &file; };
  if (all.size() == 1 && std::ranges::equal(chosen, all.front().files, {}, {}, address))
    return std::move(all.front().files);
  std::vector<InputFile> files;
  files.reserve(chosen.size());
  for (InputFile* file : chosen) files.push_back(std::move(*file));
  return files;
}

bool is_single_file(const std::string& input) {
  if (InputFile{input}.is_standard_input() || is_folder(input) ||
      (is_url(input) && !Path(input).has_extension()))
    return false;
  return !has_wildcard(input) || is_present(input);
}

bool has_compression_ending(const std::string& file) {
  const std::string ending = ascii_lower(Path(file).extension().string());
  return ending == ".gz" || ending == ".gzip" || ending == ".zst" || ending == ".zstd";
}

std::string file_stem(const std::string& file) {
  return without_compression(file).stem().string();
}

std::string format_ending(const std::string& file) {
  return ascii_lower(without_compression(file).extension().string());
}

}  // namespace stowline
