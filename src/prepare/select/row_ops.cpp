#include "prepare/select/row_ops.hpp"

#include <array>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "prepare/fit/column_fitter.hpp"

namespace stowline {
namespace {

// A marker has the verdict to drop.
std::optional<Verdict> verdict_of_op(std::string_view op, bool upsert) {
  const std::string letter = ascii_lower(op.substr(0, 2));
  if (letter == "d") return Verdict::Remove;
  if (letter == "l" || letter == "t") return Verdict::Drop;
  if (upsert && (letter == "i" || letter == "u" || letter == "c" || letter == "r"))
    return Verdict::Write;
  if (letter == "i") return Verdict::InsertIfAbsent;
  if (letter == "u") return Verdict::UpdateIfPresent;
  return std::nullopt;
}

// Returns the last marker's row.
std::optional<std::int64_t> read_segment_ops(SegmentReader& reader, const std::string& column,
                                             bool upsert, SegmentVerdicts& verdicts) {
  const std::vector<Lane> lanes = reader.own_lanes(reader.root(), column);
  std::optional<std::int64_t> marker;
  for (std::int64_t row = 0; row < std::ssize(verdicts); ++row) {
    if (verdicts[row] == Verdict::Drop) continue;
    const auto lane = std::ranges::find_if(lanes, [&](const Lane& each) { return each.has(row); });
    const auto verdict =
        lane == lanes.end() ? std::nullopt : verdict_of_op(lane->at(row).text, upsert);
    if (!verdict) {
      fail_at(ErrorKind::Data, reader.locate(reader.root(), row),
              "the op column {} has {}, which is no known op. Use i, u, d, l or t; upsert: true "
              "also takes c and r",
              column, lane == lanes.end() ? "no value" : describe(lane->at(row)));
    }
    verdicts[row] = *verdict;
    if (verdict == Verdict::Drop) marker = row;
  }
  return marker;
}

bool says_no(const Value& value) {
  constexpr std::array<std::string_view, 6> words = {"", "0", "f", "false", "n", "no"};
  std::string scratch;
  if (!is_number(value.kind))
    return contains(words, ascii_lower(trimmed(spelling_of(value, scratch)).substr(0, 6)));
  const auto number = as_number(value, scratch);
  return number && scale_exactly(spelling_of(*number, scratch), 1, 0) == 0;
}

// Returns a warning for the first record that only dlt's rule deletes, or an empty string.
std::string mark_segment_deletes(const TableOptions& options, const LoadShape& shape,
                                 SegmentReader& reader, SegmentVerdicts& rows) {
  const bool is_flag = shape.root().target.columns.at(shape.hard_delete).type.is(TypeName::Bool);
  const ArrayPtr marks = fit_root_column(options, shape, reader, rows, shape.hard_delete);
  const std::vector<Lane> lanes = reader.own_lanes(reader.root(), shape.hard_delete);
  std::string warning;
  for (std::int64_t row = 0; row < marks->length(); ++row) {
    if (rows[row] == Verdict::Drop || marks->IsNull(row)) continue;
    if (is_flag && cell_at(*marks, row).whole == 0) continue;
    const auto lane = std::ranges::find_if(lanes, [&](const Lane& each) { return each.has(row); });
    if (!is_flag && lane != lanes.end() && says_no(lane->at(row))) {
      if (options.compat != Compat::Dlt || lane->info.kind == Kind::Bool) continue;
      if (warning.empty()) {
        warning = fmt::format(
            "{}: the hard_delete column {} has {}, which deletes under compat: dlt, as any value "
            "does in a column that is not a bool. If it means no, declare data_type: bool",
            reader.locate(reader.root(), row).describe(), shape.hard_delete,
            describe(lane->at(row)));
      }
    }
    rows[row] = Verdict::Remove;
  }
  return warning;
}

}  // namespace

void mark_hard_deletes(const PrepareContext& context, const LoadShape& shape, Verdicts& verdicts,
                       Findings& findings) {
  std::vector<std::string> warnings(context.load.segments.size());
  for_each_index(context.workers(), warnings.size(), [&](std::size_t index) {
    SegmentReader reader(context.files, context.load, index);
    warnings[index] = mark_segment_deletes(context.options(), shape, reader, verdicts.of(index));
  });
  std::erase(warnings, "");
  if (!warnings.empty()) findings.warnings.push_back(warnings.front());
}

bool read_ops(const PrepareContext& context, const LoadShape& shape, Verdicts& verdicts) {
  std::vector<std::optional<std::int64_t>> markers(context.load.segments.size());
  for_each_index(context.workers(), markers.size(), [&](std::size_t index) {
    SegmentReader reader(context.files, context.load, index);
    markers[index] = read_segment_ops(reader, shape.op, context.options().write_disposition.upsert,
                                      verdicts.of(index));
  });
  bool resets = false;
  for (std::size_t index = markers.size(); index-- > 0;) {
    SegmentVerdicts& rows = verdicts.of(index);
    std::fill_n(rows.begin(), resets ? std::ssize(rows) : markers[index].value_or(0),
                Verdict::Drop);
    resets = resets || markers[index].has_value();
  }
  return resets;
}

Verdict net_op(Verdict first, Verdict last) {
  if (last == Verdict::Write) return last;
  if (first == Verdict::InsertIfAbsent) return last == Verdict::Remove ? Verdict::Drop : first;
  return last == Verdict::Remove ? last : Verdict::UpdateIfPresent;
}

void apply_reset(const PackedLoad& load, Verdicts& verdicts) {
  for (std::size_t index = 0; index < load.segments.size(); ++index) {
    for (Verdict& verdict : verdicts.of(index)) {
      verdict =
          verdict == Verdict::Drop || verdict == Verdict::Remove ? Verdict::Drop : Verdict::Write;
    }
  }
}

}  // namespace stowline
