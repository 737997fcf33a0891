// How much of the machine this process may use. In a container that is less than the machine has:
// Linux sets the limits on the process's control group (cgroup), or on any group above it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>

namespace stowline {

/// A limit that is not set has the largest value of its type.
struct ContainerLimits {
  std::uint64_t memory = std::numeric_limits<std::uint64_t>::max();
  /// The quota of processor time, rounded up to whole cores.
  std::uint64_t cores = std::numeric_limits<std::uint64_t>::max();
};

/// The tightest limits in cgroups of version 1 and 2, on a system whose `/` is `root`.
ContainerLimits read_container_limits(const std::filesystem::path& root);

/// This process's own, as they were when first asked for.
const ContainerLimits& container_limits();

/// The cores that this process may run on, or the container's quota if that is less.
unsigned available_cores();

/// The machine's memory, or the container's if that is less.
std::uint64_t available_memory();

}  // namespace stowline
