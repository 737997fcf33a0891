#pragma once

// dlt's rules for one value: which type it gives a new column, and what becomes of it in a column
// of any type. They follow dlt's `type_helpers.py` and `detections.py`.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/value.hpp"

namespace stowline {

/// dlt's data types. Each is also the type of some Python values. All but `Wei` are those of
/// `TypeName`, with the same numbers.
enum class PyType : std::uint8_t {
  Text,
  Bigint,
  Double,
  Bool,
  Date,
  Time,
  Timestamp,
  Decimal,
  Binary,
  Json,
  Wei
};
static_assert(static_cast<TypeName>(PyType::Json) == TypeName::Json);

std::string_view name_of(PyType type);
std::optional<PyType> py_type_named(std::string_view name);

/// A value as dlt's normalizer sees it. It does not own its text.
struct PyValue {
  PyType type = PyType::Text;
  Value value;
  bool is_hex = false;  ///< Bytes that print as hex.
};

/// Refuses a marked string that Python may read in a way of its own. The result may point into
/// `scratch`.
PyValue python_value(const Value& packed, std::string& scratch);

/// Refuses an unknown name.
void require_known_detection(std::string_view name);
/// The type of a new column whose first value this is. Nothing if that is not known for sure.
std::optional<PyType> detected_type(const PyValue& value,
                                    const std::vector<std::string>& detections);

/// A type of dlt's, with what its hints make of it in a warehouse.
struct CoercionTarget {
  PyType type = PyType::Text;
  DataType stored;
  /// Times and timestamps must be multiples of this many microseconds.
  std::int64_t tick = 1;
};

struct Coerced {
  enum class Outcome : std::uint8_t {
    Fits,
    /// dlt refuses it, and turns to a variant column.
    Variant,
    /// dlt would alter it to fit, or it is not known what dlt would do.
    Declined
  };
  Outcome outcome = Outcome::Declined;
  /// If it fits: of the kind that the column stores as it is.
  Value value;
};

/// The result may point into `scratch` or at the value's text.
Coerced coerce(const PyValue& value, const CoercionTarget& target, std::string& scratch);

}  // namespace stowline
