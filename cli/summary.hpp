#pragma once

#include <string>
#include <vector>

#include "stowline/stowline.hpp"

namespace stowline::cli {

/// What a load did, or what a dry run would do, for a person to read.
std::string summary(const Report& report);

/// A dry run's statements, with how each finds its rows.
std::string plan_sql(const Report& report);

std::string pending_summary(const std::vector<PendingPackage>& pending);
std::string past_loads_summary(const std::vector<PastLoad>& loads);

}  // namespace stowline::cli
