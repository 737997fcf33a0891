#include "config/governance_options.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/letters.hpp"
#include "base/text.hpp"
#include "schema/calendar.hpp"
#include "schema/labels.hpp"

namespace stowline {
namespace {

bool is_policy_tag_name(std::string_view tag) {
  const std::vector<std::string> parts = split(tag, "/");
  const auto is_plain = [](const std::string& part) {
    return !part.empty() && std::ranges::all_of(part, [](char c) { return c > ' ' && c <= '~'; });
  };
  return parts.size() == 8 && parts[0] == "projects" && parts[2] == "locations" &&
         parts[4] == "taxonomies" && parts[6] == "policyTags" &&
         std::ranges::all_of(parts, is_plain);
}

}  // namespace

std::optional<std::int64_t> table_expiry_ms(const TableOptions& options) {
  const std::string& text = options.table_expiration_datetime;
  if (const auto day = parse_date(text)) return *day * (micros_per_day / 1000);
  if (const auto moment = parse_timestamp(text)) return moment->micros / 1000;
  return std::nullopt;
}

void validate_governance(const TableOptions& options, const OptionLocator& locate) {
  const auto require = [&](bool condition, std::string_view option, std::string_view complaint) {
    if (!condition)
      fail_at(ErrorKind::Usage, locate ? locate(option) : Location(), "{} {}", option, complaint);
  };
  require(options.table_labels.size() <= 64, "table_labels", "takes 64 labels at most");
  for (const auto& [key, value] : options.table_labels) {
    require(!key.empty() && is_label_letter(key[0]) && is_label_text(key) && is_label_text(value),
            "table_labels",
            fmt::format("has {}: {}. A key or a value has up to 63 lower-case letters, digits, _ "
                        "and -, and a key starts with a letter",
                        shown(key), shown(value)));
  }
  require(options.table_expiration_datetime.empty() || table_expiry_ms(options),
          "table_expiration_datetime",
          "takes an ISO date or timestamp, not " + shown(options.table_expiration_datetime));
  require(options.partition_expiration_days.value_or(1) > 0, "partition_expiration_days",
          "must be 1 or more");

  const auto check_tags = [&](const Named<ColumnHint>& columns) {
    for (const auto& [name, hint] : columns) {
      require(
          hint.policy_tags.size() <= 1 && std::ranges::all_of(hint.policy_tags, is_policy_tag_name),
          "policy_tags",
          fmt::format("of column {} takes one tag, by its whole name: "
                      "projects/P/locations/L/taxonomies/T/policyTags/ID",
                      shown(name)));
    }
  };
  check_tags(options.columns);
  for (const auto& [path, hints] : options.nested_hints) check_tags(hints.columns);
}

}  // namespace stowline
