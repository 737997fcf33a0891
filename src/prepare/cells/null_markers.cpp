#include "prepare/cells/null_markers.hpp"

#include <fmt/ranges.h>

#include <mutex>

#include "base/containers.hpp"
#include "base/text.hpp"
#include "formats/csv/cell_spelling.hpp"
#include "formats/csv/csv_rows.hpp"
#include "schema/evolution.hpp"
#include "schema/write_mode.hpp"

namespace stowline {
namespace {

bool holds_no_words(const DataType& type) {
  return type.foreign.empty() && !type.is(TypeName::Text) && !type.is(TypeName::Json) &&
         !type.is(TypeName::Binary);
}

bool has_null_markers(const CsvLoad& load, const std::string& column,
                      const std::vector<LaneInfo>& lanes) {
  if (find_by(lanes, &LaneInfo::kind, Kind::Text) == nullptr) return false;
  const ColumnHint& hint = load.hint(column);
  // Any other text there deletes its row.
  if (hint.hard_delete) return true;
  if (const auto type = load.fixed_type(column)) return holds_no_words(*type);
  const TableOptions& options = load.context().options();
  if (hint.partition && !ignores_unfit_partitions(options)) return true;
  Observed others;
  for (const LaneInfo& lane : lanes) {
    if (lane.kind != Kind::Text) add_once(others.kinds, lane.kind);
    others.has_integer_beyond_double |= lane.beyond_double;
  }
  // A new key is a number only if every cell is an integer.
  if (load.keys().contains(column) && std::ranges::any_of(others.kinds, is_number)) return false;
  // Markers alone stay text, which loses nothing.
  const bool is_typed = !others.kinds.empty() && holds_no_words(infer_type(others, {})) &&
                        holds_no_words(infer_type(others, options.compat));
  return is_typed &&
         !load.find(
             [&](const LaneInfo& lane) { return lane.kind == Kind::Text && lane.column == column; },
             [](const RootCell& cell) { return !cell.form || !is_null_marker(cell.value.text); });
}

}  // namespace

void drop_null_markers(CsvLoad& load, Findings& findings) {
  if (load.context().options().csv.null_values) return;
  load.change([](const LaneInfo& lane) { return lane.kind == Kind::Ambiguous; },
              [](const RootCell& cell, std::string& /*scratch*/) {
                return cell.value.text == escaped_null ? std::nullopt : std::optional(cell.value);
              });

  std::set<std::string> columns;
  for (const auto& [column, lanes] : load.lanes()) {
    if (has_null_markers(load, column, lanes)) columns.insert(column);
  }
  std::mutex mutex;
  std::map<std::string, std::set<std::string, std::less<>>> found;
  load.change(
      [&](const LaneInfo& lane) {
        return lane.kind == Kind::Text && columns.contains(lane.column);
      },
      [&](const RootCell& cell, std::string& /*scratch*/) -> std::optional<Value> {
        if (!is_null_marker(cell.value.text)) return cell.value;
        constexpr std::size_t date_size = 10;
        const std::string_view marker = trimmed(cell.value.text).substr(0, date_size);
        const std::scoped_lock lock(mutex);
        if (auto& markers = found[cell.column]; !markers.contains(marker)) markers.emplace(marker);
        return std::nullopt;
      });
  for (const auto& [column, markers] : found) {
    findings.assumed.push_back(fmt::format(
        "in {}, \"{}\" {} NULL. To choose the markers, set csv: {{null_values: [...]}}",
        shown(column), fmt::join(markers, "\", \""), markers.size() == 1 ? "is" : "are"));
  }
}

}  // namespace stowline
