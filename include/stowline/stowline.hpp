#pragma once

// The whole library, but for dlt's steps, which are in dlt.hpp. Start with pipeline.hpp.

#include <string_view>

#include "stowline/error.hpp"
#include "stowline/options.hpp"
#include "stowline/pipeline.hpp"
#include "stowline/query.hpp"
#include "stowline/recovery.hpp"
#include "stowline/report.hpp"
#include "stowline/schema.hpp"
#include "stowline/spread.hpp"
#include "stowline/upkeep.hpp"
#include "stowline/warehouses.hpp"

namespace stowline {

/// The library's version, such as `0.1.0`.
[[nodiscard]] std::string_view version();

}  // namespace stowline
