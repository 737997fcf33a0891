#include "base/fail.hpp"
#include "base/text.hpp"
#include "package/package.hpp"
#include "pipeline/committer.hpp"
#include "pipeline/operations.hpp"
#include "schema/calendar.hpp"

namespace stowline {
namespace {

PendingPackage describe_pending(FileSystem& files, const WorkFolder& folder) {
  PendingPackage pending{.id = folder.id(), .folder = folder.path().string()};
  try {
    const Intent intent = folder.read_intent();
    pending.target = intent.target;
    pending.trx_id = intent.trx_id;
    const Manifest manifest = read_manifest(files, folder.path());
    pending.created_at = format_timestamp(manifest.created_at, 'T', "Z");
    for (const PackedLoad& load : manifest.loads) {
      pending.tables.push_back(load.table);
      pending.records += load.records();
    }
  } catch (const Error& error) {
    pending.problem = error.reason();
  }
  return pending;
}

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

Error with_way_to_resume(const Error& error, const std::string& package_id,
                         const RunOptions& options) {
  const std::string work_dir =
      options.work_dir.empty()
          ? ""
          : fmt::format(" --work-dir '{}'", replace_all(options.work_dir.string(), "'", "'\\''"));
  return {error.kind(),
          fmt::format("{0}\nThe package is kept. Go on with: stowline resume {1}{2}\nor drop it "
                      "with: stowline discard {1}{2}",
                      error.reason(), package_id, work_dir),
          error.location(), error.retry()};
}

std::vector<PendingPackage> pending_packages(const Environment& environment,
                                             const RunOptions& options) {
  FileSystem& files = *environment.files;
  std::vector<PendingPackage> pending;
  for (const std::string& id : WorkFolder::ids(files, options)) {
    auto folder = WorkFolder::take(files, options, id);
    if (!folder) continue;
    if (is_sealed(files, folder->path())) {
      pending.push_back(describe_pending(files, *folder));
    } else {
      folder->keep(options.dry_run);
    }
  }
  return pending;
}

Report resume(const Environment& environment, const std::string& package_id, bool force,
              const RunOptions& options) {
  if (!options.trx_id.empty())
    fail(ErrorKind::Usage, "resume takes no trx id; a package keeps the one that it was made with");
  FileSystem& files = *environment.files;
  WorkFolder folder = take_pending(files, package_id, options);
  const CommitJob job{{read_manifest(files, folder.path())},
                      folder.read_intent(),
                      folder.id(),
                      /*is_resumed=*/true,
                      force};
  verify_parts(files, folder.path(), job.packages.front(), Budget(options).workers());
  try {
    ProgressMeter meter(options.on_progress);
    Report report = commit_packages(environment, job, folder, options, meter);
    folder.keep(options.dry_run);
    return report;
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Data || error.kind() == ErrorKind::Usage) throw;
    throw with_way_to_resume(error, package_id, options);
  }
}

void discard(const Environment& environment, const std::string& package_id,
             const RunOptions& options) {
  take_pending(*environment.files, package_id, options).remove();
}

}  // namespace stowline
