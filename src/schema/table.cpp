#include "schema/table.hpp"

#include <array>
#include <utility>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "schema/names.hpp"

namespace stowline {

std::string Partitioning::describe() const {
  if (const auto* range = std::get_if<IntegerRange>(&rule)) {
    return fmt::format("{} from {} to {} in steps of {}", column, range->start, range->end,
                       range->interval);
  }
  return fmt::format("{} by {}", column,
                     ascii_lower(granularity_word(std::get<Granularity>(rule))));
}

std::string_view granularity_word(Granularity unit) {
  constexpr std::array<std::string_view, 4> words = {"HOUR", "DAY", "MONTH", "YEAR"};
  return words.at(static_cast<std::size_t>(unit));
}

bool is_bookkeeping_table(const TableRef& table) {
  // stowline.dlt loads a pipeline's state like any other table.
  if (table.name.starts_with("_dlt_state_")) return false;
  const std::string name = ascii_lower(table.name);
  return name.starts_with("_dlt") || name.starts_with("_stowline");
}

Columns::Columns(std::initializer_list<Column> columns) {
  for (const Column& column : columns) add(column);
}

Column& Columns::add(Column column) {
  positions_.emplace(ascii_lower(column.name), columns_.size());
  return columns_.emplace_back(std::move(column));
}

const Column* Columns::find(std::string_view name) const {
  const auto found = positions_.find(ascii_lower(name));
  return found == positions_.end() ? nullptr : &columns_[found->second];
}

Column* Columns::find(std::string_view name) {
  const auto found = positions_.find(ascii_lower(name));
  return found == positions_.end() ? nullptr : &columns_[found->second];
}

const Column& Columns::at(std::string_view name) const {
  const Column* column = find(name);
  if (column == nullptr) fail(ErrorKind::Data, "there is no column {}", shown(name));
  return *column;
}

bool Table::is_filled(const std::string& column) const {
  const Column* found = columns.find(column);
  // A root id that was added later, by whomever, had to be nullable.
  return found != nullptr && !contains(lineage.unfilled, column) &&
         (column != link::root_id || !found->nullable);
}

}  // namespace stowline
