#include "io/local_files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "base/fail.hpp"
#include "base/file_system.hpp"
#include "base/text.hpp"
#include "io/changed_file.hpp"
#include "io/natural_order.hpp"
#include "io/pattern_walk.hpp"

namespace stowline {
namespace {

FolderEntry local_entry(int folder, std::string name) {
  FolderEntry entry{.name = std::move(name)};
  struct stat status{};
  if (::fstatat(folder, entry.name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) return entry;
  entry.is_link = S_ISLNK(status.st_mode);
  if (entry.is_link && ::fstatat(folder, entry.name.c_str(), &status, 0) != 0) return entry;
  entry.is_folder = S_ISDIR(status.st_mode);
  if (!S_ISREG(status.st_mode)) return entry;
  entry.bytes = status.st_size;
  entry.version = version_in(status);
  entry.tag = tag_in(status);
  return entry;
}

// In the order in which they load, which spares sorting whole paths. Links come last, so that the
// first way to a file is always the same.
std::vector<FolderEntry> local_entries(const std::string& folder) {
  const auto close = [](DIR* open) { ::closedir(open); };
  const std::unique_ptr<DIR, decltype(close)> open(::opendir(folder.empty() ? "." : folder.c_str()),
                                                   close);
  if (!open && (errno == ENOENT || errno == ENOTDIR || errno == ELOOP)) return {};
  std::vector<std::string> names;
  while (open) {
    errno = 0;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this stream.
    const dirent* found = ::readdir(open.get());
    if (found == nullptr) break;
    std::string name = static_cast<const char*>(found->d_name);
    if (name != "." && name != "..") names.push_back(std::move(name));
  }
  if (const int error = errno; error != 0) {
    fail(ErrorKind::Storage, "cannot list {}: {}", printable(folder),
         std::generic_category().message(error));
  }
  std::vector<FolderEntry> entries;
  entries.reserve(names.size());
  for (const std::string_view name : in_natural_order(names))
    entries.push_back(local_entry(::dirfd(open.get()), std::string(name)));
  if (std::ranges::any_of(entries, &FolderEntry::is_link))
    std::ranges::stable_partition(entries, [](const FolderEntry& entry) { return !entry.is_link; });
  return entries;
}

class LocalTree final : public FolderTree {
 public:
  [[nodiscard]] bool exists(const std::string& path) const override {
    std::error_code unreadable;
    return std::filesystem::exists(path, unreadable);
  }

  [[nodiscard]] FolderEntry entry_at(const std::string& path) const override {
    return local_entry(AT_FDCWD, path);
  }

  [[nodiscard]] std::vector<FolderEntry> entries_of(const std::string& folder) const override {
    return local_entries(folder);
  }

  // A pipe such as /dev/fd/63 has no name but its own.
  [[nodiscard]] std::string real_name(const std::string& path) const override {
    std::error_code unresolved;
    const Path real = std::filesystem::canonical(path.empty() ? "." : path, unresolved);
    return unresolved ? path : real.string();
  }
};

}  // namespace

FoundFiles find_local_files(const std::string& pattern) {
  return walk_pattern(LocalTree(), /*start=*/"", pattern);
}

}  // namespace stowline
