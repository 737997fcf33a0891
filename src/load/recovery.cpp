#include "base/fail.hpp"
#include "base/text.hpp"
#include "load/committer.hpp"
#include "load/failures.hpp"
#include "load/operations.hpp"
#include "package/package.hpp"

namespace stowline {
namespace {

WorkFolder take_pending(FileSystem& files, const std::string& id, const RunOptions& options) {
  auto folder = WorkFolder::take(files, options, id);
  if (!folder || !is_sealed(files, folder->path())) {
    fail(
        ErrorKind::Usage,
        "there is no pending package {}, or a running load is using it; stowline status lists them",
        shown(id));
  }
  return std::move(*folder);
}

}  // namespace

Report resume(const Environment& environment, const std::string& package_id, bool force,
              const RunOptions& options) {
  if (!options.trx_id.empty())
    fail(ErrorKind::Usage, "resume takes no trx id; a package keeps the one that it was made with");
  FileSystem& files = *environment.files;
  WorkFolder folder = take_pending(files, package_id, options);
  const Manifest manifest = read_manifest(files, folder.path());
  const CommitJob job{.packages = {manifest},
                      .intent = read_intent(files, folder.path(), manifest.created_at),
                      .load_id = folder.id(),
                      .is_resumed = true,
                      .force = force};
  verify_parts(files, folder.path(), job.packages.front(), Budget(options).workers());
  try {
    ProgressMeter meter(options.on_progress);
    Report report = commit_packages(environment, job, folder, options, meter);
    folder.keep(options.dry_run);
    return report;
  } catch (const std::exception&) {
    if (is_refusal(current_error())) throw;
    throw with_way_to_resume(current_error(), package_id, options);
  }
}

void discard(const Environment& environment, const std::string& package_id,
             const RunOptions& options) {
  take_pending(*environment.files, package_id, options).remove();
}

}  // namespace stowline
