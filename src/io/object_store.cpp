#include "io/object_store.hpp"

#include <arrow/buffer.h>
#include <arrow/filesystem/gcsfs.h>
#include <arrow/filesystem/s3fs.h>
#include <arrow/io/interfaces.h>
#include <arrow/util/key_value_metadata.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "base/arrow_result.hpp"
#include "base/environment.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "io/changed_file.hpp"

namespace stowline {
namespace {

namespace fs = arrow::fs;

template <class T>
T from_store(const std::string& url, arrow::Result<T> result) {
  require_read(url, result.status());
  return std::move(result).ValueUnsafe();
}

// Clients are kept, as making one finds credentials anew.
class Stores {
 public:
  static std::shared_ptr<fs::FileSystem> of(const std::string& url) {
    Stores& stores = instance();
    const std::string bucket = url.substr(0, url.find('/', scheme_size));
    const std::scoped_lock lock(stores.mutex_);
    auto& store = stores.by_bucket_[bucket];
    if (!store) store = url.starts_with("s3") ? open_s3(bucket) : open_gcs(bucket);
    return store;
  }

 private:
  static Stores& instance() {
    static Stores stores;
    return stores;
  }

  // Arrow makes part of its S3 state with the first client, and shutting down needs all of it. So
  // this is registered after that client, and thereby runs before that state is destroyed.
  static void close_at_exit() {
    [[maybe_unused]] static const int registered = std::atexit([] {
      instance().by_bucket_.clear();
      static_cast<void>(fs::EnsureS3Finalized());
    });
  }

  static std::shared_ptr<fs::FileSystem> open_s3(const std::string& bucket) {
    check(fs::EnsureS3Initialized());
    fs::S3Options options = fs::S3Options::Defaults();
    options.endpoint_override = first_variable({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
    options.region = first_variable({"AWS_REGION", "AWS_DEFAULT_REGION"});
    // Asking for a bucket's region makes a client of its own, which reads only this setting.
    static_cast<void>(
        fs::Initialize({.tls_ca_file_path = find_ca_file(first_variable({"AWS_CA_BUNDLE"}))}));
    if (options.endpoint_override.empty())
      options.region =
          fs::ResolveS3BucketRegion(bucket.substr(scheme_size)).ValueOr(options.region);
    // A small object is then written by one request.
    options.allow_delayed_open = true;
    options.retry_strategy = fs::S3RetryStrategy::GetAwsStandardRetryStrategy(5);
    auto store = fs::S3FileSystem::Make(options);
    close_at_exit();
    return from_store(bucket, std::move(store));
  }

  static std::shared_ptr<fs::FileSystem> open_gcs(const std::string& bucket) {
    fs::GcsOptions options = fs::GcsOptions::Defaults();
    // The library's own limit is a quarter of an hour, also when there are no credentials.
    options.retry_limit_seconds = 20;
    return from_store(bucket, fs::GcsFileSystem::Make(options));
  }

  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<fs::FileSystem>> by_bucket_;
};

// What a store changes whenever an object is written.
std::string version_tag(arrow::io::RandomAccessFile& object) {
  const auto metadata = object.ReadMetadata().ValueOr(nullptr);
  return metadata ? metadata->Get("ETag").ValueOr(metadata->Get("generation").ValueOr("")) : "";
}

class WatchedObject final : public arrow::io::RandomAccessFile {
 public:
  explicit WatchedObject(const InputFile& listed)
      : url_(listed.name),
        size_(listed.bytes.value_or(0)),
        file_(open_as_listed()),
        tag_(version_tag(*file_)) {}

  [[nodiscard]] std::int64_t size() const { return size_; }

  /// A generation comes last, as it is new even when the same content is written.
  [[nodiscard]] std::string checksum() const {
    const auto metadata = from_store(url_, file_->ReadMetadata());
    for (const char* key : {"ETag", "md5Hash", "crc32c", "generation"}) {
      const std::string value = metadata ? metadata->Get(key).ValueOr("") : "";
      if (!value.empty()) return fmt::format("{}:{}", size_, printable(value));
    }
    fail_at(ErrorKind::Data, {url_},
            "the store gives no tag for this object, so new_files_only cannot know it again. Leave "
            "the option out");
  }

  /// Each read is a request of its own, which may have been answered from a newer object.
  void check_reads() const {
    if (version_tag(*open_as_listed()) != tag_) refuse_changed_file(url_);
    require_read(url_, failure_);
  }

  arrow::Status Close() override { return file_->Close(); }
  [[nodiscard]] bool closed() const override { return file_->closed(); }
  [[nodiscard]] arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Result<std::int64_t> GetSize() override { return watch(file_->GetSize()); }
  arrow::Status Seek(std::int64_t position) override {
    position_ = position;
    return arrow::Status::OK();
  }
  // The base class makes each ReadAt a Seek and a Read, under a lock.
  arrow::Result<std::int64_t> Read(std::int64_t size, void* into) override {
    auto count = watch(file_->ReadAt(position_, size, into));
    if (count.ok()) position_ += *count;
    return count;
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t size) override {
    auto bytes = watch(file_->ReadAt(position_, size));
    if (bytes.ok()) position_ += (*bytes)->size();
    return bytes;
  }

 private:
  [[nodiscard]] std::shared_ptr<arrow::io::RandomAccessFile> open_as_listed() const {
    const auto store = Stores::of(url_);
    const std::string path = url_.substr(scheme_size);
    auto opened = store->OpenInputFile(path);
    if (!opened.ok()) {
      const auto found = store->GetFileInfo(path);
      if (found.ok() && !found->IsFile()) refuse_changed_file(url_);
    }
    auto file = from_store(url_, std::move(opened));
    if (from_store(url_, file->GetSize()) != size_) refuse_changed_file(url_);
    return file;
  }

  template <class T>
  arrow::Result<T> watch(arrow::Result<T> result) {
    if (!result.ok()) failure_ = result.status();
    return result;
  }

  std::string url_;
  std::int64_t size_;
  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  std::string tag_;
  std::int64_t position_ = 0;
  arrow::Status failure_;
};

// Each read is a request, so they are few and large.
class ObjectStream final : public ByteStream {
 public:
  ObjectStream(const InputFile& listed, std::stop_token stop)
      : url_(listed.name), stop_(std::move(stop)), object_(listed) {}

  std::size_t read(char* into, std::size_t size) override {
    if (unread_.empty() && fetched_ < object_.size()) fetch();
    const std::size_t count = unread_.copy(into, size);
    unread_.remove_prefix(count);
    if (count == 0 && !std::exchange(has_ended_, true)) object_.check_reads();
    return count;
  }

 private:
  void fetch() {
    fail_if_stopped(stop_);
    const std::int64_t wanted = std::min(std::clamp<std::int64_t>(fetched_ * 4, 1 << 20, 16 << 20),
                                         object_.size() - fetched_);
    block_ = object_.Read(wanted).ValueOr(nullptr);
    if (!block_ || block_->size() == 0) {
      object_.check_reads();
      refuse_changed_file(url_);
    }
    fetched_ += block_->size();
    unread_ = std::string_view(*block_);
  }

  std::string url_;
  std::stop_token stop_;
  WatchedObject object_;
  std::int64_t fetched_ = 0;
  std::shared_ptr<arrow::Buffer> block_;
  std::string_view unread_;
  bool has_ended_ = false;
};

void validate_url(const std::string& url) {
  const std::string scheme = url.substr(0, url.find("://"));
  if (scheme != "gs" && scheme != "s3") {
    fail(ErrorKind::Usage,
         "{}:// inputs are not supported, only gs:// and s3://; copy the files here, or pipe them "
         "to -",
         printable(scheme));
  }
  const std::string bucket = url.substr(scheme_size, url.find('/', scheme_size) - scheme_size);
  // The URL is not repeated, as it may hold a secret.
  if (bucket.empty() || bucket.find_first_of("@:*?[") != std::string::npos ||
      (url.find('?') != std::string::npos && url.find('=', url.find('?')) != std::string::npos)) {
    fail(ErrorKind::Usage,
         "write an input as {}://bucket/path, with no password or query; credentials and endpoints "
         "come from the environment",
         scheme);
  }
}

}  // namespace

void require_read(const std::string& url, const arrow::Status& status) {
  if (status.ok()) return;
  fail(ErrorKind::Storage,
       "cannot read {}: {}. Check the name, and the credentials in the environment", printable(url),
       trimmed(status.message()));
}

std::shared_ptr<fs::FileSystem> store_of(const std::string& url) {
  validate_url(url);
  return Stores::of(url);
}

std::string object_checksum(const InputFile& listed) {
  return WatchedObject(listed).checksum();
}

OpenObject open_object(const InputFile& listed) {
  const auto object = std::make_shared<WatchedObject>(listed);
  return {object, [object] { object->check_reads(); }};
}

std::unique_ptr<ByteStream> stream_object(const InputFile& listed, std::stop_token stop) {
  return std::make_unique<ObjectStream>(listed, std::move(stop));
}

}  // namespace stowline
