#include "formats/arrow/arrow_hiding.hpp"

#include <arrow/array.h>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "normalize/bad_record.hpp"
#include "schema/arrow_cells.hpp"

namespace stowline {
namespace {

Veil* veil_of_member(const ArrowValues& member, const std::string& name, bool is_item, Veil& veil) {
  if (!is_item) return veil.member(name);
  return member.is_struct() ? &veil.element()
                            : veil.element().bare(member.is_list() ? "list" : "value");
}

bool may_hide_part(const ArrowValues& values, Veil* veil) {
  if (veil == nullptr) return false;
  // A string may hold JSON.
  if (veil->is_hashed() || values.kind() == Kind::Json || values.is_string() ||
      !veil->admits(values.kind() == Kind::Nested))
    return true;
  for (std::size_t i = 0; i < values.members().size(); ++i) {
    const ArrowValues& member = values.members()[i];
    const std::string name = values.is_list() ? "" : values.member_names()[i];
    if (may_hide_part(member, veil_of_member(member, name, values.is_list(), *veil))) return true;
  }
  return false;
}

// A whole batch is veiled before its records are read, so no one record can be set aside.
std::string text_of_slot(const ArrowValues& values, std::int64_t slot) {
  try {
    std::string text;
    if (values.kind() == Kind::Nested) {
      values.append_json(slot, text);
      return text;
    }
    std::string scratch;
    return std::string(spelling_of(values.scalar(slot, scratch), text));
  } catch (const BadRecord& bad) {
    fail(ErrorKind::Data, "{}", without_excerpts(bad.reason));
  }
}

std::string key_of_slot(const ArrowValues& keys, std::int64_t slot) {
  std::string scratch;
  if (keys.kind() == Kind::Binary && is_utf8(keys.scalar(slot, scratch).text))
    return std::string(keys.scalar(slot, scratch).text);
  return text_of_slot(keys, slot);
}

std::string veiled_text(const ArrowValues& values, std::int64_t slot, Veil& veil) {
  const std::string text = text_of_slot(values, slot);
  if (veil.is_hashed()) return veil.hash(text);
  if (values.kind() != Kind::Json || !may_hold_members(text))
    return veil.over_text(text).value_or(text);
  if (auto json = veil.over_json(text)) return *json;
  fail(ErrorKind::Data,
       "broken JSON: the field {} is not whole, so what is hidden in it cannot be found",
       shown(values.path()));
}

// For each of a map's entries.
std::vector<Veil*> veils_by_key(const ArrowValues& entries, Veil& map) {
  const ArrowValues& keys = entries.members().front();
  Veil* of_every_value = map.element().member(entries.member_names().back());
  std::vector<Veil*> veils(static_cast<std::size_t>(entries.rows()));
  for (std::size_t row = 0; row < veils.size(); ++row) {
    if (const auto slot = keys.slot(static_cast<std::int64_t>(row)))
      veils[row] = map.entry(key_of_slot(keys, *slot), of_every_value);
  }
  return veils;
}

// `veils` has one for each row.
ArrowValues veiled_map_values(const ArrowValues& values, const std::vector<Veil*>& veils) {
  CellBuilder texts({});
  for (std::int64_t row = 0; row < values.rows(); ++row) {
    const auto slot = values.slot(row);
    Veil* own = veils[row];
    if (slot && values.is_string()) {
      texts.set(row, {.text = own != nullptr ? veiled_text(values, *slot, *own)
                                             : text_of_slot(values, *slot)});
    } else if (slot && may_hide_part(values, own)) {
      fail(ErrorKind::Data,
           "a path goes by a key of a map whose values are not text, and would change only that "
           "key's value. Exclude the key, or hide every value with a path such as {}",
           shown(values.path()));
    }
  }
  return values.is_string() ? ArrowValues(texts.finish(values.rows()), values.path()) : values;
}

void hide_entries(ArrowValues& map, Veil& veil) {
  std::vector<Veil*> veils = veils_by_key(map.members().front(), veil);
  std::vector<bool> dropped(veils.size());
  for (std::size_t row = 0; row < veils.size(); ++row) {
    dropped[row] = veils[row] != nullptr && !veils[row]->admits(/*has_members=*/true);
    if (dropped[row]) veils[row] = nullptr;
  }
  map.drop_items(std::move(dropped));
  if (std::ranges::count(veils, nullptr) == std::ssize(veils)) return;
  map.change_members([&](ArrowValues entries, const std::string& /*name*/) {
    bool is_key = true;
    entries.change_members([&](const ArrowValues& member, const std::string& /*name*/) {
      return std::exchange(is_key, false) ? member : veiled_map_values(member, veils);
    });
    return entries;
  });
}

}  // namespace

ArrowValues without_hidden_parts(ArrowValues values, Veil* veil) {
  if (veil == nullptr) return values;
  if (veil->is_hashed() || values.is_string() || values.kind() == Kind::Json) {
    CellBuilder texts({});
    for (std::int64_t row = 0; row < values.rows(); ++row) {
      if (const auto slot = values.slot(row))
        texts.set(row, {.text = veiled_text(values, *slot, *veil)});
    }
    return {texts.finish(values.rows()), values.path()};
  }
  if (values.kind() != Kind::Nested) return values;
  const bool is_list = values.is_list();
  values.change_members([&](ArrowValues member,
                            const std::string& name) -> std::optional<ArrowValues> {
    Veil* own = veil_of_member(member, name, is_list, *veil);
    if (own == nullptr || own->admits(member.kind() == Kind::Nested || member.kind() == Kind::Json))
      return without_hidden_parts(std::move(member), own);
    if (!is_list) return std::nullopt;
    return ArrowValues(std::make_shared<arrow::NullArray>(member.rows()), member.path());
  });
  return values;
}

ArrowValues with_entries_hidden(ArrowValues values, Veil* veil) {
  if (veil == nullptr || values.kind() != Kind::Nested || veil->is_hashed() ||
      !veil->admits(/*has_members=*/true))
    return values;
  const bool is_list = values.is_list();
  values.change_members([&](ArrowValues member, const std::string& name) {
    Veil* own = veil_of_member(member, name, is_list, *veil);
    return with_entries_hidden(std::move(member), own);
  });
  if (values.is_map()) hide_entries(values, *veil);
  return values;
}

bool may_hold_json(const ArrowValues& strings) {
  std::string scratch;
  for (std::int64_t row = 0; row < strings.rows(); ++row) {
    const auto slot = strings.slot(row);
    if (slot && may_hold_members(strings.scalar(*slot, scratch).text)) return true;
  }
  return false;
}

}  // namespace stowline
