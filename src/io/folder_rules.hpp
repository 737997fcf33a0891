#pragma once

// What the names in a folder mean, on a disk and in an object store alike: which of them are
// not data, and which columns their folders give.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/input_files.hpp"
#include "stowline/options.hpp"

namespace stowline {

/// Whether a name is one that tools put among the data, such as `_temporary` or `manifest.json`.
bool is_no_data(std::string_view name, bool is_folder);

/// Whether one part of a pattern takes a name. A leading `*` takes only data.
enum class NameMatch : std::uint8_t { No, LeftOut, Yes };
NameMatch match_name(const std::string& pattern, const std::string& name, bool is_folder);

/// One short line about the paths that were left out, of which folders end in a slash.
std::string describe_left_out(std::vector<std::string> paths);

/// The names and values of the folders such as `day=2026-10-01` on a path, decoded. NULL is empty.
Named<std::string> folder_values(std::string_view path);

}  // namespace stowline
