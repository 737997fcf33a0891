#include "load/work_folder.hpp"

#include "base/clock.hpp"
#include "base/environment.hpp"
#include "base/fail.hpp"
#include "package/package.hpp"

namespace stowline {
namespace {

Path loads_folder(const RunOptions& options) {
  if (!options.work_dir.empty()) return std::filesystem::absolute(options.work_dir) / "loads";
  const std::string state = first_variable({"XDG_STATE_HOME"});
  if (!state.empty()) return std::filesystem::absolute(state) / "stowline/loads";
  const std::string home = first_variable({"HOME"});
  if (home.empty())
    fail(ErrorKind::Usage,
         "neither XDG_STATE_HOME nor HOME is set; name a work folder with --work-dir");
  return Path(home) / ".local/state/stowline/loads";
}

// Only folders with such names are ever cleaned up, whatever else a user keeps there.
bool is_load_id(const std::string& name) {
  return name.size() == 21 && name[10] == '.' && name.find_first_not_of("0123456789") == 10 &&
         name.find_last_not_of("0123456789") == 10;
}

}  // namespace

WorkFolder WorkFolder::create(FileSystem& files, const RunOptions& options) {
  while (true) {
    Path path = loads_folder(options) / new_load_id(now_micros());
    files.create_folders(path);
    // Another run's clean-up may take the folder before it is locked.
    auto lock = files.try_lock(path);
    if (!lock) continue;
    std::error_code unsupported;
    std::filesystem::permissions(path, std::filesystem::perms::owner_all, unsupported);
    return {files, std::move(path), std::move(lock), /*kept=*/false};
  }
}

std::optional<WorkFolder> WorkFolder::take(FileSystem& files, const RunOptions& options,
                                           const std::string& id) {
  if (!is_load_id(id)) return std::nullopt;
  Path path = loads_folder(options) / id;
  auto lock = files.try_lock(path);
  if (!lock) return std::nullopt;
  return WorkFolder(files, std::move(path), std::move(lock), /*kept=*/true);
}

std::vector<std::string> WorkFolder::ids(FileSystem& files, const RunOptions& options) {
  std::vector<std::string> ids;
  for (const Path& folder : files.list(loads_folder(options))) {
    if (is_load_id(folder.filename().string())) ids.push_back(folder.filename().string());
  }
  return ids;
}

WorkFolder::~WorkFolder() {
  if (!lock_) return;
  try {
    kept_ ? files_->remove(scratch()) : remove();
  } catch (const std::exception&) {
    return;
  }
}

void WorkFolder::remove() {
  // Half a folder must look like a dead run's, not like a damaged package.
  unseal_package(*files_, path_);
  files_->remove(path_);
  lock_.reset();
}

}  // namespace stowline
