#include "base/clock.hpp"
#include "base/fail.hpp"
#include "load/early_look.hpp"
#include "load/failures.hpp"
#include "load/load_run.hpp"
#include "load/new_files.hpp"
#include "load/operations.hpp"
#include "load/pending.hpp"
#include "package/new_folder.hpp"
#include "package/package.hpp"
#include "report/report_builder.hpp"

namespace stowline {
namespace {

// A load's own package must land as `resume` would have landed it: once, under its trx id.
void adopt_intent(FileSystem& files, const Manifest& package, CommitJob& job) {
  if (job.packages.size() > 1 || !has_intent(files, package.folder)) return;
  const Intent own = read_intent(files, package.folder, package.created_at);
  if (job.intent.trx_id.empty()) job.intent.trx_id = own.trx_id;
  for (const PackedLoad& load : package.loads) {
    TableOrigin table = own.origin.of(own.warehouse.table(load.dataset, load.table));
    table.table = job.intent.warehouse.table(load.dataset, load.table);
    job.intent.origin.tables.push_back(std::move(table));
  }
}

}  // namespace

Report run(const Environment& environment, const Pipeline& pipeline, const RunOptions& options) {
  const Warehouse warehouse = validate_run(pipeline.target, options);
  auto [inputs, look] = list_and_look(environment, warehouse, pipeline.tables, options);
  LoadRun load(environment, warehouse, options);
  load.look_ahead(each_of(inputs), /*needs_cursors=*/false, std::move(look));
  load.packer().read(inputs);
  return load.finish(inputs);
}

Report pack(const Environment& environment, const Named<TableOptions>& tables, const Path& folder,
            const std::optional<Target>& target, const RunOptions& options) {
  if (options.dry_run || !options.trx_id.empty())
    fail(ErrorKind::Usage, "pack takes no trx id and no dry run; give them to commit");
  TableInputs inputs = resolve_inputs(tables);
  if (target)
    FirstLook(environment, validate_run(*target, options), options, folder)
        .look_at(each_of(inputs));
  FileSystem& files = *environment.files;
  for (TableInput& input : inputs) choose_new_files(input, files, Budget(options).workers());

  NewPackageFolder claimed(files, folder);
  ProgressMeter meter(options.on_progress);
  Packer packer(files, folder, new_load_id(now_micros()), options, meter);
  packer.read(inputs);
  const Manifest manifest = packer.finish();
  seal_package(files, folder, manifest, Budget(options).workers());
  claimed.keep();
  return packing_report(manifest, folder);
}

Report commit(const Environment& environment, const std::vector<Path>& packages,
              const Target& target, const RunOptions& options) {
  const Warehouse warehouse = validate_run(target, options);
  if (packages.empty()) fail(ErrorKind::Usage, "there are no packages to commit");
  FileSystem& files = *environment.files;
  CommitJob job{.intent = new_intent(files, warehouse, options)};
  const WorkFolder folder = WorkFolder::create(files, options);
  job.load_id = folder.id();
  for (const Path& package : packages) job.packages.push_back(read_manifest(files, package));
  std::set<std::string> ids;
  std::set<TableRef> roots;
  for (const Manifest& package : job.packages) {
    verify_parts(files, package.folder, package, Budget(options).workers());
    adopt_intent(files, package, job);
    ids.insert(package.package_id);
    for (const PackedLoad& load : package.loads)
      roots.insert(warehouse.table(load.dataset, load.table));
  }
  try {
    ProgressMeter meter(options.on_progress);
    Report report = commit_packages(environment, job, folder, options, meter);
    settle_pending(environment, job.intent, roots, ids, options, report);
    return report;
  } catch (const Error& error) {
    if (is_refusal(error)) throw;
    throw Error(
        error.kind(),
        error.reason() + "\nThe packages are untouched. Commit them again; they cannot land twice.",
        error.location(), error.retry());
  }
}

}  // namespace stowline
