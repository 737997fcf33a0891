#include "prepare/select/placeholders.hpp"

#include <cmath>
#include <mutex>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "prepare/fit/column_fitter.hpp"
#include "prepare/select/owned_cell.hpp"

namespace stowline {
namespace {

Literal constant_literal(const std::string& name, const Constant& constant) {
  if (!constant.text) return {};
  if (constant.type == TypeName::Decimal && classify_number(*constant.text))
    return {DataType::decimal(max_decimal_digits, 9), constant.text};
  const DataType type = constant.type == TypeName::Decimal
                            ? DataType::decimal(max_decimal_digits, 9)
                            : DataType::of(constant.type);
  std::string scratch;
  const auto cell = parse_cell(*constant.text, type, scratch);
  if (!cell)
    fail(ErrorKind::Usage, "the placeholder {{{}}} has {}, which is not a {}", name,
         shown(*constant.text), name_of(type.name));
  return to_literal(*cell, type);
}

// In order, and for min and max only that one.
std::vector<Literal> aggregate_values(const PrepareContext& context, const LoadShape& shape,
                                      const Verdicts& verdicts, const Column& column,
                                      Aggregate aggregate) {
  const auto prune = [&](auto& cells) {
    if (aggregate != Aggregate::Distinct && cells.size() > 1)
      cells.erase(aggregate == Aggregate::Min ? std::prev(cells.end()) : cells.begin());
  };
  std::set<OwnedCell> all;
  std::mutex mutex;
  for_each_index(context.workers(), context.load.segments.size(), [&](std::size_t index) {
    SegmentReader reader(context.files, context.load, index);
    const ArrayPtr values =
        fit_root_column(context.options(), shape, reader, verdicts.of(index), column.name);
    std::set<Cell> found;
    for (std::int64_t row = 0; row < values->length(); ++row) {
      if (verdicts.of(index)[row] == Verdict::Drop || values->IsNull(row)) continue;
      const Cell cell = cell_at(*values, row);
      // It has no place in the order, and would pass for equal to every other value.
      if (std::isnan(cell.real)) continue;
      found.insert(cell);
      prune(found);
    }
    const std::scoped_lock lock(mutex);
    for (const Cell& cell : found) {
      all.emplace(cell);
      prune(all);
    }
  });
  std::vector<Literal> literals;
  literals.reserve(all.size());
  for (const OwnedCell& cell : all) literals.push_back(to_literal(cell.cell(), column.type));
  return literals;
}

}  // namespace

PlaceholderValues constant_placeholders(const TableOptions& options) {
  PlaceholderValues values;
  for (const auto& [name, placeholder] : options.write_disposition.extra_placeholders) {
    if (const auto* constant = std::get_if<Constant>(&placeholder))
      values[name] = constant_literal(name, *constant);
    if (const auto* constants = std::get_if<std::vector<Constant>>(&placeholder)) {
      auto& list = values[name].emplace<std::vector<Literal>>();
      for (const Constant& constant : *constants) list.push_back(constant_literal(name, constant));
    }
  }
  return values;
}

void derive_placeholders(const PrepareContext& context, const LoadShape& shape,
                         const Verdicts& verdicts, PlaceholderValues& values) {
  for (const auto& [name, placeholder] : context.options().write_disposition.extra_placeholders) {
    const auto* derived = std::get_if<Derived>(&placeholder);
    if (derived == nullptr) continue;
    const Column* column =
        shape.root().target.columns.find(shape.root_column(context.options(), derived->column));
    if (column == nullptr) {
      fail(ErrorKind::Data,
           "the placeholder {{{}}} is taken from {}, but no record has a value there", name,
           shown(derived->column));
    }
    std::vector<Literal> found =
        aggregate_values(context, shape, verdicts, *column, derived->aggregate);
    if (derived->aggregate == Aggregate::Distinct) {
      values[name] = std::move(found);
    } else {
      values[name] = found.empty() ? Literal() : found.front();
    }
  }
}

}  // namespace stowline
