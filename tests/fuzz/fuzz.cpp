// libFuzzer's entry points. It leaves options with two dashes alone, so --target=NAME is ours.
#include "fuzz.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <ranges>
#include <span>

namespace stowline::fuzz {
namespace {

using Check = void (*)(std::string_view);

Check chosen_check = nullptr;

Check check_named_in(std::span<char*> arguments) {
  const std::map<std::string_view, Check> targets = {
      {"csv_cells", csv_cells}, {"csv_rows", csv_rows}, {"csv_sniffing", csv_sniffing},
      {"dates", dates},         {"frames", frames},     {"json_records", json_records},
      {"manifest", manifest},   {"names", names},       {"placeholders", placeholders}};
  for (const auto& [name, check] : targets) {
    if (std::ranges::count(arguments, fmt::format("--target={}", name)) > 0) return check;
  }
  fmt::println(stderr, "give --target=NAME, with one of: {}",
               fmt::join(targets | std::views::keys, ", "));
  std::_Exit(2);
}

class Trickle final : public ByteStream {
 public:
  Trickle(std::string_view bytes, std::size_t read_size) : rest_(bytes), read_size_(read_size) {}

  std::size_t read(char* into, std::size_t size) override {
    const std::size_t count = rest_.copy(into, std::min(size, read_size_));
    rest_.remove_prefix(count);
    return count;
  }

 private:
  std::string_view rest_;
  std::size_t read_size_;
};

}  // namespace

void require(bool holds, std::string_view claim, std::source_location place) {
  if (holds) return;
  fmt::println(stderr, "{}:{}: it does not hold that {}", place.file_name(), place.line(), claim);
  std::abort();
}

std::string_view take_line(std::string_view& input) {
  const std::string_view line = input.substr(0, input.find('\n'));
  input.remove_prefix(std::min(line.size() + 1, input.size()));
  return line;
}

std::unique_ptr<ByteStream> trickle(std::string_view bytes, std::size_t read_size) {
  return std::make_unique<Trickle>(bytes, read_size);
}

}  // namespace stowline::fuzz

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer's own.
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  stowline::fuzz::chosen_check =
      stowline::fuzz::check_named_in({*arguments, static_cast<std::size_t>(*count)});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  stowline::fuzz::chosen_check({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
