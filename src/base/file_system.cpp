#include "base/file_system.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "base/fail.hpp"

namespace stowline {
namespace {

[[noreturn]] void fail_on_file(std::string_view action, const Path& path, int code = errno) {
  fail(ErrorKind::Storage, "cannot {} {}: {}", action, printable(path.string()),
       std::generic_category().message(code));
}

class Descriptor final : public FolderLock {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Path& path, int flags, std::string_view action)
      : number_(::open(path.c_str(), flags | O_CLOEXEC, 0666)) {
    if (number_ < 0) fail_on_file(action, path);
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() override { ::close(number_); }

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

class LocalStream final : public ByteStream {
 public:
  // A named pipe would block in open(), where nothing could interrupt it.
  LocalStream(Path path, std::stop_token stop)
      : path_(std::move(path)),
        file_(path_ == "-" ? Descriptor(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0))
                           : Descriptor(path_, O_RDONLY | O_NONBLOCK, "read")),
        stop_(std::move(stop)) {
    if (file_.number() < 0) fail_on_file("read", "standard input");
  }

  std::size_t read(char* into, std::size_t size) override {
    while (true) {
      fail_if_stopped(stop_);
      pollfd waiting{file_.number(), POLLIN, 0};
      if (::poll(&waiting, 1, /*milliseconds*/ 100) <= 0) continue;
      const auto count = ::read(file_.number(), into, size);
      if (count >= 0) return static_cast<std::size_t>(count);
      if (errno != EINTR && errno != EAGAIN) fail_on_file("read", path_);
    }
  }

 private:
  Path path_;
  Descriptor file_;
  std::stop_token stop_;
};

void write_bytes(const Path& path, int flags, std::string_view bytes) {
  const Descriptor file(path, O_WRONLY | O_CREAT | flags, "write");
  const bool is_large = flags == O_TRUNC && bytes.size() >= 64 << 10;
  while (!bytes.empty()) {
    const auto count = ::write(file.number(), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail_on_file("write", path);
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  // The disk starts on a part while the next is made, which leaves little for its sync to wait for.
  if (is_large) ::sync_file_range(file.number(), 0, 0, SYNC_FILE_RANGE_WRITE);
}

class LocalFileSystem final : public FileSystem {
 public:
  std::unique_ptr<ByteStream> open(const Path& file, std::stop_token stop) override {
    return std::make_unique<LocalStream>(file, std::move(stop));
  }

  std::string read(const Path& file) override {
    LocalStream stream(file, {});
    std::error_code unsized;
    const auto expected = std::filesystem::file_size(file, unsized);
    std::string bytes(unsized ? 4096 : expected + 1, '\0');
    std::size_t filled = 0;
    while (const std::size_t count = stream.read(&bytes[filled], bytes.size() - filled)) {
      filled += count;
      if (filled == bytes.size()) bytes.resize(filled * 2);
    }
    bytes.resize(filled);
    return bytes;
  }

  void write(const Path& file, std::string_view bytes) override {
    write_bytes(file, O_TRUNC, bytes);
  }

  void append(const Path& file, std::string_view bytes) override {
    write_bytes(file, O_APPEND, bytes);
  }

  void sync(const Path& path) override {
    const Descriptor file(path, O_RDONLY, "sync");
    // Some file systems cannot sync a folder, and say so with EINVAL.
    if (::fsync(file.number()) != 0 && errno != EINVAL) fail_on_file("sync", path);
  }

  void rename(const Path& from, const Path& to) override {
    if (::rename(from.c_str(), to.c_str()) != 0) fail_on_file("write", to);
  }

  void create_folders(const Path& folder) override {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) fail_on_file("create", folder, error.value());
  }

  void remove(const Path& path) override {
    std::error_code error;
    std::filesystem::remove_all(path, error);
    if (error) fail_on_file("remove", path, error.value());
  }

  bool exists(const Path& path) override {
    if (::access(path.c_str(), F_OK) == 0) return true;
    if (errno != ENOENT && errno != ENOTDIR) fail_on_file("look for", path);
    return false;
  }

  std::vector<Path> list(const Path& folder) override {
    std::vector<Path> entries;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      entries.push_back(entry->path());
    }
    if (error && error != std::errc::no_such_file_or_directory) {
      fail_on_file("list", folder, error.value());
    }
    std::ranges::sort(entries);
    return entries;
  }

  std::unique_ptr<FolderLock> try_lock(const Path& folder) override {
    const int number = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (number < 0 && (errno == ENOENT || errno == ENOTDIR)) return nullptr;
    if (number < 0) fail_on_file("lock", folder);
    auto lock = std::make_unique<Descriptor>(number);
    if (::flock(number, LOCK_EX | LOCK_NB) != 0) {
      if (errno != EWOULDBLOCK) fail_on_file("lock", folder);
      return nullptr;
    }
    // The last holder may have removed the folder between the open and the lock.
    return exists(folder) ? std::move(lock) : nullptr;
  }
};

}  // namespace

void FileSystem::write_durably(const Path& file, std::string_view bytes) {
  const Path draft = file.string() + ".draft";
  write(draft, bytes);
  sync(draft);
  rename(draft, file);
  sync(std::filesystem::absolute(file).parent_path());
}

FileSystem& local_file_system() {
  static LocalFileSystem files;
  return files;
}

}  // namespace stowline
