#include "prepare/prepare.hpp"

#include <utility>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "prepare/cells/settle_csv.hpp"
#include "prepare/contract/misfits.hpp"
#include "prepare/fit/fit_segments.hpp"
#include "prepare/fit/staging.hpp"
#include "prepare/partial_input.hpp"
#include "prepare/select/bare_seconds.hpp"
#include "prepare/select/change_fold.hpp"
#include "prepare/select/cursor.hpp"
#include "prepare/select/deduplicate.hpp"
#include "prepare/select/dlt_records.hpp"
#include "prepare/select/held_partitions.hpp"
#include "prepare/select/late_package.hpp"
#include "prepare/select/loaded_records.hpp"
#include "prepare/select/row_ops.hpp"
#include "prepare/select/uneven_updates.hpp"
#include "prepare/select/user_sql.hpp"
#include "prepare/shape/governance.hpp"
#include "prepare/shape/widening.hpp"
#include "prepare/sifting.hpp"
#include "prepare/strict_schema.hpp"
#include "schema/dlt_ids.hpp"
#include "schema/names.hpp"

namespace stowline {
namespace {

class Preparer {
 public:
  /// `sifted_by` is null unless sifting has already taken out the records that were loaded before.
  Preparer(const PrepareContext& context, Findings findings, const CursorOutcome* sifted_by)
      : context_(context),
        sifted_by_(sifted_by),
        options_(context.options()),
        result_{.findings = std::move(findings)},
        shape_(shape_load(context, result_.findings)),
        verdicts_(context.load) {}

  Preparation run() && {
    PreparedLoad& load = result_.load;
    load = {.load_id = context_.load_id,
            .mode = shape_.mode,
            .has_ops = shape_.has_ops(),
            .has_link_columns = options_.layout == Layout::Linked,
            .stores_layout = context_.capabilities.stores_layout,
            .refreshes = options_.refresh,
            .primary_key = shape_.primary_key,
            .merge_key = shape_.merge_key,
            .forbids_root_key = options_.root_key == false,
            .versioning = shape_.versioning};
    load.follows_moved_keys =
        !shape_.primary_key.empty() && options_.write_disposition.moved_keys != MovedKeys::Keep;
    if (conflict_rule(options_) == TypeConflict::Widen) widen_columns(context_, shape_);
    check_bare_seconds(context_, shape_, result_.findings);
    choose_records();
    if (shape_.mode == WriteMode::ReplacePartitions)
      load.partitions = partitions_to_replace(context_, shape_, verdicts_);
    if (load.has_records) {
      refuse_reserved_columns(context_, shape_);
      derive_placeholders(context_, shape_, verdicts_, result_.placeholders);
      folds_changes() ? fit_and_fold_tables() : fit_tables();
      stage_tables();
      if (result_.dlt_merge) check_dlt_filter(context_, shape_, *result_.dlt_merge);
      refuse_if_retried(context_, shape_, load);
    } else if (options_.layout == Layout::AsIs && context_.load.has_columns() &&
               !shape_.root().stored) {
      fit_tables();
    } else {
      keep_tables_as_stored();
    }
    return std::move(result_);
  }

 private:
  // Runs a step that drops records, and counts them under a name.
  template <class Step>
  void counting_drops(const char* name, Step step) {
    const std::int64_t before = verdicts_.count(Verdict::Drop);
    step();
    result_.findings.count(name, verdicts_.count(Verdict::Drop) - before);
  }

  void follow_cursor() {
    CursorOutcome cursor = sifted_by_ != nullptr
                               ? *sifted_by_
                               : drop_loaded_records(context_, shape_, verdicts_, result_.findings);
    result_.cursor = std::move(cursor.next);
    if (!cursor.doubtful_start) return;
    counting_drops("behind_cursor", [&] {
      drop_loaded_in_other_order(context_, shape_, *cursor.doubtful_start, verdicts_);
    });
  }

  void choose_records() {
    PreparedLoad& load = result_.load;
    follow_cursor();
    load.has_records = verdicts_.count(Verdict::Write) > 0;
    if (is_dlt_package(options_) && is_merge(shape_.mode)) return choose_for_dlt_merge();
    if (!load.has_records) return;
    if (!shape_.hard_delete.empty())
      mark_hard_deletes(context_, shape_, verdicts_, result_.findings);
    if (shape_.mode == WriteMode::Changes)
      counting_drops("before_reset", [&] { load.resets = read_ops(context_, shape_, verdicts_); });
    if (folds_changes()) {
      load.has_records =
          shape_.root().stored || verdicts_.count(Verdict::Drop) < context_.load.records();
      return;
    }
    if (shape_.mode == WriteMode::Changes)
      warn_of_uneven_updates(context_, verdicts_, result_.findings);
    if (shape_.takes_spare_ids) {
      result_.dlt_merge.emplace();
    } else {
      deduplicate(context_, shape_, verdicts_, result_.findings);
    }
    if (load.resets)
      counting_drops("changed_nothing", [&] { apply_reset(context_.load, verdicts_); });
    result_.placeholders = constant_placeholders(options_);
    if (!options_.write_disposition.source_filter.empty()) {
      counting_drops("filtered_out", [&] {
        apply_source_filter(context_, shape_, result_.placeholders, verdicts_);
      });
    }
    if (!shape_.hard_delete.empty())
      result_.findings.count("hard_deletes", verdicts_.count(Verdict::Remove));
    // Markers alone give no columns to make a table of.
    if (load.resets && !shape_.root().stored && verdicts_.count(Verdict::Write) == 0)
      load.has_records = false;
  }

  void choose_for_dlt_merge() {
    PreparedLoad& load = result_.load;
    // dlt merges an empty job like any other.
    load.has_records = load.has_records || (shape_.root().stored && absence_deletes(options_));
    if (!load.has_records) return;
    result_.dlt_merge = choose_as_dlt(context_, shape_, verdicts_, result_.findings);
    result_.placeholders = constant_placeholders(options_);
    load.has_ops = shape_.has_ops();
    // To dlt, null keys are duplicates of each other, but match no stored row.
    for (auto* key : {&load.primary_key, &load.merge_key}) {
      for (KeyTerm& term : *key) term.null_matches_null = false;
    }
  }

  [[nodiscard]] bool folds_changes() const {
    return options_.write_disposition.missing_fields.has_value();
  }

  // A record may lack what its row must have, as another record or the stored row may hold it.
  void fit_and_fold_tables() {
    auto& required = shape_.tables.front().required;
    const auto of_rows = required;
    std::erase_if(required,
                  [&](const auto& entry) { return !is_in_key(shape_.primary_key, entry.first); });
    fit_tables();
    fold_changes(context_, shape_, of_rows, result_.load, result_.findings);
  }

  // With no records nothing is created or altered; the stored tables may still be emptied.
  void keep_tables_as_stored() {
    if (!shape_.root().stored) return;
    for (const TableShape& table : shape_.tables) {
      if (!table.stored) continue;
      Table target = *table.stored;
      target.lineage.root = context_.load.table;
      if (shape_.mode == WriteMode::Replace || options_.refresh) target.lineage.unfilled.clear();
      result_.load.tables.push_back(
          {.stored = table.stored, .target = target, .staged = {.table = target.ref}});
    }
    auto& partitions = result_.load.partitions;
    if (partitions && !shape_.root().stored->columns.has(partitions->partitioning().column))
      partitions.reset();
  }

  void fit_tables() {
    const std::vector<FittedPart> parts = fit_segments(context_, shape_, verdicts_);
    for (const FittedPart& part : parts) {
      for (const auto& [name, count] : part.findings.counts) result_.findings.count(name, count);
    }

    PreparedLoad& load = result_.load;
    for (const TableRef& table : shape_.dropped)
      load.changes.push_back({SchemaChange::Action::DropTable, table, {}});
    for (TableShape& table : shape_.tables) {
      StagedTable staged = staged_table(shape_, table, parts, table.target);
      if (table.target.columns.size() > context_.capabilities.most_columns) {
        fail(ErrorKind::Data,
             "{} would have {} columns, and this warehouse allows {}. Keep objects whole with "
             "max_table_nesting, or with a json column",
             table.target.ref.name, table.target.columns.size(),
             context_.capabilities.most_columns);
      }
      note_gaps(table);
      std::ranges::move(schema_changes(table.stored ? &*table.stored : nullptr, table.target),
                        std::back_inserter(load.changes));
      load.tables.push_back({.stored = table.stored, .staged = std::move(staged)});
    }
    if (load.stores_layout) govern_tables(context_, shape_, result_.findings);
    for (std::size_t i = 0; i < load.tables.size(); ++i)
      load.tables[i].target = shape_.tables[i].target;
    if (options_.schema_evolution == SchemaEvolution::Strict && shape_.root().stored)
      refuse_schema_changes(context_.load.table, shape_, load.changes, parts);
  }

  void note_gaps(TableShape& table) {
    for (const std::string& name : table.named) {
      if (!table.target.columns.has(name) && !shape_.unfolds(table, name))
        result_.null_fields.push_back(table.target.ref.name + '.' + name);
    }
    // An update that does not name a copied column keeps the root's value, which the load lacks.
    if (table.is_root() || shape_.mode != WriteMode::Changes || folds_changes() ||
        find_by(context_.load.tables, &PackedTable::name, table.suffix) == nullptr)
      return;
    for (const std::string& name : table.target.lineage.copied) {
      if (shape_.root().named.contains(name)) continue;
      add_once(table.target.lineage.unfilled, name);
      result_.findings.warnings.push_back(
          fmt::format("the feed has no {}, so new rows of {} are stored without it", name,
                      table.target.ref.name));
    }
  }

  void stage_tables() {
    for (std::size_t i = 0; i < shape_.tables.size(); ++i) {
      const TableShape& table = shape_.tables[i];
      PreparedTable& prepared = result_.load.tables[i];
      const std::string& scope =
          table.is_root() ? options_.write_disposition.destination_scope : table.scope;
      if (prepared.staged.rows > 0 || table.is_root() || !scope.empty())
        context_.destination.stage(prepared.staged);
      if (scope.empty()) continue;
      const auto bind = [&](bool is_stored) {
        return scope_predicate(bind_user_sql(context_, shape_, scope, table.target.ref,
                                             result_.placeholders, is_stored),
                               table.target);
      };
      check_scope(context_, shape_, table, bind(table.stored.has_value()), result_.findings);
      prepared.scope = bind(true);
    }
  }

  const PrepareContext& context_;
  const CursorOutcome* sifted_by_;
  const TableOptions& options_;
  Preparation result_;
  LoadShape shape_;
  Verdicts verdicts_;
};

Preparation sift_and_prepare(const PrepareContext& context, Findings findings) {
  const SiftedLoad sifted = sift_load(context, findings);
  PrepareContext rest = context.with(sifted.kept ? sifted.kept->load : context.load);
  if (sifted.kept) rest.settled_types = sifted.kept->settled_types;
  Preparation preparation = Preparer(rest, std::move(findings), &sifted.cursor).run();
  if (preparation.load.tables.empty()) preparation.cursor.reset();
  return preparation;
}

}  // namespace

Preparation prepare(const PrepareContext& context) {
  check_max_rejects(context.load, context.load.rejected);
  const auto warning = check_partial_input(context.load, context.load.rejected);
  Findings findings;
  const auto settled = settle_csv(context, findings);
  const PrepareContext with_values = context.with(settled ? *settled : context.load);
  Preparation preparation =
      needs_sifting(with_values)
          ? sift_and_prepare(with_values, std::move(findings))
          : Preparer(with_values, std::move(findings), /*sifted_by=*/nullptr).run();
  if (warning) preparation.findings.warnings.push_back(*warning);
  if (const auto emptied = check_empty_input(context.load, preparation.load))
    preparation.findings.warnings.push_back(*emptied);
  return preparation;
}

}  // namespace stowline
