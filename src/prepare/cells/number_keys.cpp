#include "prepare/cells/number_keys.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"
#include "schema/write_mode.hpp"

namespace stowline {
namespace {

bool may_be_other_than_plain(const LaneInfo& lane) {
  return lane.kind == Kind::Float || lane.kind == Kind::LongNumber ||
         (lane.kind == Kind::Integer && !lane.spelling_field.empty());
}

class NumberKey {
 public:
  NumberKey(const CsvLoad& load, Column column) : load_(load), column_(std::move(column)) {}

  void refuse_twins() const {
    // Hashes of each cell's value and spelling, which take less room than either.
    std::vector<std::pair<std::size_t, std::size_t>> seen;
    const std::hash<std::string> hash;
    find([&](const Literal& value, const std::string& spelling) {
      seen.emplace_back(hash(value.text.value()), hash(spelling));
      return false;
    });
    std::ranges::sort(seen);
    const auto twin = std::ranges::adjacent_find(seen, [](const auto& left, const auto& right) {
      return left.first == right.first && left.second != right.second;
    });
    if (twin == seen.end()) return;
    std::string first;
    std::string second;
    const auto place = find([&](const Literal& value, const std::string& spelling) {
      if (hash(value.text.value()) != twin->first) return false;
      (first.empty() ? first : second) = spelling;
      return !second.empty() && second != first;
    });
    fail_at(ErrorKind::Data, place.value(),
            "the keys {} and {} would be one in {}.{} ({}). If they are one, write them alike; if "
            "not, {}",
            shown(first), shown(second), load_.packed().table, column_.name,
            column_.type.describe(), as_text());
  }

  // The table does not keep how its keys were written, so `1.10` may not be its `1.1`.
  void refuse_stored_twins(Findings& findings) const {
    constexpr std::size_t most_to_look_up = 1000;
    std::vector<Literal> values;
    find([&](const Literal& value, const std::string& spelling) {
      if (loses_spelling(value, spelling)) values.push_back(value);
      return values.size() >= most_to_look_up;
    });
    if (values.empty()) return;
    const PrepareContext& context = load_.context();
    const auto rows = context.destination.look_up(
        {.from = {TableRef{context.snapshot.dataset(), context.load.table}},
         .outputs = {{column_.name}},
         .where = {OneOf{column_.name, values}},
         .limit = 1,
         .purpose = "finds stored keys that the load writes another way"});
    const bool is_stored = rows && !rows->empty();
    const std::string number = (is_stored ? rows->front().at(0) : values.front()).text.value_or("");
    std::string written;
    const auto place = find([&](const Literal& value, const std::string& spelling) {
      written = spelling;
      return value.text == number && loses_spelling(value, spelling);
    });
    const std::string advice =
        fmt::format("If these keys are numbers, declare {}: {{data_type: {}}}; if not, {}",
                    column_.name, name_of(column_.type.name), as_text());
    if (is_stored) {
      fail_at(ErrorKind::Data, place.value_or(Location()),
              "the key {} would be one with {}, which {}.{} holds. {}", shown(written), number,
              context.load.table, column_.name, advice);
    }
    findings.warnings.push_back(fmt::format("the key {} is {} in {}.{}. {}", shown(written), number,
                                            context.load.table, column_.name, advice));
  }

 private:
  // An exponent, or a zero at the end of a fraction whose length the column does not fix.
  [[nodiscard]] bool loses_spelling(const Literal& value, const std::string& spelling) const {
    if (spelling == value.text) return false;
    return spelling.find_first_of("eE") != std::string::npos ||
           (column_.type.is(TypeName::Double) && spelling.ends_with('0') &&
            !value.text.value_or("").ends_with(".0"));
  }

  [[nodiscard]] std::string as_text() const {
    return fmt::format("load into a table where {} has data_type: text", column_.name);
  }

  // Goes through the CSV numbers that fit the column, until `matches` holds.
  std::optional<Location> find(
      const std::function<bool(const Literal&, const std::string&)>& matches) const {
    std::string scratch;
    return load_.find(
        [&](const LaneInfo& lane) { return lane.column == column_.name && is_number(lane.kind); },
        [&](const RootCell& cell) {
          const auto converted = cell.form ? convert(cell.value, column_, scratch) : std::nullopt;
          if (!converted) return false;
          const Literal value = to_literal(converted->cell, column_.type);
          return matches(value, std::string(trimmed(spelling_of(cell.value, scratch))));
        });
  }

  const CsvLoad& load_;
  Column column_;
};

void make_key_text(CsvLoad& load, const std::string& key, Findings& findings) {
  std::string example;
  std::string spelled;
  const auto place = load.find(
      [&](const LaneInfo& lane) { return lane.column == key && may_be_other_than_plain(lane); },
      [&](const RootCell& cell) {
        example = trimmed(spelling_of(cell.value, spelled));
        return cell.form &&
               (cell.value.kind != Kind::Integer || example != std::to_string(cell.value.integer));
      });
  if (!place) return;
  findings.assumed.push_back(fmt::format("{}: the key {} is text, as {} is no plain integer",
                                         place->file, shown(key), shown(example)));
  load.change([&](const LaneInfo& lane) { return lane.column == key && is_number(lane.kind); },
              [](const RootCell& cell, std::string& scratch) {
                return Value{.text = spelling_of(cell.value, scratch)};
              });
}

}  // namespace

void keep_keys_apart(CsvLoad& load, Findings& findings) {
  if (load.keys().empty()) return;
  const TableOptions& options = load.context().options();
  const bool merges = is_merge(write_mode(options));
  for (const auto& [key, lanes] : load.lanes()) {
    if (!load.keys().contains(key) || std::ranges::none_of(lanes, may_be_other_than_plain))
      continue;
    const ColumnHint& hint = load.hint(key);
    auto type = load.fixed_type(key);
    if (!type && hint.partition && !ignores_unfit_partitions(options))
      type = DataType::of(TypeName::Bigint);
    if (!type) {
      make_key_text(load, key, findings);
    } else if ((merges || options.incremental) &&
               (type->is(TypeName::Bigint) || type->is(TypeName::Double) ||
                type->is(TypeName::Decimal))) {
      const NumberKey number(load, {.name = key, .type = *type});
      number.refuse_twins();
      // A fraction fits only once the column has been widened.
      if (conflict_rule(options) == TypeConflict::Widen && !type->is(TypeName::Double))
        NumberKey(load, {.name = key, .type = DataType::of(TypeName::Double)}).refuse_twins();
      if (merges && !hint.data_type && load.stored_column(key) != nullptr)
        number.refuse_stored_twins(findings);
    }
  }
}

}  // namespace stowline
