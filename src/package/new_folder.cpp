#include "package/new_folder.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"

namespace stowline {

NewPackageFolder::NewPackageFolder(FileSystem& files, Path folder)
    : files_(files), folder_(std::move(folder)), existed_(files.exists(folder_)) {
  files.create_folders(folder_);
  lock_ = files.try_lock(folder_);
  if (!lock_ || !files.list(folder_).empty()) {
    fail(ErrorKind::Usage, "{} is not empty or is in use; give each package a new folder",
         shown(folder_.string()));
  }
}

// What cannot be removed is not sealed, so it will not pass for a package.
NewPackageFolder::~NewPackageFolder() {
  if (is_kept_) return;
  try {
    for (const Path& written : existed_ ? files_.list(folder_) : std::vector{folder_})
      files_.remove(written);
  } catch (const std::exception&) {
    return;
  }
}

}  // namespace stowline
