#pragma once

// What the process's environment and the system's usual places say.

#include <initializer_list>
#include <string>

namespace stowline {

/// The value of the first of these environment variables that has one, or an empty string.
std::string first_variable(std::initializer_list<const char*> names);

/// `given`, or else the system's file of certificate authorities. The one that libcurl was built
/// with may not exist on this machine. Empty when there is none.
std::string find_ca_file(const std::string& given);

}  // namespace stowline
