#pragma once

// The driver for DuckDB files, for the drivers that share its rules on names and types.

#include "destination/driver.hpp"

namespace stowline {

const Driver& duckdb_driver();

}  // namespace stowline
