#include "base/machine.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "base/containers.hpp"
#include "base/file_system.hpp"
#include "base/text.hpp"

namespace stowline {
namespace {

std::vector<std::string> lines_in_file(const Path& file) {
  std::vector<std::string> lines;
  std::ifstream text(file);
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

// Those that a file starts with. "No limit" is written `max` or -1, and so gives none.
std::vector<std::uint64_t> positive_numbers_in(const Path& file) {
  std::vector<std::uint64_t> numbers;
  std::ifstream text(file);
  for (std::int64_t number = 0; text >> number && number > 0;)
    numbers.push_back(static_cast<std::uint64_t>(number));
  return numbers;
}

void apply_group(const Path& group, ContainerLimits& limits) {
  for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    for (const std::uint64_t bytes : positive_numbers_in(group / file))
      limits.memory = std::min(limits.memory, bytes);
  }
  // Version 1 also tells the limit of groups above those that a container can see.
  std::ifstream statistics(group / "memory.stat");
  std::string name;
  for (std::uint64_t value = 0; statistics >> name >> value;) {
    if (name == "hierarchical_memory_limit") limits.memory = std::min(limits.memory, value);
  }
  std::vector<std::uint64_t> quota_and_period;
  for (const char* file : {"cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"})
    std::ranges::copy(positive_numbers_in(group / file), std::back_inserter(quota_and_period));
  if (quota_and_period.size() == 2)
    limits.cores = std::min(limits.cores, 1 + ((quota_and_period[0] - 1) / quota_and_period[1]));
}

// One line of /proc/self/mountinfo.
struct GroupMount {
  Path top_group;
  Path folder;
  std::string type;
  std::vector<std::string> options;

  /// Version 2 has one tree, for which no controller is named.
  [[nodiscard]] bool holds(const std::vector<std::string>& controllers) const {
    return controllers.front().empty() ? type == "cgroup2"
                                       : type == "cgroup" && contains(options, controllers.front());
  }
};

std::vector<GroupMount> group_mounts(const Path& root) {
  const auto unescaped = [](const std::string& path) {
    return Path(replace_all(replace_all(path, "\\040", " "), "\\134", "\\"));
  };
  std::vector<GroupMount> mounts;
  for (const std::string& line : lines_in_file(root / "proc/self/mountinfo")) {
    const std::vector<std::string> words = split(line, " ");
    const auto dash = std::ranges::find(words, "-");
    if (dash - words.begin() < 5 || words.end() - dash < 4) continue;
    mounts.push_back({.top_group = unescaped(words[3]),
                      .folder = root / unescaped(words[4]).relative_path(),
                      .type = dash[1],
                      .options = split(dash[3], ",")});
  }
  return mounts;
}

}  // namespace

ContainerLimits read_container_limits(const Path& root) {
  ContainerLimits limits;
  const std::vector<GroupMount> mounts = group_mounts(root);
  // Each line is `number:controllers:group`.
  for (const std::string& line : lines_in_file(root / "proc/self/cgroup")) {
    const std::vector<std::string> words = split(line, ":");
    if (words.size() < 3) continue;
    const Path own = line.substr(words[0].size() + words[1].size() + 2);
    for (const GroupMount& mount : mounts) {
      if (!mount.holds(split(words[1], ","))) continue;
      Path group = mount.folder;
      apply_group(group, limits);
      for (const Path& step : own.lexically_relative(mount.top_group)) {
        if (step == "." || step == "..") break;
        apply_group(group /= step, limits);
      }
    }
  }
  return limits;
}

const ContainerLimits& container_limits() {
  static const ContainerLimits limits = read_container_limits("/");
  return limits;
}

unsigned available_cores() {
  cpu_set_t cores;
  const unsigned allowed = sched_getaffinity(0, sizeof cores, &cores) == 0
                               ? static_cast<unsigned>(CPU_COUNT(&cores))
                               : std::max(1U, std::thread::hardware_concurrency());
  return static_cast<unsigned>(std::min<std::uint64_t>(allowed, container_limits().cores));
}

std::uint64_t available_memory() {
  const std::uint64_t physical = static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES)) *
                                 static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
  return std::min(physical, container_limits().memory);
}

}  // namespace stowline
