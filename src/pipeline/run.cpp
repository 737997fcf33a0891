#include <chrono>

#include "base/clock.hpp"
#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "package/package.hpp"
#include "pipeline/already_applied.hpp"
#include "pipeline/committer.hpp"
#include "pipeline/operations.hpp"
#include "pipeline/packer.hpp"
#include "pipeline/report_builder.hpp"
#include "pipeline/targets.hpp"
#include "read/input_files.hpp"

namespace stowline {
namespace {

void validate_run(const Target& target, const RunOptions& options) {
  validate_target(target);
  if (options.max_bytes_billed.value_or(0) < 0)
    fail(ErrorKind::Usage, "--max-bytes-billed cannot be negative");
  if (options.offline && !options.dry_run) fail(ErrorKind::Usage, "--offline needs --dry-run");
  if (!is_utf8(options.trx_id))
    fail(ErrorKind::Usage, "the trx id {} is not UTF-8", shown(options.trx_id));
}

// A first look spares reading what is already applied, and shows which columns are stored whole.
// The warehouse is closed again, so that it is not held while the input is read.
void look_ahead(const Environment& environment, const Target& target, const WorkFolder& folder,
                const RunOptions& options, std::vector<TableInput>& inputs) {
  const auto destination = environment.open(
      {target, Budget(options).engine(folder.scratch()), /*read_only=*/true, options.lock_timeout});
  for (TableInput& input : inputs) {
    Ledger ledger(*destination, complete_dataset(input.table.dataset, target));
    // Leaving a pipe unread would fail the command that feeds it.
    input.is_applied = !contains(input.files, standard_input) && !options.trx_id.empty() &&
                       !ledger
                            .receipts(text_is("root_table", {input.table.name}) &&
                                      text_is("trx_id", {options.trx_id}))
                            .empty();
    if (input.options->write_disposition.recreate) continue;
    for (const auto& [name, table] : ledger.family(input.table.name)) {
      for (const Column& column : table.columns) {
        if (column.type.is(TypeName::Json))
          input
              .stored_json_columns[name == input.table.name
                                       ? ""
                                       : name.substr(input.table.name.size() + 2)]
              .insert(column.name);
      }
    }
  }
}

void add_applied_inputs(const std::vector<TableInput>& inputs, const Target& target,
                        Report& report) {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].is_applied) continue;
    const PackedLoad unread{.table = inputs[i].table.name, .options = *inputs[i].options};
    report.roots.insert(
        report.roots.begin() + static_cast<std::ptrdiff_t>(i),
        reading_report(unread, complete_dataset(inputs[i].table.dataset, target).name,
                       Outcome::AlreadyApplied));
  }
}

// A pending package under the same trx id has been overtaken. Any other is named.
void settle_pending(const Environment& environment, const Intent& intent, const RunOptions& options,
                    Report& report) {
  try {
    for (const PendingPackage& pending : pending_packages(environment, options)) {
      if (pending.problem.empty() && pending.target.destination != intent.target.destination)
        continue;
      const auto is_done = [&](const std::string& table) {
        return find_by(report.roots, &RootReport::name, table) != nullptr;
      };
      if (!options.dry_run && pending.problem.empty() && !intent.trx_id.empty() &&
          pending.trx_id == intent.trx_id && pending.target.dataset == intent.target.dataset &&
          std::ranges::all_of(pending.tables, is_done)) {
        discard(environment, pending.id, options);
      } else {
        report.warnings.push_back(
            fmt::format("the package {0} is still pending and is no part of this load. Finish it "
                        "with stowline resume {0}, or drop it with stowline discard {0}",
                        pending.id));
      }
    }
  } catch (const Error& error) {
    report.warnings.push_back("the work folder could not be tidied: " + error.reason());
  }
}

}  // namespace

Report run(const Environment& environment, const Pipeline& pipeline, const RunOptions& options) {
  validate_run(pipeline.target, options);
  std::vector<TableInput> inputs = resolve_inputs(pipeline.tables);
  for (const TableInput& input : inputs) {
    complete_dataset(input.table.dataset, pipeline.target);
    validate_commit_mode(pipeline.target, input.table.name, *input.options);
  }
  FileSystem& files = *environment.files;
  // Dead runs may be what fills the disk.
  if (!options.dry_run) pending_packages(environment, options);
  WorkFolder folder = WorkFolder::create(files, options);
  CommitJob job{.intent = {absolute_target(pipeline.target), options.trx_id},
                .load_id = folder.id()};

  RunOptions commit_options = options;
  try {
    if (!options.offline) look_ahead(environment, job.intent.target, folder, options, inputs);
  } catch (const Error& error) {
    // The input is still packed, so that it is kept; but the wait for a lock is spent.
    if (error.kind() != ErrorKind::Destination || options.dry_run) throw;
    commit_options.lock_timeout = {};
  }
  job.packages.push_back(pack_inputs(files, inputs, folder.path(), folder.id(), options));

  Report report{.outcome = Outcome::AlreadyApplied,
                .trx_id = options.trx_id,
                .destination = job.intent.target.destination};
  if (!job.packages.front().loads.empty()) {
    if (!options.dry_run) {
      folder.write_intent(job.intent);
      seal_package(files, folder.path(), job.packages.front(), Budget(options).workers());
    }
    try {
      report = commit_packages(environment, job, folder, commit_options);
    } catch (const Error& error) {
      if (options.dry_run || error.kind() == ErrorKind::Data || error.kind() == ErrorKind::Usage)
        throw;
      folder.keep(true);
      throw with_way_to_resume(error, folder.id(), options);
    }
  }
  add_applied_inputs(inputs, pipeline.target, report);
  settle_pending(environment, job.intent, options, report);
  return report;
}

Report pack(const Environment& environment, const Named<TableOptions>& tables, const Path& folder,
            const RunOptions& options) {
  if (options.dry_run || !options.trx_id.empty())
    fail(ErrorKind::Usage, "pack takes no trx id and no dry run; give them to commit");
  const std::vector<TableInput> inputs = resolve_inputs(tables);
  FileSystem& files = *environment.files;
  const bool existed = files.exists(folder);
  files.create_folders(folder);
  const auto lock = files.try_lock(folder);
  if (!lock || !files.list(folder).empty())
    fail(ErrorKind::Usage, "{} is not empty or is in use; give each package a new folder",
         shown(folder.string()));
  Manifest manifest;
  try {
    manifest = pack_inputs(files, inputs, folder, new_load_id(now_micros()), options);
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
    Report report = commit_packages(environment, job, folder, options);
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
