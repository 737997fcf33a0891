#include "read/compression.hpp"

#include <arrow/util/compression.h>

#include "base/arrow_result.hpp"
#include "base/fail.hpp"

namespace stowline {
namespace {

class Decompressed final : public ByteStream {
 public:
  Decompressed(std::unique_ptr<Lookahead> source, arrow::Compression::type format, std::string name)
      : source_(std::move(source)),
        codec_(unwrap(arrow::util::Codec::Create(format))),
        decompressor_(unwrap(codec_->MakeDecompressor())),
        name_(std::move(name)) {}

  std::size_t read(char* into, std::size_t size) override {
    while (true) {
      const std::string_view input = source_->peek(1);
      if (decompressor_->IsFinished()) {
        if (input.empty()) return 0;
        // Files joined with `cat` hold several streams.
        check(decompressor_->Reset());
      }
      const auto step = decompressor_->Decompress(
          std::ssize(input), reinterpret_cast<const std::uint8_t*>(input.data()),
          static_cast<std::int64_t>(size), reinterpret_cast<std::uint8_t*>(into));
      if (!step.ok()) refuse("damaged");
      source_->skip(static_cast<std::size_t>(step->bytes_read));
      if (step->bytes_written > 0) return static_cast<std::size_t>(step->bytes_written);
      if (step->bytes_read == 0 && !decompressor_->IsFinished()) refuse("cut short");
    }
  }

 private:
  [[noreturn]] void refuse(std::string_view how) const {
    fail_at(ErrorKind::Data, {name_}, "the {} data is {}; get the file again", codec_->name(), how);
  }

  std::unique_ptr<Lookahead> source_;
  std::unique_ptr<arrow::util::Codec> codec_;
  std::shared_ptr<arrow::util::Decompressor> decompressor_;
  std::string name_;
};

constexpr std::string_view gzip_magic = "\x1F\x8B";

}  // namespace

bool is_compressed(Lookahead& bytes) {
  const std::string_view head = bytes.peek(4);
  // Parallel zstd starts with a frame that is to be skipped.
  return head.starts_with(gzip_magic) || head.starts_with("\x28\xB5\x2F\xFD") ||
         head.starts_with("\x50\x2A\x4D\x18");
}

std::unique_ptr<Lookahead> decompress(std::unique_ptr<Lookahead> bytes, const std::string& name) {
  if (!is_compressed(*bytes)) return bytes;
  const auto format =
      bytes->peek(2).starts_with(gzip_magic) ? arrow::Compression::GZIP : arrow::Compression::ZSTD;
  return std::make_unique<Lookahead>(
      std::make_unique<Decompressed>(std::move(bytes), format, name));
}

}  // namespace stowline
