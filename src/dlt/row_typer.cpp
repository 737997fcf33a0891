#include "dlt/row_typer.hpp"

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "dlt/python_text.hpp"
#include "dlt/table_growth.hpp"
#include "schema/names.hpp"

namespace stowline {
namespace {

bool may_be_variant(const std::string& column) {
  return column.find("__v_") != std::string::npos;
}

// Whether a lane of this kind can stay, if each of its values fits.
bool suits_target(Kind kind, const CoercionTarget& target) {
  if (kind == Kind::Integer) return target.type == PyType::Bigint;
  if (kind == Kind::Decimal) return target.stored.is(TypeName::Decimal);
  if (kind == Kind::Text) return target.type == PyType::Text;
  return kind != Kind::Ambiguous && kind != Kind::BigInteger && kind != Kind::LongNumber &&
         kind != Kind::Nested && natural_type(kind) == target.stored;
}

// The casts in which the warehouse agrees with dlt's own coercion.
bool is_plain_cast(PyType from, PyType to) {
  const auto is_exact = [](PyType type) {
    return type == PyType::Bigint || type == PyType::Decimal || type == PyType::Wei;
  };
  return from == to || (is_exact(from) && is_exact(to)) ||
         (from == PyType::Bigint && (to == PyType::Double || to == PyType::Text)) ||
         (from == PyType::Double && to == PyType::Bigint) ||
         (from == PyType::Date && to == PyType::Timestamp);
}

}  // namespace

PyType link_column_type(std::string_view name) {
  return name == link::list_index ? PyType::Bigint : PyType::Text;
}

bool is_plainly_fit(const LaneInfo& lane, const TypingRules& rules) {
  const CoercionTarget* target = rules.table.target_of(lane.column);
  if (target == nullptr || target->tick > 1 || may_be_variant(lane.column)) return false;
  if (rules.frame_nested != nullptr &&
      (rules.frame_nested->contains(lane.column) || lane.cut_timestamps > 0))
    return false;
  return suits_target(lane.kind, *target) && warehouse_can_cast(lane, {.type = target->stored});
}

RowTyper::RowTyper(TypingRules rules, std::vector<Lane> lanes) : rules_(std::move(rules)) {
  std::map<std::string, int> counts;
  for (const Lane& lane : lanes) ++counts[lane.info.column];
  for (Lane& lane : lanes) {
    const bool is_shared = counts[lane.info.column] > 1 || may_be_variant(lane.info.column);
    const bool is_changed = is_shared || lane.info.inherited;
    sources_.push_back({.lane = std::move(lane), .is_changed = is_changed});
  }
}

bool RowTyper::names_discarded_column(std::int64_t row) const {
  const auto& discarded = rules_.table.discarded_columns;
  return !discarded.empty() && std::ranges::any_of(sources_, [&](const Source& source) {
    const auto found = discarded.find(source.lane.info.column);
    return found != discarded.end() && found->second == ContractMode::DiscardRow &&
           source.lane.has(row);
  });
}

bool RowTyper::add_row(std::int64_t row) {
  JobTable& table = rules_.table;
  if (table.is_discarded || names_discarded_column(row)) return false;
  wanted_.clear();
  for (Source& source : sources_) {
    source.value.reset();
    const std::string& column = source.lane.info.column;
    if (!source.lane.has(row) || table.discarded_columns.contains(column)) continue;
    if (source.target == nullptr) source.target = table.target_of(column);
    try {
      const Value packed = source.lane.at(row);
      rules_.frame_nested != nullptr ? type_frame_value(source, packed)
                                     : type_value(source, packed);
    } catch (const Error& error) {
      fail(error.kind(), "in the column {}.{}, {}", table.name, column, error.reason());
    }
  }
  if (!has_links_) {
    const std::size_t own = wanted_.size();
    for (const std::string& name : rules_.links) {
      if (table.target_of(name) != nullptr) continue;
      wanted_.push_back({.name = name, .type = link_column_type(name)});
    }
    has_links_ = wanted_.size() == own;
  }
  if (!wanted_.empty()) {
    if (!rules_.may_grow) throw SchemaMustGrow();
    if (!grow_table(rules_.schema, table, wanted_)) return false;
  }
  for (Source& source : sources_) {
    if (source.value) store(source, row);
  }
  return true;
}

void RowTyper::check_null(const std::string& column) const {
  const auto known = rules_.table.columns.find(column);
  if (known == rules_.table.columns.end() ? rules_.schema.has_default_hint("not_null", column)
                                          : known->second.target && !known->second.is_nullable())
    fail(ErrorKind::Data, "a null is not allowed");
}

Coerced RowTyper::coerce_into(const std::string& column, const PyValue& value, Source& source) {
  if (const CoercionTarget* target = rules_.table.target_of(column))
    return coerce(value, *target, source.coerced);
  const bool is_variant = column != source.lane.info.column;
  auto type = is_variant ? std::nullopt : rules_.schema.preferred_type(column);
  if (!type) type = detected_type(value, rules_.schema.detections());
  if (!type) return {};
  const JobColumn completed = rules_.schema.completed(rules_.table, column, *type);
  const Coerced coerced = coerce(value, completed.target.value(), source.coerced);
  if (coerced.outcome == Coerced::Outcome::Fits) {
    wanted_.push_back({.name = column,
                       .type = *type,
                       .variant_of = is_variant ? source.lane.info.column : std::string()});
  }
  return coerced;
}

void RowTyper::type_value(Source& source, const Value& packed) {
  const std::string& column = source.lane.info.column;
  if (packed.kind == Kind::Ambiguous && packed.text.empty()) return check_null(column);
  const PyValue value = python_value(packed, source.decoded);
  source.variant.clear();
  Coerced coerced = source.target != nullptr ? coerce(value, *source.target, source.coerced)
                                             : coerce_into(column, value, source);
  if (coerced.outcome == Coerced::Outcome::Variant) {
    source.variant = fmt::format("{}__v_{}", column, name_of(value.type));
    source.is_changed = true;
    // Early versions of dlt gave such a variant another name, which it still honours.
    const bool is_old =
        value.type == PyType::Json && rules_.table.columns.contains(column + "__v_complex");
    coerced = is_old ? Coerced() : coerce_into(source.variant, value, source);
  }
  if (coerced.outcome != Coerced::Outcome::Fits) {
    fail(ErrorKind::Data, "only dlt can fit the value {} to {}", describe(value.value),
         source.target == nullptr  ? "a new column"
         : source.target->tick > 1 ? "its precision"
                                   : source.target->stored.describe());
  }
  source.value = coerced.value;
}

void RowTyper::type_frame_value(Source& source, const Value& packed) const {
  if (source.target == nullptr) fail(ErrorKind::Data, "the schema gives no type");
  const PyValue value = python_value(packed, source.decoded);
  if (source.target->type == PyType::Json && value.type == PyType::Text &&
      respelled_json(packed.text, JsonWriter::Yyjson)) {
    source.value = {.kind = Kind::Json, .text = packed.text};
    return;
  }
  const Coerced coerced = coerce(value, *source.target, source.coerced);
  if (coerced.outcome != Coerced::Outcome::Fits || packed.cut ||
      source.lane.info.cut_timestamps > 0 || !is_plain_cast(value.type, source.target->type)) {
    fail(ErrorKind::Data, "only dlt can fit the value {} to {}", describe(packed),
         source.target->stored.describe());
  }
  source.value = coerced.value;
  // Only escapes and exponents are spelled otherwise.
  const auto has = [&](const char* text) { return packed.text.find(text) != std::string::npos; };
  if (packed.kind == Kind::Json && rules_.frame_nested->contains(source.lane.info.column) &&
      (has("\\u") || has("e-") || has("e+"))) {
    source.value->text = source.coerced = respelled_json(packed.text, JsonWriter::Yyjson).value();
    source.is_changed = source.is_changed || source.coerced != packed.text;
  }
}

void RowTyper::store(Source& source, std::int64_t row) {
  const bool is_own = source.variant.empty();
  const std::string& column = is_own ? source.lane.info.column : source.variant;
  LaneBuilder* output = is_own ? source.output : nullptr;
  if (output == nullptr) {
    // The contract has discarded it.
    if (rules_.table.target_of(column) == nullptr) return;
    output = &outputs_.try_emplace(column, source.value->kind, column, source.lane.info.path)
                  .first->second;
    if (!may_be_variant(column)) {
      source.output = output;
    } else if (std::exchange(filled_.try_emplace(column, -1).first->second, row) == row) {
      fail(ErrorKind::Data, "two values of one row go to {}.{}", rules_.table.name, column);
    }
  }
  output->add(static_cast<std::uint32_t>(row), *source.value);
}

bool RowTyper::is_unchanged(std::size_t lane) const {
  const Source& source = sources_.at(lane);
  const CoercionTarget* target = rules_.table.target_of(source.lane.info.column);
  return !source.is_changed && target != nullptr && suits_target(source.lane.info.kind, *target);
}

std::vector<Lane> RowTyper::finish(std::int64_t rows) {
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    if (is_unchanged(i)) outputs_.erase(sources_[i].lane.info.column);
  }
  std::vector<Lane> lanes;
  for (auto& [column, output] : outputs_) {
    const FinishedLane lane = output.finish(static_cast<std::uint32_t>(rows));
    lanes.push_back({.info = lane.info, .values = lane.values.dense()});
  }
  return lanes;
}

}  // namespace stowline
