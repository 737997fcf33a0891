#include "read/text_stream.hpp"

#include <arrow/util/compression.h>
#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "base/arrow_result.hpp"
#include "base/fail.hpp"

namespace stowline {
namespace {

// A stream with some bytes read ahead, which can be looked at before they are used.
class Lookahead final : public ByteStream {
 public:
  explicit Lookahead(std::unique_ptr<ByteStream> source) : source_(std::move(source)) {}

  /// At least `size` bytes, unless the stream ends first.
  std::string_view peek(std::size_t size) {
    constexpr std::size_t block = 64 << 10;
    while (ahead_.size() - used_ < size && !ended_) {
      ahead_.erase(0, std::exchange(used_, 0));
      const std::size_t filled = ahead_.size();
      ahead_.resize(filled + block);
      ahead_.resize(filled + source_->read(&ahead_[filled], block));
      ended_ = ahead_.size() == filled;
    }
    return std::string_view(ahead_).substr(used_);
  }

  void skip(std::size_t size) { used_ += size; }

  std::size_t read(char* into, std::size_t size) override {
    if (used_ == ahead_.size()) return ended_ ? 0 : source_->read(into, size);
    const std::size_t count = ahead_.copy(into, size, used_);
    used_ += count;
    return count;
  }

 private:
  std::unique_ptr<ByteStream> source_;
  std::string ahead_;
  std::size_t used_ = 0;
  bool ended_ = false;
};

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

class Transcoded final : public ByteStream {
 public:
  Transcoded(std::unique_ptr<Lookahead> source, const char* encoding, std::string name)
      : source_(std::move(source)),
        encoding_(encoding),
        name_(std::move(name)),
        converter_(::iconv_open("UTF-8", encoding)) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
      fail_at(ErrorKind::Data, {name_}, "this system cannot read {}; save the file as UTF-8",
              encoding);
    }
  }
  Transcoded(const Transcoded&) = delete;
  Transcoded& operator=(const Transcoded&) = delete;
  ~Transcoded() override { ::iconv_close(converter_); }

  std::size_t read(char* into, std::size_t size) override {
    if (used_ == text_.size()) convert_more();
    const std::size_t count = text_.copy(into, size, used_);
    used_ += count;
    return count;
  }

 private:
  void convert_more() {
    std::string input(source_->peek(4));
    text_.resize(input.size() * 3);
    char* from = input.data();
    char* to = text_.data();
    std::size_t from_left = input.size();
    std::size_t to_left = text_.size();
    ::iconv(converter_, &from, &from_left, &to, &to_left);
    if (!input.empty() && from_left == input.size()) {
      fail_at(ErrorKind::Data, {name_, line_}, "this is not valid {}; save the file again as UTF-8",
              encoding_);
    }
    source_->skip(input.size() - from_left);
    text_.resize(text_.size() - to_left);
    used_ = 0;
    line_ += std::ranges::count(text_, '\n');
  }

  std::unique_ptr<Lookahead> source_;
  const char* encoding_;
  std::string name_;
  iconv_t converter_;
  std::string text_;
  std::size_t used_ = 0;
  std::int64_t line_ = 1;
};

std::unique_ptr<Lookahead> decompress(std::unique_ptr<Lookahead> bytes, const std::string& name) {
  const std::string_view head = bytes->peek(4);
  const bool gzip = head.starts_with("\x1F\x8B");
  if (!gzip && !head.starts_with("\x28\xB5\x2F\xFD")) return bytes;
  const auto format = gzip ? arrow::Compression::GZIP : arrow::Compression::ZSTD;
  return std::make_unique<Lookahead>(
      std::make_unique<Decompressed>(std::move(bytes), format, name));
}

}  // namespace

std::unique_ptr<ByteStream> open_text(std::unique_ptr<ByteStream> bytes, const std::string& name) {
  auto stream = decompress(std::make_unique<Lookahead>(std::move(bytes)), name);
  const std::string_view head = stream->peek(8);
  if (head.starts_with("PAR1") || head.starts_with("ARROW1")) {
    fail_at(ErrorKind::Usage, {name},
            "Parquet and Arrow input are not supported; export the data as JSON Lines");
  }
  if (head.starts_with("\xEF\xBB\xBF")) {
    stream->skip(3);
    return stream;
  }
  // With no mark, UTF-16 shows in the zero byte of its first character, which is ASCII in JSON.
  const bool marked = head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF");
  if (!marked && (head.size() < 2 || (head[0] == 0) == (head[1] == 0))) return stream;
  const bool little_endian = marked ? head[0] == '\xFF' : head[1] == 0;
  if (marked) stream->skip(2);
  return std::make_unique<Transcoded>(std::move(stream), little_endian ? "UTF-16LE" : "UTF-16BE",
                                      name);
}

}  // namespace stowline
