#include "drivers/bigquery/partition_limits.hpp"

#include <algorithm>

#include "base/clock.hpp"
#include "base/containers.hpp"
#include "base/fail.hpp"
#include "drivers/bigquery/schema_phase.hpp"
#include "plan/reads.hpp"
#include "schema/calendar.hpp"
#include "schema/numbers.hpp"

namespace stowline {
namespace {

void check_range_size(const Table& table) {
  constexpr int most_in_a_table = 10'000;
  const auto& partitioning = table.physical_partitioning;
  const auto* range = partitioning ? std::get_if<IntegerRange>(&partitioning->rule) : nullptr;
  if (range == nullptr) return;
  const Int128 span = Int128{range->end} - range->start;
  if (span <= Int128{range->interval} * most_in_a_table) return;
  fail(
      ErrorKind::Usage,
      "{} would be partitioned on {} into {} ranges, and BigQuery allows 10,000. Make the interval "
      "{} or more, or bring the start and the end closer",
      table.ref.name, partitioning->column, (span + range->interval - 1) / range->interval,
      (span + most_in_a_table - 1) / most_in_a_table);
}

struct PartitionLifetime {
  std::int64_t millis = 0;  ///< 0 is for ever.
  std::string_view owner;
};

PartitionLifetime lifetime_of_partitions(Session& session, const Table& table, bool is_recreated) {
  if (const auto own = table.governance.partition_lifetime_ms) return {*own, "its"};
  if (const JsonValue* stored = session.catalog.resource(table.ref)) {
    const std::int64_t millis = number_at(*stored, "/timePartitioning/expirationMs");
    // A copy job fills the table that is there, and does not make a new one.
    if (!is_recreated || (millis > 0 && session.request.commit == CommitMode::Free))
      return {millis, "its"};
  }
  const JsonValue* dataset =
      session.client ? session.client->dataset_resource(table.ref.dataset) : nullptr;
  return {dataset != nullptr ? number_at(*dataset, "/defaultPartitionExpirationMs") : 0,
          "the dataset's default"};
}

// The staged rows whose partitions the step fills.
std::optional<Select> rows_placed_by(const Step& step, const std::string& column) {
  if (const auto* insert = std::get_if<InsertStaged>(&step.action);
      insert != nullptr && contains(insert->columns, column))
    return Select{.from = {insert->table, true}, .where = insert->where};
  if (const auto* update = std::get_if<UpdateFromStaged>(&step.action);
      update != nullptr && contains(update->columns, column))
    return Select{.from = {update->from.value_or(update->table), true},
                  .where = update->staged_where};
  return std::nullopt;
}

// Stored rows are not asked, so a condition on them counts as met.
Predicate conditions_on_staged_rows(const Relation& staged, const Predicate& where) {
  if (const auto* all = std::get_if<AllOf>(&where.node)) {
    Predicate kept;
    for (const Predicate& operand : all->operands)
      kept = kept && conditions_on_staged_rows(staged, operand);
    return kept;
  }
  const bool is_local = std::ranges::all_of(reads_of(Select{.from = staged, .where = where}),
                                            [](const Read& read) { return read.relation.staged; });
  return is_local ? where : Predicate();
}

PartitionSet partitions_filled(Stager& stager, const Partitioning& partitioning,
                               const DataType& type, const Select& rows) {
  try {
    return stager.partitions(rows.from.table, partitioning, type,
                             conditions_on_staged_rows(rows.from, rows.where));
  } catch (const Error& error) {
    // A user's condition may be one that only BigQuery understands.
    if (!is_bad_sql(error)) throw;
    return stager.partitions(rows.from.table, partitioning, type);
  }
}

void check_expiry_of(Session& session, const Plan& plan, const Table& table,
                     const Partitioning& partitioning, const PartitionLifetime& lifetime) {
  constexpr std::int64_t longer_than_the_calendar = std::int64_t{10'000} * 366 * 86'400'000;
  const std::int64_t oldest =
      now_micros() - (std::min(lifetime.millis, longer_than_the_calendar) * 1000);
  if (!is_storable_moment(oldest)) return;
  // A partition's age counts from its end, so the one that holds this moment is still kept.
  const DataType& type = table.columns.at(partitioning.column).type;
  PartitionSet first_kept(partitioning, type);
  first_kept.add(Literal::of_timestamp(oldest));
  const std::string cut_off = first_kept.starts().front().text.value_or("");

  PartitionSet filled(partitioning, type);
  for (const Step& step : plan.steps) {
    if (step.table() == nullptr || *step.table() != table.ref) continue;
    if (const auto rows = rows_placed_by(step, partitioning.column))
      filled.add_all(partitions_filled(session.stager, partitioning, type, *rows));
  }
  const std::vector<Literal> starts = filled.starts();
  const auto expired =
      std::ranges::count_if(starts, [&](const Literal& start) { return start.text < cut_off; });
  if (expired == 0) return;
  const std::string finding = fmt::format(
      "{} has rows for {} expired partition{}, from {} on: under {} partition expiry of {:g} days, "
      "BigQuery deletes at once the rows whose {} is before {}",
      table.ref.name, fmt::group_digits(expired), expired == 1 ? "" : "s",
      starts.front().text.value_or(""), lifetime.owner,
      static_cast<double>(lifetime.millis) / 86'400'000, partitioning.column, cut_off);
  if (!session.request.settings.allow_expired_partitions) {
    fail(ErrorKind::Data,
         "{}. Raise partition_expiration_days, leave those rows out, or accept their loss with "
         "--allow-expired-partitions",
         finding);
  }
  add_once(session.activity.warnings, finding);
}

void check_partitions_changed(Session& session, const Plan& plan) {
  constexpr std::size_t most_in_a_job = 4'000;
  constexpr std::size_t most_in_a_transaction = 100'000;
  std::size_t in_all = 0;
  for (const Step& step : plan.steps) {
    const Table* table = step.table() == nullptr ? nullptr : session.dialect.known(*step.table());
    if (table == nullptr || !table->physical_partitioning) continue;
    std::size_t count = 0;
    if (std::holds_alternative<InsertStaged>(step.action)) {
      count = session.stager
                  .partitions(table->ref, *table->physical_partitioning,
                              table->columns.at(table->physical_partitioning->column).type)
                  .size();
    } else if (const auto* remove = std::get_if<Delete>(&step.action);
               remove != nullptr && remove->where.partitions() != nullptr) {
      count = remove->where.partitions()->size();
    }
    in_all += count;
    if (count <= most_in_a_job && in_all <= most_in_a_transaction) continue;
    fail(ErrorKind::Data,
         "this load changes {} partitions of {} and {} in all so far; BigQuery allows 4,000 for a "
         "table and 100,000 for a transaction. "
         "Load fewer at a time, or partition by month",
         fmt::group_digits(count), table->ref.name, fmt::group_digits(in_all));
  }
}

}  // namespace

void check_partition_limits(Session& session, const Plan& plan) {
  for (const Table& table : plan.tables) check_range_size(*session.dialect.known(table.ref));
  check_partitions_changed(session, plan);
  check_partition_expiry(session, plan);
}

void check_partition_expiry(Session& session, const Plan& plan) {
  const std::set<TableRef> recreated = recreated_tables(plan);
  for (const Table& table : plan.tables) {
    const auto& partitioning = session.dialect.known(table.ref)->physical_partitioning;
    if (!partitioning || !std::holds_alternative<Granularity>(partitioning->rule)) continue;
    const PartitionLifetime lifetime =
        lifetime_of_partitions(session, table, recreated.contains(table.ref));
    if (lifetime.millis > 0) check_expiry_of(session, plan, table, *partitioning, lifetime);
  }
}

}  // namespace stowline
