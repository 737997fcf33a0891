#include "normalize/row_ids.hpp"

#include <arrow/array/array_binary.h>
#include <arrow/buffer.h>

#include <cstring>
#include <utility>

#include "base/clock.hpp"

namespace stowline {
namespace {

constexpr std::size_t prefix_size = 7;
constexpr std::size_t id_size = 12;

// Base64's characters, as in dlt's ids, but in ASCII order so that ids rise with their rows.
void encode_digits(std::uint64_t number, char* into, std::size_t size) {
  constexpr std::string_view alphabet =
      "+/0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  for (std::size_t i = size; i-- > 0; number >>= 6U) into[i] = alphabet[number & 63U];
}

}  // namespace

RowIds::Seed RowIds::Seed::random() {
  return {random_bits(), random_bits()};
}

RowIds::RowIds(const Seed& seed, std::size_t chunk)
    : prefix_(prefix_size, ' '), next_(static_cast<std::uint32_t>(seed.row)) {
  encode_digits(seed.chunk + chunk, prefix_.data(), prefix_size);
}

std::uint32_t RowIds::reserve(std::uint32_t count) {
  return std::exchange(next_, next_ + count);
}

ArrayPtr RowIds::render(const std::vector<std::uint32_t>& numbers) const {
  std::string bytes(numbers.size() * id_size, ' ');
  std::vector<std::int32_t> offsets(numbers.size() + 1);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    char* id = &bytes[i * id_size];
    std::memcpy(id, prefix_.data(), prefix_size);
    encode_digits(numbers[i], id + prefix_size, id_size - prefix_size);
    offsets[i + 1] = static_cast<std::int32_t>((i + 1) * id_size);
  }
  return std::make_shared<arrow::StringArray>(std::ssize(numbers),
                                              arrow::Buffer::FromVector(std::move(offsets)),
                                              arrow::Buffer::FromString(std::move(bytes)));
}

}  // namespace stowline
