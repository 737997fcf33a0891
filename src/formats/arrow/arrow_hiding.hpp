#pragma once

// What `select`, `exclude` and `hash` need of Arrow data beyond its fields' names. A null veil
// hides nothing.

#include "formats/arrow/arrow_values.hpp"
#include "normalize/veil.hpp"

namespace stowline {

/// Whether the veil may take anything out of these values, or change it.
bool has_hidden_part(const ArrowValues& values, Veil* veil);

/// A map is read as a list of `key` and `value`, but a path may name one of its keys, as if it were
/// an object. This applies such paths to each map in the array, whose type and length stay. It
/// refuses a path that would give one entry's value another type than the rest.
std::shared_ptr<arrow::Array> with_entries_hidden(const std::shared_ptr<arrow::Array>& array,
                                                  Veil* veil);

}  // namespace stowline
