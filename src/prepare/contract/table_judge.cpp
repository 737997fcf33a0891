#include "prepare/contract/table_judge.hpp"

#include <algorithm>
#include <utility>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "prepare/contract/value_fit.hpp"
#include "prepare/fit/column_fitter.hpp"
#include "schema/evolution.hpp"

namespace stowline {
namespace {

bool is_dlt_column(const std::string& name) {
  return name.starts_with("_dlt");
}

}  // namespace

TableJudge::TableJudge(const PrepareContext& context, const LoadShape& shape,
                       const TableShape& table)
    : options_(&context.options()),
      shape_(&shape),
      table_(&table),
      contract_(options_->schema_contract),
      follows_dlt_(options_->compat == Compat::Dlt),
      allowed_(allowance_of(context, shape, table)) {
  if (follows_dlt_) return;
  // The whole load gives a new column its type, so no row need be waited for.
  for (const Column& column : table.target.columns) {
    if (!allowed_.columns.has(column.name) &&
        mode_for_new(column.name, /*is_first_row=*/false) == ContractMode::Evolve)
      allowed_.columns.add(column);
  }
}

bool TableJudge::is_admitted() const {
  return allowed_.exists || contract_.tables == ContractMode::Evolve;
}

bool TableJudge::stays_named(const std::string& column) const {
  return !had_values_.contains(column) || (table_->stored && table_->stored->columns.has(column));
}

std::optional<FrozenRow> TableJudge::judge(SegmentReader& reader, const Part& part,
                                           Discards& discards) {
  const auto frozen_at = [&](std::int64_t row, std::string reason) {
    if (part.rows == 0) return FrozenRow{.reason = std::move(reason)};
    return FrozenRow{.record = reader.root_row(part, row),
                     .reason = std::move(reason),
                     .location = reader.locate(part, row)};
  };
  if (!is_admitted()) {
    const auto first = std::ranges::find(discards.rows, false);
    // As-is, a frame with no rows makes a table too.
    const bool needs_table =
        first != discards.rows.end() || (part.rows == 0 && options_->layout == Layout::AsIs);
    if (needs_table && contract_.tables == ContractMode::Freeze) {
      return frozen_at(
          first - discards.rows.begin(),
          fmt::format(
              "the load needs the new table {}, and schema_contract has tables: freeze. Let one "
              "load create it with evolve, or use discard_row",
              table_->target.ref.name));
    }
    discards.rows.assign(discards.rows.size(), true);
    return std::nullopt;
  }

  std::vector<Suspect> suspects = find_suspects(reader, part, discards);
  const ArrayPtr nulls =
      reader.has_field(part, part_field::nulls) ? reader.field(part, part_field::nulls) : nullptr;
  for (std::int64_t row = 0; row < part.rows; ++row) {
    if (suspects.empty() && !nulls && allowed_.exists) break;
    if (discards.rows[row]) continue;
    if (names_barred_column(suspects, nulls, row)) {
      discards.rows[row] = true;
      continue;
    }
    Ruling ruling = rule_on_row(suspects, row);
    if (!ruling.refusal.empty()) return frozen_at(row, std::move(ruling.refusal));
    if (ruling.discards_row) {
      discards.rows[row] = true;
      if (follows_dlt_)
        leftovers_.insert(leftovers_.end(), ruling.added.begin(), ruling.added.end());
      continue;
    }
    for (const std::size_t lane : ruling.lost_lanes)
      discards.values.try_emplace(lane, discards.rows.size()).first->second[row] = true;
  }
  return std::nullopt;
}

std::vector<TableJudge::Suspect> TableJudge::find_suspects(SegmentReader& reader, const Part& part,
                                                           Discards& discards) {
  std::vector<Suspect> suspects;
  for (std::size_t index = 0; index < part.lanes.size(); ++index) {
    const LaneInfo& lane = part.lanes[index];
    if (lane.inherited || (table_->is_root() && lane.column == shape_->op)) continue;
    const Column* column = allowed_.columns.find(lane.column);
    if (lane.values == 0) {
      if (column == nullptr && mode_for_new(lane.column, !allowed_.exists) != ContractMode::Evolve)
        discards.idle_lanes.insert(index);
      continue;
    }
    had_values_.insert(lane.column);
    if (column == nullptr || !needs_no_look(*column, lane))
      suspects.push_back({.index = index, .lane = reader.lane(part, lane)});
  }
  return suspects;
}

bool TableJudge::needs_no_look(const Column& column, const LaneInfo& lane) const {
  const bool may_leave_variants = follows_dlt_ && contract_.columns == ContractMode::DiscardRow &&
                                  conflict_rule(*options_) == TypeConflict::Variant;
  return (contract_.data_type == ContractMode::Evolve && !may_leave_variants) ||
         takes_whole_lane(*options_, column, lane);
}

ContractMode TableJudge::mode_for_new(const std::string& column, bool is_first_row) const {
  if (const auto earlier = turned_away_.find(column); earlier != turned_away_.end())
    return earlier->second;
  const bool is_free = allowed_.evolves || is_first_row || allowed_.expected.contains(column) ||
                       is_dlt_column(column);
  return is_free ? ContractMode::Evolve : contract_.columns;
}

// dlt drops such a row unseen, so it adds no column and breaks no other rule.
bool TableJudge::names_barred_column(const std::vector<Suspect>& suspects, const ArrayPtr& nulls,
                                     std::int64_t row) const {
  if (turned_away_.empty()) return false;
  const auto is_barred = [&](const std::string& column) {
    const auto earlier = turned_away_.find(column);
    return earlier != turned_away_.end() && earlier->second == ContractMode::DiscardRow;
  };
  if (nulls && nulls->IsValid(row) &&
      std::ranges::any_of(split(cell_at(*nulls, row).text, "\n"), is_barred))
    return true;
  return std::ranges::any_of(suspects, [&](const Suspect& suspect) {
    return suspect.lane.has(row) && is_barred(suspect.lane.info.column);
  });
}

Column TableJudge::new_column(const LaneInfo& lane) const {
  if (lane.source_type || table_->exact.contains(lane.column))
    return table_->target.columns.at(lane.column);
  return {.name = lane.column, .type = infer_type({.kinds = {lane.kind}}, Compat::Dlt)};
}

TableJudge::Ruling TableJudge::rule_on_row(std::vector<Suspect>& suspects, std::int64_t row) {
  const bool is_first_row = !std::exchange(allowed_.exists, true);
  Ruling ruling;
  for (Suspect& suspect : suspects) {
    if (!suspect.is_cleared && ruling.refusal.empty() && suspect.lane.has(row))
      rule_on_value(suspect, row, is_first_row, ruling);
  }
  return ruling;
}

void TableJudge::rule_on_value(Suspect& suspect, std::int64_t row, bool is_first_row,
                               Ruling& ruling) {
  const LaneInfo& lane = suspect.lane.info;
  if (!suspect.column && !allowed_.columns.has(lane.column)) {
    const ContractMode mode = mode_for_new(lane.column, is_first_row);
    if (mode == ContractMode::Freeze) {
      ruling.refusal = fmt::format(
          "the field {} needs the new column {}.{}, and schema_contract has columns: freeze. "
          "Declare the column's data_type, or use evolve, discard_row or discard_value",
          shown(lane.path), table_->target.ref.name, lane.column);
      return;
    }
    if (mode != ContractMode::Evolve) return discard(mode, lane.column, suspect.index, ruling);
    ruling.added.push_back(allowed_.columns.add(new_column(lane)));
  }
  if (!suspect.column) {
    suspect.column = allowed_.columns.at(lane.column);
    suspect.is_cleared = needs_no_look(*suspect.column, lane);
  }
  if (!suspect.is_cleared) rule_on_type(suspect, row, ruling);
}

void TableJudge::rule_on_type(const Suspect& suspect, std::int64_t row, Ruling& ruling) {
  const Column& column = suspect.column.value();
  const Value value = suspect.lane.at(row);
  const auto variant = missing_variant(*options_, *table_, allowed_.columns, column, value);
  if (!variant) return;
  const ContractMode mode = is_dlt_column(column.name) ? ContractMode::Evolve : contract_.data_type;
  if (mode == ContractMode::Evolve) {
    if (!allowed_.columns.has(variant->name))
      ruling.added.push_back(allowed_.columns.add(*variant));
  } else if (mode == ContractMode::Freeze) {
    ruling.refusal = describe_misfit(suspect.lane.info, value, *table_, column) +
                     ", and schema_contract has data_type: freeze. Mend the value, or use evolve, "
                     "discard_row or discard_value";
  } else if (mode == ContractMode::DiscardRow || !table_->exact.contains(column.name)) {
    // A row without its key or its partition would mean another row, so fitting refuses those.
    discard(mode, variant->name, suspect.index, ruling);
  }
}

void TableJudge::discard(ContractMode mode, const std::string& column, std::size_t lane,
                         Ruling& ruling) {
  if (follows_dlt_ && !allowed_.columns.has(column)) turned_away_.try_emplace(column, mode);
  ruling.discards_row = ruling.discards_row || mode == ContractMode::DiscardRow;
  ruling.lost_lanes.push_back(lane);
}

}  // namespace stowline
