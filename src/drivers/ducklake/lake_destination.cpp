#include "drivers/ducklake/lake_destination.hpp"

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "drivers/duckdb/engine_destination.hpp"
#include "drivers/ducklake/lake_tables.hpp"
#include "drivers/ducklake/pending_files.hpp"
#include "ledger/ledger_format.hpp"
#include "ledger/snapshot.hpp"
#include "plan/reads.hpp"

namespace stowline {
namespace {

class LakeDestination final : public EngineDestination {
 public:
  explicit LakeDestination(const OpenRequest& request) : request_(request), lake_(request) {}

  void read_ahead(const SnapshotRequest& request) override {
    for (const std::string& root : request.roots) lake_.lock_root({request.dataset, root});
  }

  void stage(const StagedTable& rows) override {
    staged_[rows.table] = rows;
    readable_.erase(rows.table);
  }

  void select(const Select& query, const RowHandler& on_row) override {
    make_readable(reads_of(query));
    EngineDestination::select(query, on_row);
  }

  std::vector<std::int64_t> commit_asking(const Plan& plan,
                                          const std::function<void()>& ask) override {
    if (!lake_.is_attached()) lake_.create();
    PendingFiles pending(lake_, request_.address.shown(), plan);
    write_files(plan, pending);
    note_rewrites(plan);
    std::vector<std::string> statements;
    for (const Step& step : plan.steps) {
      if (!written_.contains(&step)) make_readable(reads_of(step));
      statements.push_back(statement_for(step));
    }
    lake_.begin();
    require_precondition(plan);
    std::vector<std::int64_t> changed;
    for (const Step& step : plan.steps) {
      changed.push_back(run(step, statements[changed.size()]));
      note_progress(plan, step, changed.back());
    }
    ask();
    pending.keep();
    lake_.commit();
    after_commit("the bounds of the lake's columns are left for the next load to check",
                 [&] { lake_.restore_lost_bounds(); });
    lake_.unlock();
    after_commit("the files of loads that never committed are left for the next load to remove",
                 [&] { pending.sweep(); });
    return changed;
  }

 private:
  struct WrittenFiles {
    std::vector<Path> files;
    bool names_partitions = false;
  };

  struct Rewrite {
    std::vector<SchemaChange> widenings;
    /// The table's last change. Of a column that is added to a table of the same transaction,
    /// DuckLake would record that it has no nulls, and then answer queries wrongly.
    const Step* after = nullptr;

    [[nodiscard]] bool makes(const SchemaChange& change) const {
      return std::ranges::any_of(widenings, [&](const SchemaChange& own) {
        return own.action == change.action && own.column.name == change.column.name;
      });
    }
  };

  Engine& engine() override { return lake_.engine(); }
  [[nodiscard]] bool is_attached() const override { return lake_.is_attached(); }
  [[nodiscard]] bool is_with_crew(const StagedTable& rows) const {
    return request_.crew != nullptr && request_.crew->holds(rows);
  }

  // The load has landed, so nothing may fail it now.
  void after_commit(std::string_view warning, const std::function<void()>& work) {
    try {
      work();
    } catch (const std::exception& error) {
      activity_.warnings.push_back(fmt::format("{}: {}", warning, error.what()));
    }
  }

  // DuckLake writes a filter's constants into SQL for its catalog, which a NUL would cut short.
  void get_ready_for(const std::string& statement) override {
    if (statement.find("chr(0)") != std::string::npos)
      engine().execute("SET disabled_optimizers = 'filter_pushdown'");
  }

  // To make the view, DuckDB reads every part's footer. Most loads need none.
  void make_readable(const std::vector<Read>& reads) {
    for (const TableRef& table : staged_tables(reads)) {
      if (!readable_.insert(table).second) continue;
      const StagedTable& rows = staged_.at(table);
      engine().execute(sql_.stage(is_with_crew(rows) ? request_.crew->brought_here(rows) : rows));
    }
  }

  std::optional<LakeFileJob> job_for(const Plan& plan, const Step& step,
                                     const std::set<TableRef>& created) {
    const auto* insert = std::get_if<InsertStaged>(&step.action);
    if (insert == nullptr || step.bookkeeping || lake_.is_encrypted()) return std::nullopt;
    const Table* table = find_by(plan.tables, &Table::ref, insert->table);
    const bool is_new = created.contains(insert->table);
    if (table == nullptr || (!is_new && !catalog_of(table->ref.dataset).has_own_types(table->ref)))
      return std::nullopt;
    auto job =
        lake_file_job(*table, is_new ? lake_keys_for(*table) : lake_.partition_keys(table->ref),
                      staged_.at(table->ref), *insert);
    // DuckLake would take any such folder on the way for a partition's.
    if (job && job->names_partitions && lake_.data_path().find('=') != std::string::npos)
      return std::nullopt;
    return job;
  }

  void write_files(const Plan& plan, PendingFiles& pending) {
    std::set<TableRef> created;
    std::vector<std::pair<const Step*, LakeFileJob>> here;
    std::vector<const Step*> steps_of_tasks;
    std::vector<Wire> tasks;
    for (const Step& step : plan.steps) {
      if (step.verb() == Verb::Create && step.table() != nullptr) created.insert(*step.table());
      auto job = job_for(plan, step, created);
      if (!job) continue;
      written_[&step].names_partitions = job->names_partitions;
      job->folder = pending.folder_for(*step.table());
      for (const StagedTable& share : shares_of(staged_.at(*step.table()))) {
        job->parts = share.files;
        if (is_with_crew(share)) {
          steps_of_tasks.push_back(&step);
          tasks.push_back(wired(*job));
        } else {
          here.emplace_back(&step, *job);
        }
      }
    }
    std::vector<std::vector<Path>> made(here.size());
    for_each_index(request_.engine.workers, here.size(), [&](std::size_t i) {
      made[i] = write_lake_files(here[i].second, request_.engine.spill_folder.parent_path(),
                                 request_.engine.workers.stop);
    });
    const auto add = [&](const Step* step, const std::vector<Path>& files) {
      std::ranges::copy(files, std::back_inserter(written_[step].files));
    };
    for (std::size_t i = 0; i < made.size(); ++i) add(here[i].first, made[i]);
    const auto results = tasks.empty() ? tasks : request_.crew->run(TaskKind::ForDriver, tasks);
    for (std::size_t i = 0; i < results.size(); ++i)
      add(steps_of_tasks[i], unwired<std::vector<Path>>(results[i]));
    for (const auto& [step, written] : written_) {
      if (!written.files.empty()) pending.keep_only(*step->table(), written.files);
    }
  }

  void note_rewrites(const Plan& plan) {
    for (const Step& step : plan.steps) {
      const auto* alter = std::get_if<AlterColumn>(&step.action);
      if (alter == nullptr) continue;
      const SchemaChange& change = alter->change;
      Rewrite& rewrite = rewrites_[change.table];
      rewrite.after = &step;
      if (change.action != SchemaChange::Action::WidenColumn ||
          widens_in_place(inspect({change.table}).at(0).columns.at(change.column.name).type,
                          change.column.type))
        continue;
      rewrite.widenings.push_back(change);
    }
  }

  // Loads of other roots share the bookkeeping tables, and a lock is lost with its connection.
  void require_precondition(const Plan& plan) {
    const auto conflict_if = [](bool has_changed) {
      if (has_changed)
        throw Error(ErrorKind::Conflict, "other loads keep committing to this table first", {},
                    Retry::Transient);
    };
    forget_catalogs();
    std::set<TableRef> dropped;
    for (const Step& step : plan.steps) {
      if (step.verb() == Verb::Drop) dropped.insert(*step.table());
      if (const auto* create = std::get_if<CreateTable>(&step.action))
        conflict_if(!dropped.contains(create->table.ref) && !inspect({create->table.ref}).empty());
    }
    if (lake_.is_held_whole()) return;
    for (const auto& [root, before] : plan.receipts_before) {
      const TableRef receipts{.dataset = root.dataset, .name = ledger_table::receipts};
      if (inspect({receipts}).empty()) continue;
      conflict_if(rows({.from = {receipts},
                        .outputs = {{.function = Output::Function::Count}},
                        .where = text_is("root_table", {root.name})})
                      .at(0)
                      .at(0)
                      .integer() != before);
    }
  }

  // DuckLake would keep a few new rows in its catalog, but only files can restore lost bounds.
  void allow_rows_in_catalog(bool is_allowed) {
    engine().execute(is_allowed ? "RESET ducklake_default_data_inlining_row_limit"
                                : "SET ducklake_default_data_inlining_row_limit = 0");
  }

  std::int64_t run(const Step& step, const std::string& statement) try {
    if (const auto written = written_.find(&step); written != written_.end())
      return add_files(*step.table(), written->second);
    allow_rows_in_catalog(step.bookkeeping || step.verb() == Verb::Delete);
    if (const auto* alter = std::get_if<AlterColumn>(&step.action)) {
      const Rewrite& rewrite = rewrites_.at(*step.table());
      if (!rewrite.makes(alter->change)) engine().execute(statement);
      if (rewrite.after == &step && !rewrite.widenings.empty())
        rewrite_widened(lake_, *step.table(), rewrite.widenings);
      return 0;
    }
    const std::int64_t changed = run_statement(step, statement);
    if (const auto* create = std::get_if<CreateTable>(&step.action))
      set_lake_keys(engine(), create->table.ref, lake_keys_for(create->table));
    return changed;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Destination || step.table() == nullptr) throw;
    fail(breaks_users_rule(error) ? ErrorKind::Data : ErrorKind::Destination,
         "DuckLake could not change {} ({}): {}", step.table()->name, verb_name(step.verb()),
         first_paragraph(error));
  }

  std::int64_t add_files(const TableRef& table, const WrittenFiles& written) {
    if (written.files.empty()) return 0;
    engine().execute(fmt::format(
        "CALL ducklake_add_data_files({}, {}, {}, schema => {}, hive_partitioning => {})",
        sql_.string(EngineDialect::catalog), sql_.string(table.name), sql_.file_list(written.files),
        sql_.string(table.dataset.name), written.names_partitions));
    return staged_.at(table).rows;
  }

  OpenRequest request_;
  Lake lake_;
  std::map<TableRef, StagedTable> staged_;
  std::set<TableRef> readable_;
  /// The inserts whose rows are already in files of the lake.
  std::map<const Step*, WrittenFiles> written_;
  std::map<TableRef, Rewrite> rewrites_;
};

}  // namespace

std::unique_ptr<Destination> open_lake(const OpenRequest& request) {
  return std::make_unique<LakeDestination>(request);
}

}  // namespace stowline
