#include "schema/row_allowance.hpp"

#include "base/text.hpp"

namespace stowline {

std::optional<RowAllowance> RowAllowance::parse(std::string_view text) {
  const bool is_percent = text.ends_with('%');
  const std::string_view digits = trimmed(text.substr(0, text.size() - (is_percent ? 1 : 0)));
  if (digits.find_first_not_of(is_percent ? "0123456789." : "0123456789") != std::string_view::npos)
    return std::nullopt;
  const auto amount = parse_all_as<double>(digits);
  if (!amount || (is_percent && *amount > 100)) return std::nullopt;
  return RowAllowance{.amount = *amount, .is_percent = is_percent};
}

}  // namespace stowline
