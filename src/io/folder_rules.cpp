#include "io/folder_rules.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <optional>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/natural_order.hpp"

namespace stowline {
namespace {

bool has_data_ending(std::string_view name) {
  constexpr std::array<std::string_view, 13> endings = {
      ".json", ".jsonl", ".ndjson", ".csv",    ".tsv",     ".tab", ".parquet",
      ".parq", ".pq",    ".arrow",  ".arrows", ".feather", ".ipc"};
  return contains(endings, format_ending(std::string(name)));
}

// A percent sign that starts no escape, as in `100%`, is itself.
std::string without_escapes(std::string_view text) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool may_escape = text[i] == '%' && i + 2 < text.size();
    const auto byte = may_escape ? from_hex(ascii_lower(text.substr(i + 1, 2))) : std::nullopt;
    decoded += byte ? byte->front() : text[i];
    if (byte) i += 2;
  }
  return is_utf8(decoded) ? decoded : printable(text);
}

}  // namespace

bool is_no_data(std::string_view name, bool is_folder) {
  if (name.starts_with('.')) return true;
  if (is_folder) return name.starts_with('_') && name.find('=') == std::string_view::npos;
  return (name.starts_with('_') && !has_data_ending(name)) || name == "manifest" ||
         name == "manifest.json" || name.ends_with(".manifest") || name.ends_with(".crc") ||
         name.starts_with("README");
}

NameMatch match_name(const std::string& pattern, const std::string& name, bool is_folder) {
  const bool is_open = pattern.starts_with('*');
  if (::fnmatch(pattern.c_str(), name.c_str(), is_open ? 0 : FNM_PERIOD) != 0) return NameMatch::No;
  return is_open && is_no_data(name, is_folder) ? NameMatch::LeftOut : NameMatch::Yes;
}

std::string describe_left_out(std::vector<std::string> paths) {
  constexpr std::size_t most = 12;
  // Those that are likeliest to be missed come first, ahead of a checksum for every file.
  const auto rank = [](const std::string& path) {
    if (path.ends_with('/')) return 0;
    const std::string_view name = std::string_view(path).substr(path.rfind('/') + 1);
    return name.starts_with('.') || name.ends_with(".crc") || name == "_SUCCESS" ? 2 : 1;
  };
  std::ranges::sort(paths, precedes_naturally);
  paths.erase(std::ranges::unique(paths).begin(), paths.end());
  std::ranges::stable_sort(paths, {}, rank);
  const std::size_t more = paths.size() - std::min(paths.size(), most);
  paths.resize(paths.size() - more);
  return printable(fmt::format("left out as not data: {}{}", fmt::join(paths, ", "),
                               more > 0 ? fmt::format(" and {} more", more) : ""));
}

Named<std::string> folder_values(std::string_view path) {
  Named<std::string> values;
  for (std::size_t end = 0; (end = path.find('/')) != std::string_view::npos;
       path.remove_prefix(end + 1)) {
    const std::string_view folder = path.substr(0, end);
    const std::size_t sign = folder.find('=');
    if (sign == 0 || sign == std::string_view::npos) continue;
    const std::string_view value = folder.substr(sign + 1);
    values.emplace_back(without_escapes(folder.substr(0, sign)),
                        value == "__HIVE_DEFAULT_PARTITION__" ? "" : without_escapes(value));
  }
  return values;
}

}  // namespace stowline
