#pragma once

// Files and streams of bytes, behind interfaces that tests and buckets can stand in for.

#include <cstdint>
#include <filesystem>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace stowline {

using Path = std::filesystem::path;

inline bool is_url(std::string_view name) {
  return name.find("://") != std::string_view::npos;
}

/// Bytes that are read once, from first to last.
class ByteStream {
 public:
  virtual ~ByteStream() = default;
  /// Reads at most `size` bytes, and returns 0 only at the end.
  virtual std::size_t read(char* into, std::size_t size) = 0;
};

/// Held until it is destroyed or its process dies.
class FolderLock {
 public:
  virtual ~FolderLock() = default;
};

/// Every file operation of a load goes through here, so that tests can make each one fail.
/// Methods throw `ErrorKind::Storage`, and may be called from several threads.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  /// `-` is standard input. A read that waits on a pipe ends when `stop` is requested.
  virtual std::unique_ptr<ByteStream> open(const Path& file, std::stop_token stop) = 0;
  virtual std::string read(const Path& file) = 0;
  /// Creates or overwrites a file. It is durable only after `sync`.
  virtual void write(const Path& file, std::string_view bytes) = 0;
  virtual void append(const Path& file, std::string_view bytes) = 0;
  virtual void sync(const Path& file_or_folder) = 0;
  virtual void rename(const Path& from, const Path& to) = 0;
  virtual void create_folders(const Path& folder) = 0;
  /// Removes a file, or a folder with all in it. A missing one is no error.
  virtual void remove(const Path& path) = 0;
  virtual bool exists(const Path& path) = 0;
  /// Sorted. A missing folder is empty.
  virtual std::vector<Path> list(const Path& folder) = 0;
  /// Null when another holds the lock or the folder is gone.
  virtual std::unique_ptr<FolderLock> try_lock(const Path& folder) = 0;

  /// Replaces a file so that a crash leaves it either whole or as it was.
  void write_durably(const Path& file, std::string_view bytes);
};

FileSystem& local_file_system();

}  // namespace stowline
