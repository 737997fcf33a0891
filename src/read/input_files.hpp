#pragma once

#include <string>
#include <vector>

namespace stowline {

inline constexpr const char* standard_input = "-";

/// The files that paths, folders and patterns name: in the order given, sorted within each, and
/// none twice. One that names no file is a usage error.
std::vector<std::string> expand_inputs(const std::vector<std::string>& inputs);

/// Whether `input` names exactly one file by itself.
bool is_single_file(const std::string& input);

/// A file's name without its folder, its format's ending and its compression's ending.
std::string file_stem(const std::string& file);

}  // namespace stowline
