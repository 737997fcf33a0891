#include "pipeline/committer.hpp"

#include <utility>

#include "base/clock.hpp"
#include "base/containers.hpp"
#include "base/fail.hpp"
#include "ledger/ledger_writer.hpp"
#include "package/combine.hpp"
#include "package/parquet_file.hpp"
#include "pipeline/already_applied.hpp"
#include "pipeline/report_builder.hpp"
#include "plan/plan.hpp"
#include "prepare/prepare.hpp"
#include "schema/calendar.hpp"

namespace stowline {
namespace {

// One try at a commit, from opening the warehouse to closing it.
class Attempt {
 public:
  Attempt(const Environment& environment, const CommitJob& job, const RunOptions& options,
          const Budget& budget, const Path& scratch)
      : environment_(environment),
        job_(job),
        options_(options),
        scratch_(scratch),
        engine_(budget.engine(scratch / "spill")),
        destination_(environment.open(
            {options.offline ? Target{"", job.intent.target.dataset} : job.intent.target, engine_,
             options.dry_run, options.lock_timeout})),
        ledger_(*destination_, {job.intent.target.dataset}),
        bookkeeping_(ledger_) {}

  [[nodiscard]] bool has_landed() {
    return !ledger_.receipts(text_is("load_id", {job_.load_id})).empty();
  }

  void plan(const std::vector<CombinedLoad>& loads, ReportBuilder& report) {
    for (const CombinedLoad& combined : loads) {
      if (is_already_applied(*destination_, ledger_, combined.load.table, combined.load.options,
                             job_.intent.trx_id, combined.package_ids())) {
        report.add_skipped(combined.load);
      } else {
        plan_root(combined, report);
      }
    }
    if (roots_ == 0) return;
    stage_cursors();
    Steps all = bookkeeping_.opening_steps();
    // Schema changes go first, where a warehouse that cannot roll them back needs them.
    std::ranges::stable_partition(steps_, &Step::changes_schema);
    std::ranges::move(steps_, std::back_inserter(all));
    std::ranges::move(bookkeeping_.closing_steps(job_.load_id, now_micros()),
                      std::back_inserter(all));
    steps_ = std::move(all);
  }

  void finish(ReportBuilder& report) {
    if (steps_.empty()) return;
    if (options_.dry_run) return report.add_script(destination_->script(steps_));
    report.add_counts(steps_, destination_->commit(steps_));
  }

 private:
  void plan_root(const CombinedLoad& combined, ReportBuilder& report) {
    const PackedLoad& load = combined.load;
    if (job_.is_resumed && !job_.force) refuse_if_stale(combined);
    Preparation prepared = prepare({load, *environment_.files, *destination_, ledger_, engine_,
                                    scratch_ / std::to_string(roots_++), job_.load_id,
                                    job_.intent.trx_id, combined.created_at});
    for (const PreparedTable& table : prepared.load.tables) {
      if (!tables_.insert(table.target.ref).second) {
        fail(ErrorKind::Data, "two of the load's tables both need the name {}; rename one",
             table.target.ref.name);
      }
    }
    if (options_.offline) assume_stored(prepared.load);
    std::ranges::move(
        plan_load(prepared.load,
                  options_.offline ? std::nullopt : find_key_partitions(prepared.load)),
        std::back_inserter(steps_));

    bookkeeping_.record_tables(prepared.load);
    for (const auto& [package_id, records] : combined.packages) {
      bookkeeping_.record_receipt(
          {.root_table = load.table,
           .trx_id = job_.intent.trx_id.empty() ? job_.load_id : job_.intent.trx_id,
           .package_id = package_id,
           .write = std::string(name_of(prepared.load.mode)),
           .records = records,
           .data_as_of = job_.is_resumed ? std::optional(combined.created_at) : std::nullopt});
    }
    const bool starts_afresh = prepared.load.mode == WriteMode::Replace ||
                               (!prepared.load.tables.empty() && !prepared.load.root().stored);
    if (starts_afresh && (prepared.cursor || !load.options.incremental))
      bookkeeping_.clear_cursors(load.table);
    if (prepared.cursor) {
      bookkeeping_.replace_cursor(load.table, prepared.cursor->column);
      cursors_.emplace_back(load.table, *prepared.cursor);
    }
    report.add_prepared(load, prepared);
  }

  void refuse_if_stale(const CombinedLoad& combined) {
    const auto last = write_mode(combined.load.options) == WriteMode::Append
                          ? std::nullopt
                          : ledger_.last_commit(combined.load.table);
    if (!last || *last <= combined.created_at) return;
    fail(ErrorKind::Data,
         "this package, made at {}, is older than the last commit to {}, at {}, and could undo it. "
         "Discard the package, or resume it with --force",
         format_timestamp(combined.created_at, ' ', " UTC"), combined.load.table,
         format_timestamp(*last, ' ', " UTC"));
  }

  static void assume_stored(PreparedLoad& load) {
    for (PreparedTable& table : load.tables) table.stored = table.target;
    load.changes.clear();
  }

  std::optional<PartitionSet> find_key_partitions(const PreparedLoad& load) {
    std::optional<PartitionSet> found;
    for (const Select& lookup : key_lookups(load)) {
      if (!found)
        found.emplace(load.root().target.lineage.partitioning.value(), lookup.outputs.front().type);
      destination_->select(lookup, [&](const Destination::Row& row) { found->add(row.front()); });
    }
    return found;
  }

  void stage_cursors() {
    if (cursors_.empty()) return;
    std::array<CellBuilder, 4> columns = {CellBuilder({}), CellBuilder({}), CellBuilder({}),
                                          CellBuilder({})};
    std::int64_t rows = 0;
    for (const auto& [root, cursor] : cursors_) {
      for (const std::string& tie : cursor.ties) {
        const std::array<std::string_view, 4> texts = {root, cursor.column, cursor.value, tie};
        for (std::size_t i = 0; i < texts.size(); ++i)
          columns.at(i).set(rows, {.text = texts.at(i)});
        ++rows;
      }
    }
    const StagedTable staged = bookkeeping_.staged_cursors(scratch_ / "cursors.parquet", rows);
    std::vector<NamedArray> fields;
    for (std::size_t i = 0; i < columns.size(); ++i)
      fields.push_back({staged.columns[i].name, columns.at(i).finish(rows)});
    write_parquet(*environment_.files, staged.files.front(), fields);
    destination_->stage(staged);
  }

  const Environment& environment_;
  const CommitJob& job_;
  const RunOptions& options_;
  Path scratch_;
  EngineSettings engine_;
  std::unique_ptr<Destination> destination_;
  Ledger ledger_;
  LedgerWriter bookkeeping_;
  Steps steps_;
  int roots_ = 0;
  std::set<TableRef> tables_;
  std::vector<std::pair<std::string, Cursor>> cursors_;
};

}  // namespace

Report commit_packages(const Environment& environment, const CommitJob& job,
                       const WorkFolder& folder, const RunOptions& options) {
  const std::vector<CombinedLoad> loads = combine_packages(job.packages);
  Budget budget(options);
  // The report of an attempt that may have committed.
  std::optional<ReportBuilder> in_doubt;
  constexpr int most_attempts = 6;
  for (int attempt_number = 1;; ++attempt_number) {
    ReportBuilder report(job.load_id, job.intent, options.dry_run);
    try {
      environment.files->create_folders(folder.scratch());
      Attempt attempt(environment, job, options, budget, folder.scratch());
      if (in_doubt && attempt.has_landed()) return std::move(*in_doubt).landed_without_counts();
      in_doubt.reset();
      attempt.plan(loads, report);
      attempt.finish(report);
      return std::move(report).finish();
    } catch (const Error& error) {
      const bool is_unknown = error.kind() == ErrorKind::CommitUnknown;
      if (is_unknown) in_doubt = std::move(report);
      const bool lacks_memory = is_out_of_memory(error);
      if (attempt_number < most_attempts &&
          (is_unknown || error.retry() == Retry::Transient || (lacks_memory && budget.make_room())))
        continue;
      if (in_doubt)
        fail(ErrorKind::CommitUnknown, "it is not known whether the commit took effect: {}",
             error.reason());
      if (lacks_memory)
        fail(ErrorKind::Destination, "DuckDB needs more memory for this load; raise --memory");
      throw;
    }
  }
}

}  // namespace stowline
