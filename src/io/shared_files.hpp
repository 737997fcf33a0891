#pragma once

// Files that other machines read too. They may lie in a folder or in a bucket, so here a path may
// also be an s3:// or gs:// URL. An object is written whole, and is durable once it is written.

#include <functional>

#include "base/file_system.hpp"

namespace stowline {

class SharedFiles final : public FileSystem {
 public:
  /// `on_read` is told of each file that `read` gives, on any thread.
  explicit SharedFiles(std::function<void(const Path&)> on_read = {})
      : on_read_(std::move(on_read)) {}

  std::string read(const Path& file) override;
  void write(const Path& file, std::string_view bytes) override;
  void sync(const Path& file_or_folder) override;
  void create_folders(const Path& folder) override;
  void remove(const Path& path) override;
  bool exists(const Path& path) override;
  std::vector<Path> list(const Path& folder) override;

  // These take no URL.
  std::unique_ptr<ByteStream> open(const Path& file, std::stop_token stop) override {
    return local_.open(file, std::move(stop));
  }
  void append(const Path& file, std::string_view bytes) override { local_.append(file, bytes); }
  void rename(const Path& from, const Path& to) override { local_.rename(from, to); }
  std::unique_ptr<FolderLock> try_lock(const Path& folder) override {
    return local_.try_lock(folder);
  }

  /// Copies a local file of any size to a URL, and removes it.
  void move_to_bucket(const Path& file, const Path& url);
  /// Each object among `files` is copied to `folder`, and replaced by its copy.
  void localise(std::vector<Path>& files, const Path& folder);
  /// Every file at any depth.
  static std::vector<Path> files_below(const Path& folder);

 private:
  FileSystem& local_ = local_file_system();
  std::function<void(const Path&)> on_read_;
};

/// How an S3 bucket is reached, for a library that makes its own requests.
struct S3Access {
  /// Empty for Amazon's own.
  std::string endpoint;
  std::string region;
  std::string key_id;
  std::string secret;
  std::string session_token;
};

S3Access s3_access(const std::string& url);

inline bool is_in_bucket(const Path& path) {
  return is_url(path.native());
}

}  // namespace stowline
