#include "io/shared_files.hpp"

#include <arrow/buffer.h>
#include <arrow/filesystem/filesystem.h>
#include <arrow/filesystem/s3fs.h>
#include <arrow/io/interfaces.h>

#include <algorithm>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/object_store.hpp"

namespace stowline {
namespace {

// One URL, as Arrow's client takes it.
class BucketPlace {
 public:
  explicit BucketPlace(const Path& url)
      : url_(url), store_(store_of(url_)), path_(url_.substr(scheme_size)) {
    while (path_.ends_with('/')) path_.pop_back();
  }

  void require(const arrow::Status& status) const {
    if (status.ok()) return;
    fail(ErrorKind::Storage,
         "cannot use {}: {}. Check the name, and the credentials in the environment",
         printable(url_), trimmed(status.message()));
  }
  template <class T>
  T require(arrow::Result<T> result) const {
    require(result.status());
    return std::move(result).ValueUnsafe();
  }

  [[nodiscard]] arrow::fs::FileInfo info() const { return require(store_->GetFileInfo(path_)); }

  [[nodiscard]] std::string read() const {
    const auto file = require(store_->OpenInputFile(path_));
    return require(file->ReadAt(0, require(file->GetSize())))->ToString();
  }

  void write(const std::function<std::string_view()>& next_block) const {
    const auto out = require(store_->OpenOutputStream(path_));
    try {
      for (auto block = next_block(); !block.empty(); block = next_block())
        require(out->Write(block));
    } catch (const Error&) {
      // Left to itself, the stream would complete half an object.
      static_cast<void>(out->Abort());
      throw;
    }
    require(out->Close());
  }

  void remove() const {
    const arrow::fs::FileInfo found = info();
    if (found.IsFile()) require(store_->DeleteFile(path_));
    if (found.IsDirectory()) require(store_->DeleteDir(path_));
  }

  [[nodiscard]] std::vector<Path> files(bool at_any_depth) const {
    arrow::fs::FileSelector below;
    below.base_dir = path_;
    below.recursive = at_any_depth;
    below.allow_not_found = true;
    std::vector<Path> urls;
    for (const arrow::fs::FileInfo& found : require(store_->GetFileInfo(below))) {
      if (found.IsFile()) urls.emplace_back(url_.substr(0, scheme_size) + found.path());
    }
    std::ranges::sort(urls);
    return urls;
  }

 private:
  std::string url_;
  std::shared_ptr<arrow::fs::FileSystem> store_;
  std::string path_;
};

}  // namespace

S3Access s3_access(const std::string& url) {
  const auto store = std::static_pointer_cast<arrow::fs::S3FileSystem>(store_of(url));
  const arrow::fs::S3Options options = store->options();
  return {.endpoint = options.endpoint_override,
          .region = store->region(),
          .key_id = options.GetAccessKey(),
          .secret = options.GetSecretKey(),
          .session_token = options.GetSessionToken()};
}

std::string SharedFiles::read(const Path& file) {
  if (on_read_) on_read_(file);
  return is_in_bucket(file) ? BucketPlace(file).read() : local_.read(file);
}

void SharedFiles::write(const Path& file, std::string_view bytes) {
  if (!is_in_bucket(file)) return local_.write(file, bytes);
  BucketPlace(file).write([&] { return std::exchange(bytes, {}); });
}

void SharedFiles::sync(const Path& file_or_folder) {
  if (!is_in_bucket(file_or_folder)) local_.sync(file_or_folder);
}

void SharedFiles::create_folders(const Path& folder) {
  if (!is_in_bucket(folder)) local_.create_folders(folder);
}

void SharedFiles::remove(const Path& path) {
  is_in_bucket(path) ? BucketPlace(path).remove() : local_.remove(path);
}

bool SharedFiles::exists(const Path& path) {
  return is_in_bucket(path) ? BucketPlace(path).info().type() != arrow::fs::FileType::NotFound
                            : local_.exists(path);
}

std::vector<Path> SharedFiles::list(const Path& folder) {
  return is_in_bucket(folder) ? BucketPlace(folder).files(/*at_any_depth=*/false)
                              : local_.list(folder);
}

std::vector<Path> SharedFiles::files_below(const Path& folder) {
  if (is_in_bucket(folder)) return BucketPlace(folder).files(/*at_any_depth=*/true);
  std::vector<Path> files;
  std::error_code missing;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder, missing)) {
    if (entry.is_regular_file(missing)) files.push_back(entry.path());
  }
  return files;
}

void SharedFiles::move_to_bucket(const Path& file, const Path& url) {
  const auto stream = local_.open(file, {});
  std::string block(std::size_t{1} << 20U, '\0');
  BucketPlace(url).write(
      [&] { return std::string_view(block.data(), stream->read(block.data(), block.size())); });
  local_.remove(file);
}

void SharedFiles::localise(std::vector<Path>& files, const Path& folder) {
  for (Path& file : files) {
    if (!is_in_bucket(file)) continue;
    const Path copy = folder / file.filename();
    local_.write(copy, read(file));
    file = copy;
  }
}

}  // namespace stowline
