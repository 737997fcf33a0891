#include "prepare/select/cursor_order.hpp"

#include <mutex>

#include "prepare/fit/column_fitter.hpp"

namespace stowline {
namespace {

struct DigitSurvey {
  bool has_other_text = false;
  bool disagrees_at_start = false;
  std::string highest_text;
  std::string highest_number;

  void add_digits(std::string_view digits) {
    if (digits > highest_text) highest_text = digits;
    if (number_rank(digits) > number_rank(highest_number)) highest_number = digits;
  }
};

}  // namespace

bool orders_disagree(std::string_view left, std::string_view right) {
  return is_digit_string(left) && is_digit_string(right) &&
         (left <=> right) != (number_rank(left) <=> number_rank(right));
}

CursorOrder find_cursor_order(const PrepareContext& context, const LoadShape& shape,
                              const std::optional<OwnedCell>& start) {
  const Column* column = shape.root().target.columns.find(shape.cursor);
  if (column == nullptr || !column->type.is(TypeName::Text)) return {};
  // An empty start is below every value in both orders.
  const std::string_view from = start ? start->cell().text : "";
  DigitSurvey all{.has_other_text = !from.empty() && !is_digit_string(from)};
  const Verdicts all_written(context.load);
  std::mutex mutex;
  for_each_index(context.workers(), context.load.segments.size(), [&](std::size_t index) {
    SegmentReader reader(context.files, context.load, index);
    const ArrayPtr values =
        fit_root_column(context.options(), shape, reader, all_written.of(index), shape.cursor);
    DigitSurvey own;
    for (std::int64_t row = 0; row < values->length(); ++row) {
      if (values->IsNull(row)) continue;
      const std::string_view text = cell_at(*values, row).text;
      if (is_digit_string(text)) {
        own.add_digits(text);
        own.disagrees_at_start |= orders_disagree(text, from);
      } else {
        own.has_other_text = true;
      }
    }
    const std::scoped_lock lock(mutex);
    all.has_other_text |= own.has_other_text;
    all.disagrees_at_start |= own.disagrees_at_start;
    all.add_digits(own.highest_text);
    all.add_digits(own.highest_number);
  });
  if (all.has_other_text) return {.is_doubtful = all.disagrees_at_start};
  if (context.options().compat != Compat::Dlt) return {.as_numbers = true};
  return {.is_doubtful = all.disagrees_at_start ||
                         number_rank(all.highest_text) != number_rank(all.highest_number)};
}

}  // namespace stowline
