#include "load/load_run.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "load/failures.hpp"
#include "load/file_check.hpp"
#include "load/new_files.hpp"
#include "load/pending.hpp"
#include "package/package.hpp"
#include "report/report_builder.hpp"

namespace stowline {

Warehouse validate_run(const Target& target, const RunOptions& options) {
  const Warehouse warehouse(target);
  if (options.max_bytes_billed.value_or(0) < 0)
    fail(ErrorKind::Usage, "--max-bytes-billed cannot be negative");
  if (options.offline && !options.dry_run) fail(ErrorKind::Usage, "--offline needs --dry-run");
  if (!is_utf8(options.trx_id))
    fail(ErrorKind::Usage, "the trx id {} is not UTF-8", shown(options.trx_id));
  return warehouse.anchored();
}

Intent new_intent(FileSystem& files, const Warehouse& warehouse, const RunOptions& options) {
  // This also clears away dead runs, which may be what fills the disk.
  return {.warehouse = warehouse,
          .trx_id = options.trx_id,
          .origin = new_origin(find_pending(files, options), warehouse)};
}

LoadRun::LoadRun(const Environment& environment, const Warehouse& warehouse, RunOptions options)
    : environment_(environment),
      options_(std::move(options)),
      meter_(options_.on_progress),
      job_{.intent = new_intent(*environment.files, warehouse, options_)},
      folder_(WorkFolder::create(*environment.files, options_)),
      first_look_(environment, job_.intent.warehouse, options_, folder_.scratch(), folder_.id()),
      packer_(*environment.files, folder_.path(), folder_.id(), options_, meter_,
              warehouse.capabilities().part_use) {
  job_.load_id = folder_.id();
  job_.memory = first_look_.memory();
}

void check_inputs(const Warehouse& warehouse, const std::vector<TableInput*>& inputs) {
  for (const TableInput* input : inputs) {
    static_cast<void>(warehouse.dataset(input->table.dataset));
    warehouse.driver().check_table(warehouse.target(), input->table.name, input->options);
    require_file_list(input->options, warehouse.capabilities());
    const std::string& rejects = input->options.rejects;
    if (!rejects.empty() && absolute_path(rejects) == warehouse.target().destination)
      fail(ErrorKind::Usage, "the rejects file {} is the destination; put it elsewhere",
           shown(rejects));
  }
}

void LoadRun::look_ahead(const std::vector<TableInput*>& inputs, bool needs_cursors,
                         std::future<void> early_look) {
  check_inputs(job_.intent.warehouse, inputs);
  try {
    if (early_look.valid()) {
      early_look.get();
    } else if (!options_.offline) {
      first_look_.look_at(inputs);
    }
  } catch (const Error& error) {
    // A load that cannot see the tables keeps a copy of its records as they came.
    const auto hides = [](const TableInput* input) { return hides_fields(input->options); };
    if (error.kind() != ErrorKind::Destination || options_.dry_run || needs_cursors ||
        std::ranges::any_of(inputs, hides))
      throw;
    for (TableInput* input : inputs) input->sight.is_blind = true;
    // The wait for a lock is spent.
    first_look_.stop_waiting();
    options_.lock_timeout = {};
  }
  for (TableInput* input : inputs)
    choose_new_files(*input, *environment_.files, Budget(options_).workers());
}

Report LoadRun::finish(const TableInputs& inputs) {
  job_.packages.push_back(packer_.finish());
  return commit_package(inputs, /*seals=*/!options_.dry_run);
}

Report LoadRun::finish_unsealed(const TableInputs& inputs, Manifest package, Crew* crew) {
  job_.packages.push_back(std::move(package));
  job_.crew = crew;
  return commit_package(inputs, /*seals=*/false);
}

Report LoadRun::commit_package(const TableInputs& inputs, bool seals) {
  std::set<TableRef> roots;
  for (const TableInput& input : inputs) {
    const TableRef root = job_.intent.warehouse.table(input.table.dataset, input.table.name);
    roots.insert(root);
    job_.intent.origin.tables.push_back({.table = root,
                                         .receipts = input.sight.receipts,
                                         .copies = packer_.copies_of(input),
                                         .state_version = input.state_version});
  }
  Report report{.outcome = Outcome::AlreadyApplied,
                .trx_id = options_.trx_id,
                .destination = job_.intent.warehouse.target().destination};
  if (!job_.packages.front().loads.empty())
    report =
        seals ? seal_and_commit() : commit_packages(environment_, job_, folder_, options_, meter_);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].sight.is_applied) continue;
    const PackedLoad unread{.table = inputs[i].table.name, .options = inputs[i].options};
    report.roots.insert(
        report.roots.begin() +
            std::min<std::ptrdiff_t>(static_cast<std::ptrdiff_t>(i), std::ssize(report.roots)),
        reading_report(unread, job_.intent.origin.tables[i].table.dataset.name,
                       Outcome::AlreadyApplied));
  }
  settle_pending(environment_, job_.intent, roots, {}, options_, report);
  return report;
}

Report LoadRun::seal_and_commit() {
  write_intent(*environment_.files, folder_.path(), job_.intent);
  seal_package(*environment_.files, folder_.path(), job_.packages.front(),
               Budget(options_).workers());
  // From here only a commit or a refusal removes it, whatever else may be thrown.
  folder_.keep(true);
  try {
    Report report = commit_packages(environment_, job_, folder_, options_, meter_);
    folder_.keep(false);
    return report;
  } catch (const std::exception&) {
    if (!is_refusal(current_error()))
      throw with_way_to_resume(current_error(), folder_.id(), options_);
    folder_.keep(false);
    throw;
  }
}

}  // namespace stowline
