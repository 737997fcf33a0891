#pragma once

#include <string>

#include "stowline/report.hpp"
#include "terminal.hpp"

namespace stowline::cli {

/// A dry run for a colleague to review: what happens to each table, the SQL, and the cost.
std::string plan_review(const Report& report, bool is_offline, const Palette& palette);

}  // namespace stowline::cli
