#include "io/text_stream.hpp"

#include <iconv.h>

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "base/letters.hpp"
#include "base/text.hpp"

namespace stowline {
namespace {

class Transcoded final : public ByteStream {
 public:
  Transcoded(std::unique_ptr<Lookahead> source, const std::string& encoding, std::string name)
      : source_(std::move(source)),
        encoding_(encoding),
        name_(std::move(name)),
        converter_(::iconv_open("UTF-8", encoding.c_str())) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
      fail_at(ErrorKind::Data, {name_}, "this system cannot read {}; save the file as UTF-8",
              encoding);
    }
  }
  Transcoded(const Transcoded&) = delete;
  Transcoded& operator=(const Transcoded&) = delete;
  ~Transcoded() override { ::iconv_close(converter_); }

  std::size_t read(char* into, std::size_t size) override {
    while (used_ == text_.size() && !ended_) convert_more();
    const std::size_t count = text_.copy(into, size, used_);
    used_ += count;
    return count;
  }

 private:
  static constexpr std::size_t longest_character = 16;

  void convert_more() {
    std::string input(source_->peek(longest_character));
    ended_ = input.empty();
    text_.resize((input.size() + longest_character) * 3);
    char* from = input.data();
    char* to = text_.data();
    std::size_t from_left = input.size();
    std::size_t to_left = text_.size();
    // Some encodings hold a letter back until they know that no accent follows it.
    ::iconv(converter_, ended_ ? nullptr : &from, &from_left, &to, &to_left);
    if (!input.empty() && from_left == input.size()) {
      fail_at(ErrorKind::Data, {name_, line_},
              "this is not valid {}. Name the file's encoding with encoding: NAME, or save it "
              "again as UTF-8",
              encoding_);
    }
    source_->skip(input.size() - from_left);
    text_.resize(text_.size() - to_left);
    used_ = 0;
    line_ += std::ranges::count(text_, '\n');
  }

  std::unique_ptr<Lookahead> source_;
  std::string encoding_;
  std::string name_;
  iconv_t converter_;
  std::string text_;
  std::size_t used_ = 0;
  bool ended_ = false;
  std::int64_t line_ = 1;
};

bool is_ascii_byte(char c) {
  return static_cast<unsigned char>(c) < 0x80;
}

// UTF-8 with a damaged byte is still UTF-8, and must not be read as something else.
bool is_mostly_utf8(std::string_view text) {
  std::int64_t balance = 0;
  while (!text.empty()) {
    const auto [code, bytes] = first_letter(text);
    balance += bytes > 1 ? 1 : code < 0 ? -1 : 0;
    text.remove_prefix(bytes);
  }
  return balance >= 0;
}

// ASCII is the same in both encodings, so the choice can wait for the first other byte.
class Utf8OrWindows final : public ByteStream {
 public:
  Utf8OrWindows(std::unique_ptr<Lookahead> source, std::string name,
                std::function<void()> on_windows)
      : undecided_(std::move(source)), name_(std::move(name)), on_windows_(std::move(on_windows)) {}

  std::size_t read(char* into, std::size_t size) override {
    if (decided_) return decided_->read(into, size);
    const std::string_view ahead = undecided_->peek(1).substr(0, size);
    const auto plain =
        static_cast<std::size_t>(std::ranges::find_if_not(ahead, is_ascii_byte) - ahead.begin());
    if (plain > 0 || ahead.empty()) return undecided_->read(into, plain);
    constexpr std::size_t sample = 256 << 10;
    if (is_mostly_utf8(undecided_->peek(sample))) {
      decided_ = std::move(undecided_);
    } else {
      on_windows_();
      decided_ = std::make_unique<Transcoded>(std::move(undecided_), "Windows-1252", name_);
    }
    return decided_->read(into, size);
  }

 private:
  std::unique_ptr<Lookahead> undecided_;
  std::unique_ptr<ByteStream> decided_;
  std::string name_;
  std::function<void()> on_windows_;
};

}  // namespace

void require_known_encoding(const std::string& encoding) {
  iconv_t converter = ::iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    fail(ErrorKind::Usage, "encoding takes a name that iconv -l lists, such as cp1251, and not {}",
         shown(encoding));
  }
  ::iconv_close(converter);
}

std::unique_ptr<Lookahead> open_text(std::unique_ptr<Lookahead> bytes, const std::string& name,
                                     const std::string& encoding) {
  if (!encoding.empty())
    bytes =
        std::make_unique<Lookahead>(std::make_unique<Transcoded>(std::move(bytes), encoding, name));
  const std::string_view head = bytes->peek(4);
  if (head.starts_with("\xEF\xBB\xBF")) {
    bytes->skip(3);
    return bytes;
  }
  if (!encoding.empty()) return bytes;
  // With no mark, UTF-16 shows in the zero byte of its first character, which is mostly ASCII.
  const bool marked = head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF");
  if (!marked && (head.size() < 2 || (head[0] == 0) == (head[1] == 0))) return bytes;
  const bool little_endian = marked ? head[0] == '\xFF' : head[1] == 0;
  if (marked) bytes->skip(2);
  return std::make_unique<Lookahead>(std::make_unique<Transcoded>(
      std::move(bytes), little_endian ? "UTF-16LE" : "UTF-16BE", name));
}

std::unique_ptr<Lookahead> allow_windows_1252(std::unique_ptr<Lookahead> text,
                                              const std::string& name,
                                              std::function<void()> on_found) {
  return std::make_unique<Lookahead>(
      std::make_unique<Utf8OrWindows>(std::move(text), name, std::move(on_found)));
}

}  // namespace stowline
