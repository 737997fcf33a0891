#include "load/committer.hpp"

#include <utility>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "load/attempt.hpp"
#include "load/failures.hpp"

namespace stowline {
namespace {

class Committer {
 public:
  Committer(const Environment& environment, const CommitJob& job, const WorkFolder& folder,
            const RunOptions& options, ProgressMeter& meter)
      : environment_(environment),
        job_(job),
        warehouse_(job.intent.warehouse),
        folder_(folder),
        options_(options),
        meter_(meter),
        loads_(combine_packages(job.packages)),
        budget_(options),
        spending_(std::make_shared<Spending>(options.max_bytes_billed)),
        memory_(job.memory) {
    if (std::ranges::none_of(loads_, [](const CombinedLoad& each) {
          return is_merge(write_mode(each.load.options));
        }))
      budget_.expect_only_adding();
    for (const CombinedLoad& combined : loads_) {
      warehouse_.driver().check_table(warehouse_.target(), combined.load.table,
                                      combined.load.options);
      for (const PackedTable& table : combined.load.tables) {
        const std::int64_t rows = combined.load.rows_of(table.name);
        budget_.allow_for(table.columns.size(), rows,
                          combined.load.sum_of(table.name, &Part::bytes));
        // A merge is taken to delete as many rows as it brings.
        if (is_merge(write_mode(combined.load.options))) budget_.allow_for_deleting(rows);
        rows_ += rows;
      }
    }
  }

  Report run() {
    constexpr int most_failures = 3;
    int conflicts = 0;
    int failures = 0;
    while (true) {
      try {
        Report report = without_state(with_bill(attempt()));
        name_as_stored(report, warehouse_.capabilities().sql.names);
        return report;
      } catch (const Error& error) {
        if (error.kind() == ErrorKind::Conflict && error.retry() == Retry::Transient &&
            ++conflicts < most_conflicts)
          continue;
        if (error.kind() == ErrorKind::CommitUnknown && ++failures < most_failures) continue;
        if (is_out_of_memory(error) && budget_.make_room()) continue;
        if (is_in_doubt_ && error.kind() != ErrorKind::Interrupted)
          fail(ErrorKind::CommitUnknown, "it is not known whether the commit took effect: {}",
               error.reason());
        // It must not pass for a refusal, which has written nothing.
        if (is_half_done_ && error.kind() != ErrorKind::Interrupted) {
          fail(ErrorKind::Destination,
               "{}\nSome of this load's rows may already be written, though it has no receipt.",
               error.reason());
        }
        if (is_out_of_memory(error))
          fail(ErrorKind::Destination, "DuckDB needs more memory for this load; raise --memory");
        throw;
      }
    }
  }

 private:
  std::unique_ptr<Attempt> open() {
    environment_.files->create_folders(folder_.scratch());
    OpenRequest request = warehouse_.request(budget_.engine(folder_.scratch() / "spill"), options_);
    request.read_only = options_.dry_run;
    request.spending = spending_;
    request.crew = job_.crew;
    request.memory = std::move(memory_);
    return std::make_unique<Attempt>(environment_, job_, loads_, options_, request,
                                     folder_.scratch());
  }

  Report attempt() {
    meter_.update([&](Progress& progress) { progress.rows_read = rows_; });
    meter_.enter(Progress::Stage::Preparing);
    auto current = open();
    // What was read before an earlier load was finished is out of date.
    for (auto ids = current->finish_interrupted(); !ids.empty();
         ids = current->finish_interrupted()) {
      for (const std::string& id : ids) add_once(finished_, id);
      current.reset();
      current = open();
    }
    if (last_sent_ && current->has_landed(last_sent_->report()))
      return std::move(*last_sent_).landed_without_counts();
    is_in_doubt_ = false;

    ReportBuilder report({.load_id = job_.load_id,
                          .trx_id = job_.intent.trx_id,
                          .destination = warehouse_.target().destination},
                         options_.dry_run);
    try {
      current->plan(report);
    } catch (const Error& error) {
      // No load is refused for how the tables were before its input was read.
      if (error.kind() == ErrorKind::Data || error.kind() == ErrorKind::Usage)
        current->confirm_reads();
      throw;
    }
    try {
      meter_.enter(Progress::Stage::Committing);
      current->finish(report, [&](std::int64_t rows) {
        meter_.update([&](Progress& progress) { progress.rows_written += rows; });
      });
    } catch (const Error& error) {
      // Even a conflict may be with this load's own earlier try.
      is_in_doubt_ = error.kind() == ErrorKind::CommitUnknown;
      is_half_done_ = is_half_done_ || current->has_changed_tables();
      last_sent_ = std::move(report);
      throw;
    }
    return std::move(report).finish();
  }

  // A pipeline's state is bookkeeping, and may hold a token.
  [[nodiscard]] Report without_state(Report report) const {
    for (const TableOrigin& table : job_.intent.origin.tables) {
      if (table.state_version.empty()) continue;
      const std::string& name = table.table.name;
      std::erase_if(report.roots, [&](const RootReport& root) { return root.name == name; });
      std::erase_if(report.tables, [&](const TableReport& each) { return each.name == name; });
      std::erase_if(report.schema_changes,
                    [&](const SchemaChangeReport& change) { return change.table == name; });
    }
    return report;
  }

  [[nodiscard]] Report with_bill(Report report) const {
    for (const std::string& id : finished_)
      report.warnings.push_back(fmt::format(
          "the load {} had stopped halfway, and was finished from its own staging", id));
    const auto price = warehouse_.capabilities().dollars_per_tib;
    if (!price) return report;
    Bill bill{.bytes = spending_->billed,
              .is_estimate = options_.dry_run,
              .warehouse = warehouse_.driver().kind().title};
    for (const StatementReport& statement : report.statements) {
      if (options_.dry_run) bill.bytes += statement.bytes_estimated.value_or(0);
      bill.is_lower_bound |= options_.dry_run && statement.is_lower_bound;
    }
    bill.dollars =
        static_cast<double>(bill.bytes) / static_cast<double>(std::int64_t{1} << 40U) * *price;
    report.bill = bill;
    return report;
  }

  const Environment& environment_;
  const CommitJob& job_;
  const Warehouse& warehouse_;
  const WorkFolder& folder_;
  const RunOptions& options_;
  ProgressMeter& meter_;
  std::vector<CombinedLoad> loads_;
  Budget budget_;
  std::int64_t rows_ = 0;
  std::shared_ptr<Spending> spending_;
  /// Null after the first attempt.
  std::shared_ptr<std::any> memory_;
  std::vector<std::string> finished_;
  /// The report of the last attempt that got as far as its commit.
  std::optional<ReportBuilder> last_sent_;
  bool is_in_doubt_ = false;
  bool is_half_done_ = false;
};

}  // namespace

Report commit_packages(const Environment& environment, const CommitJob& job,
                       const WorkFolder& folder, const RunOptions& options, ProgressMeter& meter) {
  return Committer(environment, job, folder, options, meter).run();
}

}  // namespace stowline
