#include "prepare/select/late_package.hpp"

#include "base/fail.hpp"
#include "prepare/fit/staging.hpp"
#include "prepare/select/cursor.hpp"
#include "prepare/select/loaded_records.hpp"
#include "prepare/select/stored_records.hpp"
#include "schema/names.hpp"

namespace stowline {
namespace {

// Of the records that `verdicts` drop, those that only the stored cursor drops.
Verdicts passed_records(const PrepareContext& context, const LoadShape& shape,
                        const Verdicts& verdicts) {
  Verdicts passed(context.load);
  drop_loaded_files(context, passed);
  apply_initial_value(context, shape, passed);
  for (std::size_t segment = 0; segment < context.load.segments.size(); ++segment) {
    for (std::size_t row = 0; row < passed.of(segment).size(); ++row) {
      if (verdicts.of(segment)[row] != Verdict::Drop) passed.of(segment)[row] = Verdict::Drop;
    }
  }
  return passed;
}

}  // namespace

void rescue_passed_records(const PrepareContext& context, const LoadShape& shape,
                           Verdicts& verdicts) {
  if (context.lateness.later_loads.empty() || !shape.root().stored) return;
  const Verdicts passed = passed_records(context, shape, verdicts);
  if (!stage_with_positions(context, shape, passed)) return;
  const TableRef& root = shape.root().target.ref;
  const std::vector<Row> lacking =
      lacking_records(context, shape, passed, shape.primary_key).value_or(std::vector<Row>());
  for (const Row& row : lacking) verdicts.at(Position::unpack(row[0].integer())) = Verdict::Write;
  const std::size_t missed = lacking.size();
  if (missed == 0 || context.lateness.force) return;
  fail(ErrorKind::Data,
       "a later load has moved the cursor of {} past {} of this package's records, which the table "
       "lacks. Resume the package with --force to load them too, or discard it",
       root.name, missed);
}

void refuse_if_retried(const PrepareContext& context, const LoadShape& shape,
                       const PreparedLoad& load) {
  const Lateness& lateness = context.lateness;
  if (lateness.later_loads.empty() || lateness.force || shape.mode != WriteMode::Append ||
      context.options().incremental || !shape.root().stored)
    return;
  std::vector<const Table*> staged;
  staged.reserve(load.tables.size());
  for (const PreparedTable& table : load.tables)
    staged.push_back(table.staged.rows > 0 ? &table.target : nullptr);
  const auto twins = find_twins(
      context, shape, staged,
      load.has_link_columns ? text_is(link::load_id, lateness.later_loads) : Predicate());
  if (!twins || twins->empty()) return;
  fail(ErrorKind::Data,
       "{} of this package's {} records were appended to {} since it was made, as by a "
       "retry. Discard the package, or append it all the same with --force",
       twins->size(), load.root().staged.rows, context.load.table);
}

}  // namespace stowline
