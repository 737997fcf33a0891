#include "prepare/select/stored_records.hpp"

#include <deque>

#include "base/fail.hpp"
#include "prepare/fit/staging.hpp"
#include "prepare/select/record_prints.hpp"
#include "schema/names.hpp"

namespace stowline {
namespace {

// The positions of the staged roots that the table lacks, where they have no key to go by.
std::optional<std::vector<Row>> lacking_by_content(const PrepareContext& context,
                                                   const LoadShape& shape, const Verdicts& passed) {
  std::vector<FittedPart> parts;
  for (std::size_t segment = 0; segment < context.load.segments.size(); ++segment)
    std::ranges::move(PartFitter(context.bench(), shape, segment, passed.of(segment)).fit_all(),
                      std::back_inserter(parts));
  std::deque<Table> targets;
  std::vector<const Table*> staged;
  for (const TableShape& table : shape.tables) {
    const StagedTable rows = staged_table(shape, table, parts, targets.emplace_back(table.target));
    if (!table.is_root() && rows.rows > 0) context.destination.stage(rows);
    staged.push_back(rows.rows > 0 ? &targets.back() : nullptr);
  }
  const auto twins = find_twins(context, shape, staged, {});
  if (!twins) return std::nullopt;
  std::vector<Row> lacking = context.destination.rows(
      {.from = {targets.front().ref, true}, .outputs = {{position_field}, {link::id}}});
  std::erase_if(lacking, [&](const Row& row) { return twins->contains(row[1].text.value()); });
  return lacking;
}

// A record that differs from a stored one only in its shape would be dropped as that one's twin.
void refuse_geography_as_content(const LoadShape& shape) {
  for (const TableShape& table : shape.tables) {
    for (const Column& column : table.target.columns) {
      if (!column.type.is(TypeName::Geography) || !table.named.contains(column.name)) continue;
      fail(ErrorKind::Data,
           "some records must be compared with the stored rows, and {}.{} is a geography, whose "
           "values cannot be compared. Give the table a primary_key",
           table.target.ref.name, column.name);
    }
  }
}

}  // namespace

std::optional<std::multiset<std::string>> find_twins(const PrepareContext& context,
                                                     const LoadShape& shape,
                                                     const std::vector<const Table*>& staged,
                                                     Predicate where) {
  std::vector<const Table*> stored;
  stored.reserve(shape.tables.size());
  for (const TableShape& table : shape.tables)
    stored.push_back(table.stored ? &*table.stored : nullptr);
  // Only the stored roots that look alike are read. Not every warehouse compares JSON.
  constexpr std::size_t most_joined_columns = 32;
  std::vector<KeyTerm> key;
  for (const Column& column : content_columns(shape.root(), *stored.front(), shape.layout)) {
    if (!column.type.is(TypeName::Json) && key.size() < most_joined_columns)
      key.push_back({.column = column.name, .null_matches_null = true});
  }
  if (!key.empty()) where = where && shares_key({stored.front()->ref, true}, key);
  const auto there = record_prints(context, shape, stored, /*is_staged=*/false, where);
  if (!there) return std::nullopt;
  std::set<Fingerprint> prints;
  for (const auto& [id, print] : *there) prints.insert(print);
  std::multiset<std::string> twins;
  if (prints.empty()) return twins;
  const auto here = record_prints(context, shape, staged, /*is_staged=*/true, {});
  for (const auto& [id, print] : here.value()) {
    if (prints.contains(print)) twins.insert(id);
  }
  return twins;
}

std::optional<std::vector<Row>> lacking_records(const PrepareContext& context,
                                                const LoadShape& shape, const Verdicts& records,
                                                std::vector<KeyTerm> key) {
  const TableRef& root = shape.root().target.ref;
  if (key.empty()) refuse_geography_as_content(shape);
  // With no ids there are no nested rows either, so a row is the whole record.
  if (key.empty() && shape.layout == Layout::AsIs) {
    for (const Column& column : content_columns(shape.root(), *shape.root().stored, shape.layout))
      key.push_back({.column = column.name, .null_matches_null = true});
  }
  if (key.empty()) return lacking_by_content(context, shape, records);
  return context.destination.look_up(
      {.from = {root, true},
       .outputs = {{position_field}},
       .where = !shares_key({root}, key),
       .purpose = "looks for the records that the cursor has passed"});
}

void drop_stored_records(const PrepareContext& context, const LoadShape& shape, Verdicts suspects,
                         Verdicts& verdicts) {
  if (suspects.count(Verdict::Write) == 0 || !stage_with_positions(context, shape, suspects))
    return;
  std::vector<KeyTerm> key = shape.primary_key;
  if (!key.empty() && !is_in_key(key, shape.cursor)) key.push_back({.column = shape.cursor});
  const auto lacking = lacking_records(context, shape, suspects, std::move(key));
  if (!lacking) return;
  for (const Row& row : *lacking) suspects.at(Position::unpack(row[0].integer())) = Verdict::Drop;
  for (std::size_t segment = 0; segment < context.load.segments.size(); ++segment) {
    for (std::size_t row = 0; row < suspects.of(segment).size(); ++row) {
      if (suspects.of(segment)[row] != Verdict::Drop) verdicts.of(segment)[row] = Verdict::Drop;
    }
  }
}

}  // namespace stowline
