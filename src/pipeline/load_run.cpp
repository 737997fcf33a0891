#include "pipeline/load_run.hpp"

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "ledger/ledger.hpp"
#include "package/package.hpp"
#include "pipeline/operations.hpp"
#include "pipeline/report_builder.hpp"
#include "pipeline/targets.hpp"

namespace stowline {
namespace {

WorkFolder fresh_folder(const Environment& environment, const RunOptions& options) {
  // Dead runs may be what fills the disk.
  if (!options.dry_run) pending_packages(environment, options);
  return WorkFolder::create(*environment.files, options);
}

std::optional<Literal> cursor_of(Ledger& ledger, const Table& root, const TableOptions& options) {
  if (!options.incremental || restarts_cursor(options)) return std::nullopt;
  const Column* column = root.columns.find(NameResolver(options).resolve(
      options.incremental->cursor_path, {},
      [&](const std::string& name) { return root.columns.has(name); }));
  const auto cursor = column != nullptr ? ledger.cursor(root.ref.name, column->name) : std::nullopt;
  return cursor ? std::optional(Literal{column->type, cursor->value}) : std::nullopt;
}

void look_at(Ledger& ledger, const std::string& trx_id, bool needs_cursor, TableInput& input) {
  const std::string& root = input.table.name;
  // Leaving a pipe unread would fail the command that feeds it.
  input.is_applied =
      !input.reads_standard_input() && !trx_id.empty() &&
      !ledger.receipts(text_is("root_table", {root}) && text_is("trx_id", {trx_id})).empty();
  if (input.options.write_disposition.recreate) return;
  for (const auto& [name, table] : ledger.family(root)) {
    if (name == root && needs_cursor) input.stored_cursor = cursor_of(ledger, table, input.options);
    for (const Column& column : table.columns) {
      if (column.type.is(TypeName::Json))
        input.stored_json_columns[name == root ? "" : name.substr(root.size() + 2)].insert(
            column.name);
    }
  }
}

}  // namespace

void validate_run(const Target& target, const RunOptions& options) {
  validate_target(target);
  if (options.max_bytes_billed.value_or(0) < 0)
    fail(ErrorKind::Usage, "--max-bytes-billed cannot be negative");
  if (options.offline && !options.dry_run) fail(ErrorKind::Usage, "--offline needs --dry-run");
  if (!is_utf8(options.trx_id))
    fail(ErrorKind::Usage, "the trx id {} is not UTF-8", shown(options.trx_id));
}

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

LoadRun::LoadRun(const Environment& environment, const Target& target, RunOptions options)
    : environment_(environment),
      options_(std::move(options)),
      meter_(options_.on_progress),
      folder_(fresh_folder(environment, options_)),
      job_{.intent = {absolute_target(target), options_.trx_id}, .load_id = folder_.id()},
      packer_(*environment.files, folder_.path(), folder_.id(), options_, meter_) {}

void LoadRun::look_ahead(const std::vector<TableInput*>& inputs, bool needs_cursors) {
  const Target& target = job_.intent.target;
  for (const TableInput* input : inputs) {
    complete_dataset(input->table.dataset, target);
    validate_commit_mode(target, input->table.name, input->options);
  }
  if (options_.offline) return;
  try {
    const auto destination = environment_.open({target, Budget(options_).engine(folder_.scratch()),
                                                /*read_only=*/true, options_.lock_timeout});
    for (TableInput* input : inputs) {
      Ledger ledger(*destination, complete_dataset(input->table.dataset, target));
      look_at(ledger, options_.trx_id, needs_cursors, *input);
    }
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Destination || options_.dry_run || needs_cursors) throw;
    // The wait for a lock is spent.
    options_.lock_timeout = {};
  }
}

Report LoadRun::finish(const TableInputs& inputs) {
  job_.packages.push_back(packer_.finish());
  Report report{.outcome = Outcome::AlreadyApplied,
                .trx_id = options_.trx_id,
                .destination = job_.intent.target.destination};
  if (!job_.packages.front().loads.empty()) report = seal_and_commit();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].is_applied) continue;
    const PackedLoad unread{.table = inputs[i].table.name, .options = inputs[i].options};
    report.roots.insert(
        report.roots.begin() + static_cast<std::ptrdiff_t>(i),
        reading_report(unread, complete_dataset(inputs[i].table.dataset, job_.intent.target).name,
                       Outcome::AlreadyApplied));
  }
  settle_pending(environment_, job_.intent, options_, report);
  return report;
}

Report LoadRun::seal_and_commit() {
  if (!options_.dry_run) {
    folder_.write_intent(job_.intent);
    seal_package(*environment_.files, folder_.path(), job_.packages.front(),
                 Budget(options_).workers());
  }
  try {
    return commit_packages(environment_, job_, folder_, options_, meter_);
  } catch (const Error& error) {
    if (options_.dry_run || error.kind() == ErrorKind::Data || error.kind() == ErrorKind::Usage)
      throw;
    folder_.keep(true);
    throw with_way_to_resume(error, folder_.id(), options_);
  }
}

}  // namespace stowline
