#pragma once

// The folder that a caller has named for a new package.

#include "base/file_system.hpp"

namespace stowline {

/// Holds the folder's lock. Unless `keep` is called, it leaves the folder as it found it.
class NewPackageFolder {
 public:
  /// Makes the folder if need be, and refuses one that is not empty or is in use. `files` must
  /// outlive it.
  NewPackageFolder(FileSystem& files, Path folder);
  ~NewPackageFolder();
  NewPackageFolder(const NewPackageFolder&) = delete;
  NewPackageFolder& operator=(const NewPackageFolder&) = delete;

  void keep() { is_kept_ = true; }

 private:
  FileSystem& files_;
  Path folder_;
  bool existed_;
  bool is_kept_ = false;
  std::unique_ptr<FolderLock> lock_;
};

}  // namespace stowline
