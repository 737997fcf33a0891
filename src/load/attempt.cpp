#include "load/attempt.hpp"

#include <algorithm>
#include <utility>

#include "base/clock.hpp"
#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "destination/crew.hpp"
#include "ledger/file_list.hpp"
#include "load/already_applied.hpp"
#include "load/commit_terms.hpp"
#include "load/deletion_limit.hpp"
#include "load/ledger_rows.hpp"
#include "load/load_details.hpp"
#include "load/overtaken.hpp"
#include "load/packer.hpp"
#include "load/unwanted_folder_columns.hpp"
#include "plan/plan.hpp"

namespace stowline {
namespace {

// Where two such names are one table, it must not get two sets of receipts.
void require_stored_spelling(const TableRef& root, const Snapshot& snapshot) {
  for (const std::string& known : snapshot.roots()) {
    if (known != root.name && equals_ignoring_case(known, root.name)) {
      fail(ErrorKind::Usage,
           "the table {} is stored as {}; write its name that way, which in upper case takes "
           "layout: as-is",
           root.name, known);
    }
  }
}

}  // namespace

Attempt::Attempt(const Environment& environment, const CommitJob& job,
                 const std::vector<CombinedLoad>& loads, const RunOptions& options,
                 const OpenRequest& request, Path scratch)
    : environment_(environment),
      job_(job),
      loads_(loads),
      options_(options),
      capabilities_(job.intent.warehouse.capabilities()),
      engine_(request.engine),
      scratch_(std::move(scratch)),
      destination_(environment.open(request)),
      plan_{.load_id = job.load_id} {}

Attempt::Books& Attempt::books_of(const DatasetRef& dataset) {
  if (const auto taken = books_.find(dataset); taken != books_.end()) return taken->second;
  SnapshotRequest request{.dataset = dataset,
                          .names = capabilities_.sql.names,
                          .receipts = receipts_to_read(job_, loads_)};
  for (const CombinedLoad& combined : loads_) {
    if (root_of(combined.load).dataset != dataset) continue;
    request.roots.insert(combined.load.table);
    request.tables.merge(combined.load.table_names());
  }
  if (job_.terms != nullptr) job_.terms->add_reads(request);
  return books_
      .try_emplace(dataset, *destination_, request, capabilities_.rolls_back_schema_changes)
      .first->second;
}

std::vector<std::string> Attempt::finish_interrupted() {
  std::vector<std::string> finished;
  for (const CombinedLoad& combined : loads_) {
    // The snapshot's reads, which are made side by side, also show what is unfinished.
    books_of(root_of(combined.load).dataset);
    const auto id = destination_->finish_interrupted(
        root_of(combined.load),
        write_mode(combined.load.options) == WriteMode::Replace || combined.load.options.refresh);
    if (id) add_once(finished, *id);
  }
  return finished;
}

bool Attempt::has_landed(const Report& report) {
  for (std::size_t i = 0; i < loads_.size(); ++i) {
    if (report.roots.at(i).outcome == Outcome::AlreadyApplied) continue;
    const TableRef root = root_of(loads_[i].load);
    if (find_by(books_of(root.dataset).snapshot.receipts(root.name), &Receipt::load_id,
                job_.load_id) == nullptr)
      return false;
  }
  return true;
}

bool Attempt::is_emptied(const std::string& root) const {
  return job_.terms != nullptr && job_.terms->empties(root);
}

void Attempt::plan(ReportBuilder& report) {
  const bool is_wanted =
      job_.terms == nullptr ||
      job_.terms->begin(books_of(job_.intent.warehouse.dataset()).snapshot, *destination_);
  for (const CombinedLoad& combined : loads_) {
    const TableRef root = root_of(combined.load);
    const Snapshot& snapshot = books_of(root.dataset).snapshot;
    if (!capabilities_.tables_differ_by_case || destination_->ignores_case_of_tables(root.dataset))
      require_stored_spelling(root, snapshot);
    if (!is_wanted || is_already_applied(job_, combined, snapshot, *destination_) ||
        check_state_has_moved(job_, combined.load, snapshot)) {
      report.add_skipped(root, combined.load);
      continue;
    }
    require_file_list(combined.load.options, capabilities_);
    FileCheck files = check_files(combined.load, snapshot, *destination_, *environment_.files);
    if (is_emptied(root.name))
      files.forgets_list = !FileList(*destination_, snapshot, root.name).empty();
    if (files.leaves_nothing()) {
      report.add_skipped(root, combined.load);
    } else {
      plan_root(combined, files, report);
    }
  }
  plan_books(report);
}

void Attempt::plan_books(ReportBuilder& report) {
  const std::int64_t now = now_micros();
  if (job_.terms != nullptr && !plan_.roots.empty()) {
    auto closing =
        job_.terms->close(books_of(job_.intent.warehouse.dataset()).writer, scratch_stem(), now);
    std::ranges::move(closing.steps, std::back_inserter(plan_.steps));
    report.add_changes(closing.changes);
    // The other loader may complete this load itself, so no drop may be left for later.
    for (Step& step : plan_.steps) step.precedes_schema |= step.verb() == Verb::Drop;
  }
  // Schema changes go first, where a warehouse that cannot roll them back needs them.
  std::ranges::stable_partition(plan_.steps, &Step::changes_schema);
  for (auto& [dataset, books] : books_) {
    if (find_by(plan_.roots, &TableRef::dataset, dataset) == nullptr) continue;
    stage_books(books);
    const Steps opening = books.writer.opening_steps(options_.offline);
    plan_.steps.insert(plan_.steps.begin(), opening.begin(), opening.end());
    std::ranges::move(books.writer.closing_steps(job_.load_id, now),
                      std::back_inserter(plan_.steps));
  }
}

void Attempt::finish(ReportBuilder& report, std::function<void(std::int64_t rows)> on_inserted) {
  plan_.on_inserted = std::move(on_inserted);
  if (!plan_.roots.empty() && options_.dry_run) destination_->explain(plan_);
  if (!plan_.roots.empty() && !options_.dry_run)
    report.add_counts(plan_.steps, destination_->commit_asking(plan_, job_.before_commit));
  report.add_activity(destination_->activity());
}

void Attempt::plan_root(const CombinedLoad& combined, const FileCheck& files,
                        ReportBuilder& report) {
  const TableRef root = root_of(combined.load);
  const Snapshot& snapshot = books_of(root.dataset).snapshot;
  Lateness lateness = check_lateness(job_, combined.load, snapshot);
  if (contains(plan_.roots, root))
    fail(ErrorKind::Usage, "two of the load's tables are both {}.{}; name it one way",
         root.dataset.name, root.name);
  plan_.roots.push_back(root);
  plan_.receipts_before[root] = snapshot.history(root.name).receipts;
  std::optional<PackedLoad> adapted = pack_for_json_columns(combined.load);
  if (auto rest = without_unwanted_folder_columns(adapted ? *adapted : combined.load, snapshot,
                                                  capabilities_.sql.names))
    adapted = std::move(rest);
  const PackedLoad& load = adapted ? *adapted : combined.load;
  Preparation prepared =
      prepare({.load = load,
               .files = *environment_.files,
               .destination = *destination_,
               .capabilities = capabilities_,
               .snapshot = job_.terms != nullptr ? job_.terms->view() : snapshot,
               .engine = engine_,
               .scratch_stem = job_.crew != nullptr ? job_.crew->place() / scratch_stem().filename()
                                                    : scratch_stem(),
               .load_id = job_.load_id,
               .trx_id = job_.intent.trx_id,
               .created_at = combined.created_at,
               .lateness = std::move(lateness),
               .dropped_sources = files.dropped_sources,
               .is_dry_run = options_.dry_run,
               .crew = job_.crew});
  std::ranges::copy(files.warnings, std::back_inserter(prepared.findings.warnings));
  Steps steps = job_.terms != nullptr ? job_.terms->conform(load, prepared.load) : Steps();
  if (job_.terms != nullptr && prepared.dlt_merge)
    job_.terms->describe_merge(root.name, *prepared.dlt_merge);
  destination_->check_load(prepared.load);
  for (const PreparedTable& table : prepared.load.tables) {
    if (!planned_tables_.insert(table.target.ref).second) {
      fail(ErrorKind::Data, "two of the load's tables both need the name {}; rename one",
           table.target.ref.name);
    }
    plan_.tables.push_back(table.target);
  }
  if (options_.offline) assume_stored(prepared.load, load.options.write_disposition.recreate);
  keep_books(combined, prepared);
  keep_file_list(load, files);
  std::ranges::move(
      plan_load(prepared.load, find_key_partitions(prepared.load), prepared.dlt_merge),
      std::back_inserter(steps));
  if (!options_.offline || capabilities_.dollars_per_tib)
    check_max_deleted(load.options, prepared.load, steps, *destination_);
  for (Step& step : steps) {
    step.root = root;
    plan_.steps.push_back(std::move(step));
  }
  report.add_prepared(root, load, prepared);
  // A pipeline's state is bookkeeping, and may hold a token.
  if (job_.intent.origin.of(root).state_version.empty()) {
    books_of(root.dataset)
        .writer.record_details(root.name, job_.load_id,
                               details_of(load, prepared, report.report().roots.back()));
  }
}

std::optional<PackedLoad> Attempt::pack_for_json_columns(const PackedLoad& load) {
  const TableRef root = root_of(load);
  const std::vector<RecordCopy>& copies = job_.intent.origin.of(root).copies;
  if (copies.empty()) return std::nullopt;
  JsonColumns columns(books_of(root.dataset).snapshot.family(root.name), capabilities_.sql.names);
  if (columns.empty()) return std::nullopt;
  return pack_again(load, copies, std::move(columns), *environment_.files, scratch_stem(),
                    engine_.workers);
}

void Attempt::keep_books(const CombinedLoad& combined, const Preparation& prepared) {
  const PackedLoad& load = combined.load;
  Books& books = books_of(root_of(load).dataset);
  if (!options_.offline) books.writer.record_tables(load.table, prepared.load);
  books.writer.record_spellings(load.table, prepared.findings.spellings);
  const std::int64_t as_of = job_.intent.origin.as_of;
  for (const auto& [package_id, records] : combined.packages) {
    books.writer.record_receipt(
        {.root_table = load.table,
         .trx_id = job_.intent.trx_id.empty() ? job_.load_id : job_.intent.trx_id,
         .package_id = package_id,
         .write = std::string(name_of(prepared.load.mode)),
         .records = records,
         .data_as_of =
             job_.is_resumed ? as_of : std::max({as_of, combined.created_at, now_micros()})});
  }
  const bool starts_afresh = prepared.load.mode == WriteMode::Replace || is_emptied(load.table) ||
                             (!prepared.load.tables.empty() && !prepared.load.root().stored);
  if ((load.options.refresh || (starts_afresh && (prepared.cursor || !load.options.incremental))) &&
      !books.snapshot.history(load.table).cursors.empty())
    books.writer.clear_cursors(load.table);
  if (prepared.cursor) {
    books.writer.record_cursor(load.table, *prepared.cursor);
    add_cursor_rows(*environment_.files, scratch_stem(), load.table, *prepared.cursor,
                    books.cursors);
  }
}

void Attempt::keep_file_list(const PackedLoad& load, const FileCheck& files) {
  Books& books = books_of(root_of(load).dataset);
  if (files.forgets_list) books.writer.forget_files(load.table);
  if (files.to_record.empty() || !capabilities_.may_query) return;
  books.writer.record_files();
  add_file_rows(*environment_.files, scratch_stem(), load.table,
                books.snapshot.history(load.table).receipts, files.to_record, books.files);
}

void Attempt::stage_books(Books& books) {
  const std::int64_t rows = books.cursors.rows + books.files.rows;
  if (std::exchange(books.staged_rows, rows) == rows) return;
  if (books.cursors.rows > 0) destination_->stage(books.cursors);
  if (books.files.rows > 0) destination_->stage(books.files);
}

void Attempt::assume_stored(PreparedLoad& load, bool recreates) {
  std::vector<SchemaChange> drops;
  for (PreparedTable& table : load.tables) {
    destination_->assume_stored(table.target);
    if (recreates) {
      drops.push_back({.action = SchemaChange::Action::DropTable, .table = table.target.ref});
    } else {
      table.stored = table.target;
    }
  }
  if (!recreates) load.changes.clear();
  load.changes.insert(load.changes.begin(), drops.begin(), drops.end());
}

std::optional<PartitionSet> Attempt::find_key_partitions(const PreparedLoad& load) {
  // Offline there is nothing to ask, but a warehouse that bills still prices the question.
  if (options_.offline && !capabilities_.dollars_per_tib) return std::nullopt;
  std::optional<PartitionSet> found;
  bool is_answered = true;
  for (const Select& lookup : key_lookups(load)) {
    if (!found)
      found.emplace(load.root().target.lineage.partitioning.value(), lookup.outputs.front().type);
    // The look-up may upload the staged rows, and the ledger's can go with them.
    if (loads_.size() == 1) stage_books(books_of(load.root().target.ref.dataset));
    const auto rows = destination_->look_up(lookup);
    is_answered = is_answered && rows;
    for (const Row& row : rows.value_or(std::vector<Row>())) found->add(row.front());
  }
  return is_answered ? found : std::nullopt;
}

}  // namespace stowline
