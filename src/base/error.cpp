#include "stowline/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>
#include <vector>

namespace stowline {
namespace {

std::string located(const Location& location, const std::string& reason) {
  const std::string place = location.describe();
  return printable(place.empty() ? reason : place + ": " + reason, /*keep_lines=*/true);
}

}  // namespace

std::string Location::describe() const {
  std::vector<std::string> parts;
  if (!file.empty()) parts.push_back(printable(file));
  if (record > 0) parts.push_back(fmt::format("record {}", record));
  if (line > 0) parts.push_back(fmt::format("line {}", line));
  return fmt::to_string(fmt::join(parts, ", "));
}

Error::Error(ErrorKind kind, const std::string& reason, Location location, Retry retry)
    : std::runtime_error(located(location, reason)),
      kind_(kind),
      retry_(retry),
      reason_(reason),
      location_(std::move(location)) {}

}  // namespace stowline
