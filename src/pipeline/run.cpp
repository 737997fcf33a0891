#include <chrono>

#include "base/clock.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "package/package.hpp"
#include "pipeline/load_run.hpp"
#include "pipeline/operations.hpp"
#include "pipeline/report_builder.hpp"
#include "pipeline/targets.hpp"

namespace stowline {

Report run(const Environment& environment, const Pipeline& pipeline, const RunOptions& options) {
  validate_run(pipeline.target, options);
  TableInputs inputs = resolve_inputs(pipeline.tables);
  LoadRun load(environment, pipeline.target, options);
  std::vector<TableInput*> all;
  for (TableInput& input : inputs) all.push_back(&input);
  load.look_ahead(all);
  load.packer().read(inputs);
  return load.finish(inputs);
}

Report pack(const Environment& environment, const Named<TableOptions>& tables, const Path& folder,
            const RunOptions& options) {
  if (options.dry_run || !options.trx_id.empty())
    fail(ErrorKind::Usage, "pack takes no trx id and no dry run; give them to commit");
  const TableInputs inputs = resolve_inputs(tables);
  FileSystem& files = *environment.files;
  const bool existed = files.exists(folder);
  files.create_folders(folder);
  const auto lock = files.try_lock(folder);
  if (!lock || !files.list(folder).empty())
    fail(ErrorKind::Usage, "{} is not empty or is in use; give each package a new folder",
         shown(folder.string()));
  Manifest manifest;
  try {
    ProgressMeter meter(options.on_progress);
    Packer packer(files, folder, new_load_id(now_micros()), options, meter);
    packer.read(inputs);
    manifest = packer.finish();
    seal_package(files, folder, manifest, Budget(options).workers());
  } catch (const Error&) {
    for (const Path& written : existed ? files.list(folder) : std::vector{folder})
      files.remove(written);
    throw;
  }
  Report report{.outcome = Outcome::Packed, .package = folder.string()};
  for (const PackedLoad& load : manifest.loads) {
    report.roots.push_back(reading_report(load, "", Outcome::Packed));
    std::map<std::string, std::int64_t> rows;
    for (const Segment& segment : load.segments) {
      for (const Part& part : segment.parts) rows[table_name(load.table, part.table)] += part.rows;
    }
    for (const auto& [name, count] : rows)
      report.tables.push_back({.name = name, .root = load.table, .rows_staged = count});
  }
  return report;
}

Report commit(const Environment& environment, const std::vector<Path>& packages,
              const Target& target, const RunOptions& options) {
  validate_run(target, options);
  if (packages.empty()) fail(ErrorKind::Usage, "there are no packages to commit");
  FileSystem& files = *environment.files;
  const WorkFolder folder = WorkFolder::create(files, options);
  CommitJob job{.intent = {absolute_target(target), options.trx_id}, .load_id = folder.id()};
  for (const Path& package : packages) {
    job.packages.push_back(read_manifest(files, package));
    verify_parts(files, package, job.packages.back(), Budget(options).workers());
  }
  try {
    ProgressMeter meter(options.on_progress);
    Report report = commit_packages(environment, job, folder, options, meter);
    settle_pending(environment, job.intent, options, report);
    return report;
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Data || error.kind() == ErrorKind::Usage) throw;
    throw Error(
        error.kind(),
        error.reason() + "\nThe packages are untouched. Commit them again; they cannot land twice.",
        error.location(), error.retry());
  }
}

}  // namespace stowline
