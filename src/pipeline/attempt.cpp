#include "pipeline/attempt.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/clock.hpp"
#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "package/parquet_file.hpp"
#include "pipeline/already_applied.hpp"
#include "pipeline/targets.hpp"
#include "plan/plan.hpp"
#include "schema/calendar.hpp"

namespace stowline {
namespace {

// To DuckDB two such names are one table, which must not get two sets of receipts.
void require_stored_spelling(const TableRef& root, const Ledger& ledger) {
  for (const std::string& known : ledger.roots()) {
    if (root.dataset.project.empty() && known != root.name &&
        equals_ignoring_case(known, root.name)) {
      fail(ErrorKind::Usage,
           "the table {} is stored as {}; write its name that way, which in upper case takes "
           "layout: as-is",
           root.name, known);
    }
  }
}

void assume_stored(PreparedLoad& load) {
  for (PreparedTable& table : load.tables) table.stored = table.target;
  load.changes.clear();
}

}  // namespace

Attempt::Attempt(const Environment& environment, const CommitJob& job, const RunOptions& options,
                 const OpenRequest& request, Path scratch)
    : environment_(environment),
      job_(job),
      options_(options),
      engine_(request.engine),
      scratch_(std::move(scratch)),
      destination_(environment.open(request)),
      plan_{.load_id = job.load_id} {}

TableRef Attempt::root_of(const PackedLoad& load) const {
  return {complete_dataset(load.dataset, job_.intent.target), load.table};
}

Attempt::Books& Attempt::books_of(const DatasetRef& dataset) {
  return books_.try_emplace(dataset, *destination_, dataset).first->second;
}

std::vector<std::string> Attempt::finish_interrupted(const std::vector<CombinedLoad>& loads) {
  std::vector<std::string> finished;
  for (const CombinedLoad& combined : loads) {
    const auto id = destination_->finish_interrupted(
        root_of(combined.load), write_mode(combined.load.options) == WriteMode::Replace);
    if (id) add_once(finished, *id);
  }
  return finished;
}

bool Attempt::has_landed(const std::vector<CombinedLoad>& loads, const Report& report) {
  for (std::size_t i = 0; i < loads.size(); ++i) {
    const TableRef root = root_of(loads[i].load);
    if (report.roots.at(i).outcome == Outcome::AlreadyApplied) continue;
    if (books_of(root.dataset)
            .ledger
            .receipts(text_is("root_table", {root.name}) && text_is("load_id", {job_.load_id}))
            .empty())
      return false;
  }
  return true;
}

void Attempt::plan(const std::vector<CombinedLoad>& loads, ReportBuilder& report) {
  for (const CombinedLoad& combined : loads) {
    const TableRef root = root_of(combined.load);
    require_stored_spelling(root, books_of(root.dataset).ledger);
    if (is_already_applied(*destination_, books_of(root.dataset).ledger, root.name,
                           combined.load.options, job_.intent.trx_id, combined.package_ids())) {
      report.add_skipped(root, combined.load);
    } else {
      plan_root(combined, report);
    }
  }
  // Schema changes go first, where a warehouse that cannot roll them back needs them.
  std::ranges::stable_partition(plan_.steps, &Step::changes_schema);
  const std::int64_t now = now_micros();
  for (auto& [dataset, books] : books_) {
    if (find_by(plan_.roots, &TableRef::dataset, dataset) == nullptr) continue;
    stage_cursors(books, scratch_ / fmt::format("cursors-{}.parquet", plan_.steps.size()));
    const Steps opening = books.writer.opening_steps(options_.offline);
    plan_.steps.insert(plan_.steps.begin(), opening.begin(), opening.end());
    const bool is_listed = !books.ledger.receipts(text_is("load_id", {job_.load_id})).empty();
    std::ranges::move(books.writer.closing_steps(job_.load_id, now, is_listed),
                      std::back_inserter(plan_.steps));
  }
}

void Attempt::finish(ReportBuilder& report, std::function<void(std::int64_t rows)> on_inserted) {
  plan_.on_inserted = std::move(on_inserted);
  if (!plan_.roots.empty() && options_.dry_run) destination_->explain(plan_);
  if (!plan_.roots.empty() && !options_.dry_run)
    report.add_counts(plan_.steps, destination_->commit(plan_));
  report.add_activity(destination_->activity());
}

void Attempt::plan_root(const CombinedLoad& combined, ReportBuilder& report) {
  const TableRef root = root_of(combined.load);
  if (job_.is_resumed && !job_.force) refuse_if_stale(combined);
  if (contains(plan_.roots, root))
    fail(ErrorKind::Usage, "two of the load's tables are both {}.{}; name it one way",
         root.dataset.name, root.name);
  plan_.roots.push_back(root);
  Preparation prepared =
      prepare({combined.load, *environment_.files, *destination_, books_of(root.dataset).ledger,
               engine_, scratch_ / std::to_string(plan_.roots.size()), job_.load_id,
               job_.intent.trx_id, combined.created_at});
  for (const PreparedTable& table : prepared.load.tables) {
    if (find_by(plan_.tables, &Table::ref, table.target.ref) != nullptr) {
      fail(ErrorKind::Data, "two of the load's tables both need the name {}; rename one",
           table.target.ref.name);
    }
    plan_.tables.push_back(table.target);
  }
  if (options_.offline) assume_stored(prepared.load);
  for (Step& step : plan_load(prepared.load, find_key_partitions(prepared.load))) {
    step.root = root;
    plan_.steps.push_back(std::move(step));
  }
  keep_books(combined, prepared);
  report.add_prepared(root, combined.load, prepared);
}

void Attempt::keep_books(const CombinedLoad& combined, const Preparation& prepared) {
  const PackedLoad& load = combined.load;
  Books& books = books_of(root_of(load).dataset);
  if (!options_.offline) books.writer.record_tables(prepared.load);
  for (const auto& [package_id, records] : combined.packages) {
    books.writer.record_receipt(
        {.root_table = load.table,
         .trx_id = job_.intent.trx_id.empty() ? job_.load_id : job_.intent.trx_id,
         .package_id = package_id,
         .write = std::string(name_of(prepared.load.mode)),
         .records = records,
         .data_as_of = job_.is_resumed ? std::optional(combined.created_at) : std::nullopt});
  }
  const bool starts_afresh = prepared.load.mode == WriteMode::Replace ||
                             (!prepared.load.tables.empty() && !prepared.load.root().stored);
  if (starts_afresh && (prepared.cursor || !load.options.incremental) &&
      books.ledger.has_cursor(load.table))
    books.writer.clear_cursors(load.table);
  if (prepared.cursor) {
    books.writer.replace_cursor(load.table, prepared.cursor->column);
    books.cursors.emplace_back(load.table, *prepared.cursor);
  }
}

void Attempt::refuse_if_stale(const CombinedLoad& combined) {
  if (write_mode(combined.load.options) == WriteMode::Append) return;
  const auto last =
      books_of(root_of(combined.load).dataset).ledger.last_commit(combined.load.table);
  if (!last || *last <= combined.created_at) return;
  fail(ErrorKind::Data,
       "this package, made at {}, is older than the last commit to {}, at {}, and could undo it. "
       "Discard the package, or resume it with --force",
       format_timestamp(combined.created_at, ' ', " UTC"), combined.load.table,
       format_timestamp(*last, ' ', " UTC"));
}

std::optional<PartitionSet> Attempt::find_key_partitions(const PreparedLoad& load) {
  // Offline, DuckDB has nothing to ask, while BigQuery still prices the question.
  if (options_.offline && project_of(job_.intent.target).empty()) return std::nullopt;
  std::optional<PartitionSet> found;
  bool is_answered = true;
  for (const Select& lookup : key_lookups(load)) {
    if (!found)
      found.emplace(load.root().target.lineage.partitioning.value(), lookup.outputs.front().type);
    const auto rows = destination_->look_up(lookup);
    is_answered = is_answered && rows;
    for (const Row& row : rows.value_or(std::vector<Row>())) found->add(row.front());
  }
  return is_answered ? found : std::nullopt;
}

void Attempt::stage_cursors(const Books& books, const Path& file) {
  if (books.cursors.empty()) return;
  std::array<CellBuilder, 4> columns = {CellBuilder({}), CellBuilder({}), CellBuilder({}),
                                        CellBuilder({})};
  std::int64_t rows = 0;
  for (const auto& [root, cursor] : books.cursors) {
    for (const std::string& tie : cursor.ties) {
      const std::array<std::string_view, 4> texts = {root, cursor.column, cursor.value, tie};
      for (std::size_t i = 0; i < texts.size(); ++i) columns.at(i).set(rows, {.text = texts.at(i)});
      ++rows;
    }
  }
  const StagedTable staged = books.writer.staged_cursors(file, rows);
  std::vector<NamedArray> fields(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i)
    fields[i] = {staged.columns[i].name, columns.at(i).finish(rows)};
  write_parquet(*environment_.files, file, fields);
  destination_->stage(staged);
}

}  // namespace stowline
