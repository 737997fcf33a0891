#pragma once

// Objects at gs:// and s3:// URLs. Credentials and endpoints come from the environment, as each
// cloud's own library finds them.

#include <arrow/filesystem/type_fwd.h>
#include <arrow/io/type_fwd.h>
#include <arrow/type_fwd.h>

#include <functional>

#include "base/file_system.hpp"
#include "io/input_files.hpp"

namespace stowline {

/// The length of `gs://`, and of `s3://`.
inline constexpr std::size_t scheme_size = 5;

/// Throws a storage error if the store has failed a request about `url`.
void require_read(const std::string& url, const arrow::Status& status);

/// What the store keeps of an object's content. It asks for none of the bytes.
std::string object_checksum(const InputFile& listed);

/// The client for a URL's bucket. Its paths leave the scheme out. Refuses other schemes, and a URL
/// with a password in it.
std::shared_ptr<arrow::fs::FileSystem> store_of(const std::string& url);

struct OpenObject {
  std::shared_ptr<arrow::io::RandomAccessFile> file;
  /// Throws if the object has changed, or the store has failed a read. A format's reader can tell
  /// neither from damage.
  std::function<void()> check_reads;
};

OpenObject open_object(const InputFile& listed);
std::unique_ptr<ByteStream> stream_object(const InputFile& listed, std::stop_token stop);

}  // namespace stowline
