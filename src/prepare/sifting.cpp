#include "prepare/sifting.hpp"

#include "prepare/contract/misfits.hpp"
#include "prepare/partial_input.hpp"
#include "prepare/select/loaded_records.hpp"
#include "prepare/shape/widening.hpp"

namespace stowline {
namespace {

// A rejected record may be wrong in its cursor field too, and must not make later ones look old.
std::optional<Cursor> cursor_without(const std::vector<Position>& misfits,
                                     const PrepareContext& context, const LoadShape& shape) {
  Verdicts verdicts(context.load);
  drop_loaded_files(context, verdicts);
  for (const Position misfit : misfits) verdicts.at(misfit) = Verdict::Drop;
  Findings said_before;
  return apply_cursor(context, shape, verdicts, said_before).next;
}

}  // namespace

bool needs_sifting(const PrepareContext& context) {
  return context.options().schema_contract != SchemaContract() || may_have_misfits(context);
}

SiftedLoad sift_load(const PrepareContext& context, Findings& findings) {
  const TableOptions& options = context.options();
  Findings said_again_later;
  LoadShape shape = shape_load(context, said_again_later);
  if (options.incremental && conflict_rule(options) == TypeConflict::Widen &&
      options.schema_contract.data_type == ContractMode::Evolve)
    widen_columns(context, shape);
  Verdicts verdicts(context.load);
  CursorOutcome cursor = drop_loaded_records(context, shape, verdicts, findings);

  const std::vector<Position> misfits = reject_misfits(context, shape, verdicts);
  if (!misfits.empty()) {
    if (cursor.next) cursor.next = cursor_without(misfits, context, shape);
    findings.count("rejected", std::ssize(misfits));
    const std::int64_t rejected = context.load.rejected + std::ssize(misfits);
    check_max_rejects(context.load, rejected);
    check_partial_input(context.load, rejected);
  }
  std::optional<KeptLoad> kept = apply_contract(context, shape, verdicts, findings);
  if (kept) check_discarded_records(context.load, kept->discarded_records, findings);
  return {.kept = std::move(kept), .cursor = std::move(cursor)};
}

}  // namespace stowline
