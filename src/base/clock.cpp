#include "base/clock.hpp"

#include <fmt/format.h>

#include <chrono>
#include <random>

namespace stowline {

std::int64_t now_micros() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::microseconds>(now).count();
}

std::uint64_t random_bits() {
  std::random_device device("/dev/urandom");
  return (std::uint64_t{device()} << 32U) | device();
}

std::string new_load_id(std::int64_t micros) {
  return fmt::format("{}.{:06}{:04}", micros / 1'000'000, micros % 1'000'000,
                     random_bits() % 10'000);
}

}  // namespace stowline
