#pragma once

// The errors for input that needs more columns or tables than base/limits.hpp allows.

#include <string_view>

#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace stowline {

inline Error too_many_columns(std::string_view table, std::string_view column) {
  return {ErrorKind::Data, fmt::format("table {} passes the limit of 10,000 columns at {}. If an "
                                       "object's keys are data, keep it "
                                       "whole with a json column or max_table_nesting",
                                       shown(table), shown(column))};
}

inline Error too_many_tables(std::string_view table) {
  return {
      ErrorKind::Data,
      fmt::format(
          "the load passes the limit of 1,000 tables at {}. If an object's keys are data, keep it "
          "whole with a json column or max_table_nesting",
          shown(table))};
}

static_assert(limits::columns == 10'000 && limits::tables == 1'000, "the messages spell these out");

}  // namespace stowline
