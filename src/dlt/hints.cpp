#include "dlt/hints.hpp"

namespace stowline {

DataType hinted_type(PyType type, const JobHints& column) {
  const auto precision = hint_as<int>(column, "precision");
  if (type == PyType::Decimal || type == PyType::Wei) {
    return DataType::decimal(precision.value_or(max_decimal_digits),
                             hint_as<int>(column, "scale").value_or(type == PyType::Wei ? 0 : 9));
  }
  if (type == PyType::Timestamp && hint_as<bool>(column, "timezone") == false)
    return DataType::zoneless_timestamp();
  for (const int bits : {8, 16, 32}) {
    if (type == PyType::Bigint && precision.value_or(64) <= bits)
      return {.name = TypeName::Bigint, .precision = bits};
  }
  return DataType::of(static_cast<TypeName>(type));
}

}  // namespace stowline
