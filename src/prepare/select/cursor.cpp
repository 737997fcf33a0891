#include "prepare/select/cursor.hpp"

#include <cmath>
#include <mutex>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "prepare/fit/column_fitter.hpp"
#include "prepare/fit/content_hash.hpp"
#include "prepare/select/cursor_order.hpp"
#include "prepare/select/owned_cell.hpp"
#include "prepare/select/stored_records.hpp"

namespace stowline {
namespace {

class CursorFilter {
 public:
  CursorFilter(const PrepareContext& context, const LoadShape& shape, Verdicts& verdicts)
      : context_(context),
        shape_(shape),
        verdicts_(verdicts),
        highest_in_(context.load.segments.size()) {
    if (const Column* column = shape.root().target.columns.find(shape.cursor)) column_ = *column;
  }

  void filter(bool from_stored) {
    read_start(from_stored);
    order_ = find_cursor_order(context_, shape_, start_);
    for_each_index(context_.workers(), highest_in_.size(),
                   [&](std::size_t index) { filter_segment(index); });
  }

  [[nodiscard]] const CursorOrder& order() const { return order_; }

  [[nodiscard]] std::optional<std::string> doubtful_start() const {
    const bool adds_rows = shape_.mode == WriteMode::Append ||
                           (shape_.mode == WriteMode::DeleteInsert && shape_.primary_key.empty() &&
                            shape_.merge_key.empty());
    const bool has_two_orders =
        context_.options().compat != Compat::Dlt && (order_.as_numbers || order_.is_doubtful);
    return adds_rows && has_two_orders ? stored_value_ : std::nullopt;
  }

  std::optional<Cursor> next_cursor() {
    const auto highest = std::ranges::max_element(
        highest_in_, {}, [&](const std::optional<OwnedCell>& value) { return rank(value); });
    if (highest == highest_in_.end() || !*highest) return std::nullopt;
    const OwnedCell& value = highest->value();

    Cursor next{.column = shape_.cursor,
                .value = to_literal(value.cell(), column_.type).text.value()};
    // A replace clears the stored rows of its cursors, so it writes all their ties again.
    next.adds_to_stored = next.value == stored_value_ && shape_.mode != WriteMode::Replace;
    if (rank(start_) == rank(*highest) && !next.adds_to_stored) next.ties = std::move(ties_);
    ties_ = std::vector<Fingerprint>();
    std::mutex mutex;
    for_each_index(context_.workers(), highest_in_.size(), [&](std::size_t index) {
      if (rank(highest_in_[index]) != rank(*highest)) return;
      const std::vector<Fingerprint> ties = ties_at(index, value.cell());
      const std::scoped_lock lock(mutex);
      next.ties.insert(next.ties.end(), ties.begin(), ties.end());
    });
    std::ranges::sort(next.ties);
    next.ties.erase(std::ranges::unique(next.ties).begin(), next.ties.end());
    return next;
  }

 private:
  [[nodiscard]] std::optional<Cell> rank(const std::optional<OwnedCell>& value) const {
    return value ? std::optional(order_.rank(value->cell())) : std::nullopt;
  }

  [[nodiscard]] ArrayPtr values_in(SegmentReader& reader, std::size_t index) const {
    return fit_root_column(context_.options(), shape_, reader, verdicts_.of(index), shape_.cursor);
  }

  void read_start(bool from_stored) {
    const TableOptions& options = context_.options();
    // A cursor speaks of rows, so it goes with its table.
    if (from_stored && shape_.root().stored && !restarts_cursor(options)) {
      const auto& cursors = context_.snapshot.history(context_.load.table).cursors;
      if (cursors.contains(shape_.cursor)) stored_value_ = cursors.at(shape_.cursor);
    }
    const bool stored = stored_value_.has_value();
    const auto text = stored ? stored_value_
                             : options.incremental.value().initial_value.value_or(Constant()).text;
    if (!text || !shape_.root().target.columns.has(shape_.cursor)) return;
    std::string scratch;
    auto cell = parse_cell(*text, column_.type, scratch);
    if (!cell && column_.type.is(TypeName::Date)) {
      // A date is at or past a moment within a day only from the next midnight on.
      cell = parse_cell(*text, DataType::of(TypeName::Timestamp), scratch);
      if (cell)
        cell->whole = floor_divide(static_cast<std::int64_t>(cell->whole), micros_per_day) + 1;
    }
    if (!cell && !stored && !column_.format.empty()) {
      if (const auto written = convert({.text = *text}, column_, scratch)) cell = written->cell;
    }
    if (!cell) {
      fail(stored ? ErrorKind::Data : ErrorKind::Usage,
           "the {} {} is not a {}, as the cursor column {} is",
           stored ? "stored cursor" : "initial_value", shown(*text), column_.type.describe(),
           shape_.cursor);
    }
    start_ = OwnedCell(*cell);
    if (stored)
      ties_ = context_.snapshot.ties(context_.destination, context_.load.table, shape_.cursor);
  }

  [[nodiscard]] std::vector<Fingerprint> fingerprints(SegmentReader& reader) const {
    return shape_.primary_key.empty() ? content_hashes(reader, shape_) : key_hashes(reader, shape_);
  }

  void filter_segment(std::size_t index) {
    SegmentReader reader(context_.files, context_.load, index);
    SegmentVerdicts& verdicts = verdicts_.of(index);
    const ArrayPtr values = values_in(reader, index);
    std::vector<Fingerprint> prints;
    // A tie may have been stored by a load to which folders gave no columns.
    std::vector<Fingerprint> bare_prints;
    const std::vector<std::string>& folder_columns = context_.load.folder_columns;
    const std::optional<Cell> start = rank(start_);
    std::optional<Cell> highest;
    for (std::int64_t row = 0; row < values->length(); ++row) {
      if (verdicts[row] == Verdict::Drop) continue;
      if (values->IsNull(row) || !std::isfinite(cell_at(*values, row).real)) {
        fail_at(ErrorKind::Data, reader.locate(reader.root(), row),
                "the cursor {} is null or missing, so there is no telling whether this record was "
                "loaded before. Mend the record, or the cursor_path",
                shape_.cursor);
      }
      const Cell cell = cell_at(*values, row);
      const Cell ranked = order_.rank(cell);
      const bool ties = ranked == start && !ties_.empty();
      if (ties && prints.empty()) {
        prints = fingerprints(reader);
        const bool may_differ = shape_.primary_key.empty() && !folder_columns.empty();
        bare_prints = may_differ ? content_hashes(reader, shape_, folder_columns) : prints;
      }
      if ((start && ranked < *start) ||
          (ties && (std::ranges::binary_search(ties_, prints[row]) ||
                    std::ranges::binary_search(ties_, bare_prints[row])))) {
        verdicts[row] = Verdict::Drop;
      } else if (!highest || ranked > order_.rank(*highest)) {
        highest = cell;
      }
    }
    if (highest) highest_in_[index] = OwnedCell(*highest);
  }

  [[nodiscard]] std::vector<Fingerprint> ties_at(std::size_t index, const Cell& value) const {
    SegmentReader reader(context_.files, context_.load, index);
    const SegmentVerdicts& verdicts = verdicts_.of(index);
    const ArrayPtr values = values_in(reader, index);
    const std::vector<Fingerprint> prints = fingerprints(reader);
    std::vector<Fingerprint> ties;
    for (std::int64_t row = 0; row < values->length(); ++row) {
      if (verdicts[row] != Verdict::Drop &&
          order_.rank(cell_at(*values, row)) == order_.rank(value))
        ties.push_back(prints[row]);
    }
    return ties;
  }

  const PrepareContext& context_;
  const LoadShape& shape_;
  Verdicts& verdicts_;
  Column column_;
  CursorOrder order_;
  std::optional<OwnedCell> start_;
  std::optional<std::string> stored_value_;
  std::vector<Fingerprint> ties_;
  std::vector<std::optional<OwnedCell>> highest_in_;
};

}  // namespace

CursorOutcome apply_cursor(const PrepareContext& context, const LoadShape& shape,
                           Verdicts& verdicts, Findings& findings) {
  CursorFilter cursor(context, shape, verdicts);
  cursor.filter(/*from_stored=*/true);
  if (cursor.order().is_doubtful) {
    findings.warnings.push_back(fmt::format(
        "the cursor {} is ordered as text, {}, so 9 comes after 10 and new records may be skipped. "
        "To order it as numbers, store it with data_type: bigint",
        shape.cursor,
        context.options().compat == Compat::Dlt ? "under compat: dlt"
                                                : "as some of its values are not digits"));
  }
  return {.next = cursor.next_cursor(), .doubtful_start = cursor.doubtful_start()};
}

void drop_loaded_in_other_order(const PrepareContext& context, const LoadShape& shape,
                                const std::string& start, Verdicts& verdicts) {
  Verdicts suspects = verdicts;
  for_each_index(context.workers(), context.load.segments.size(), [&](std::size_t index) {
    SegmentReader reader(context.files, context.load, index);
    const ArrayPtr values =
        fit_root_column(context.options(), shape, reader, verdicts.of(index), shape.cursor);
    for (std::int64_t row = 0; row < values->length(); ++row) {
      if (values->IsNull(row) || !orders_disagree(cell_at(*values, row).text, start))
        suspects.of(index)[row] = Verdict::Drop;
    }
  });
  drop_stored_records(context, shape, std::move(suspects), verdicts);
}

void apply_initial_value(const PrepareContext& context, const LoadShape& shape,
                         Verdicts& verdicts) {
  CursorFilter(context, shape, verdicts).filter(/*from_stored=*/false);
}

}  // namespace stowline
