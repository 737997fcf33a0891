#pragma once

// What `select`, `exclude` and `hash` need of Arrow data beyond its fields' names. A null veil
// hides nothing.

#include "formats/arrow/arrow_values.hpp"
#include "normalize/veil.hpp"

namespace stowline {

/// For a list or a struct that is stored as such: the values without the members that are left
/// out, and with text in place of those that are hashed.
ArrowValues without_hidden_parts(ArrowValues values, Veil* veil);

/// A map is read as a list of `key` and `value`, but a path may name one of its keys, as if it were
/// an object. This applies such paths to each map among the values. It refuses a path that would
/// give one entry's value another type than the rest.
ArrowValues with_entries_hidden(ArrowValues values, Veil* veil);

/// Whether any of these strings starts as a JSON object or list does.
bool may_hold_json(const ArrowValues& strings);

}  // namespace stowline
