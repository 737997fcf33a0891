// What the fuzz targets share. A target may catch `Error` alone, so any other exception is a crash.
#pragma once

#include <map>
#include <optional>
#include <source_location>
#include <string>
#include <string_view>

#include "base/file_system.hpp"
#include "stowline/error.hpp"

namespace stowline::fuzz {

// The targets. Each has a folder of seeds under its name.
void csv_cells(std::string_view input);
void csv_rows(std::string_view input);
void csv_sniffing(std::string_view input);
void dates(std::string_view input);
void frames(std::string_view input);
void json_records(std::string_view input);
void manifest(std::string_view input);
void names(std::string_view input);
void placeholders(std::string_view input);

/// Ends the process, which makes libFuzzer keep the input, unless the claim holds.
void require(bool holds, std::string_view claim,
             std::source_location place = std::source_location::current());

/// Targets with settings take them from the input's first line, which keeps seeds readable.
std::string_view take_line(std::string_view& input);

template <class Call>
std::optional<Error> refusal_of(const Call& call) {
  try {
    call();
    return std::nullopt;
  } catch (const Error& error) {
    require(error.kind() == ErrorKind::Data || error.kind() == ErrorKind::Usage,
            "bad input is blamed on the input");
    return error;
  }
}

inline constexpr std::size_t all_at_once = std::string_view::npos;

/// Bytes that outlive the stream and arrive `read_size` at a time, as from a slow pipe.
std::unique_ptr<ByteStream> trickle(std::string_view bytes, std::size_t read_size);

/// Files in memory. Every folder exists.
class MemoryFiles final : public FileSystem {
 public:
  explicit MemoryFiles(std::size_t read_size = all_at_once) : read_size_(read_size) {}

  std::unique_ptr<ByteStream> open(const Path& file, std::stop_token /*stop*/) override {
    return trickle(files_.at(file), read_size_);
  }
  std::string read(const Path& file) override { return files_.at(file); }
  void write(const Path& file, std::string_view bytes) override { files_[file] = bytes; }
  void append(const Path& file, std::string_view bytes) override { files_[file] += bytes; }
  void sync(const Path& /*file_or_folder*/) override {}
  void rename(const Path& from, const Path& to) override {
    files_[to] = std::move(files_.extract(from).mapped());
  }
  void create_folders(const Path& /*folder*/) override {}
  void remove(const Path& path) override { files_.erase(path); }
  bool exists(const Path& path) override { return !path.has_extension() || files_.contains(path); }
  std::vector<Path> list(const Path& /*folder*/) override { return {}; }
  std::unique_ptr<FolderLock> try_lock(const Path& /*folder*/) override { return nullptr; }

 private:
  std::size_t read_size_;
  std::map<Path, std::string> files_;
};

}  // namespace stowline::fuzz
