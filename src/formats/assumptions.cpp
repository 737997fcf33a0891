#include "formats/assumptions.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/containers.hpp"

namespace stowline {

void Assumptions::add(const std::string& file, const std::string& note) {
  constexpr std::size_t most = 200;
  if (Entry* known = find_by(entries_, &Entry::note, note)) {
    known->more_files += std::exchange(known->last_file, file) == file ? 0 : 1;
  } else if (entries_.size() < most) {
    entries_.push_back({.note = note, .first_file = file, .last_file = file});
  } else {
    ++left_out_;
  }
}

std::vector<std::string> Assumptions::lines() const {
  std::vector<std::string> lines;
  lines.reserve(entries_.size() + 1);
  for (const Entry& entry : entries_) {
    lines.push_back(fmt::format(
        "{}{}: {}", entry.first_file,
        entry.more_files > 0 ? fmt::format(" and {} more", entry.more_files) : "", entry.note));
  }
  if (left_out_ > 0) lines.push_back(fmt::format("and {} more such notes", left_out_));
  return lines;
}

}  // namespace stowline
