#pragma once

// DuckLake forgets a column's least and greatest value when the table's first file has only nulls
// in it. The next write then takes its own bounds for the whole table's, and filters miss every row
// outside them, those of a DELETE too. So the bounds are made again from the files' own.

#include <optional>
#include <string>

#include "engine/engine.hpp"

namespace stowline {

/// The statement that restores the bounds, if a dataset that Stowline loads has lost any.
/// `metadata` is the database that holds the lake's catalog.
std::optional<std::string> restoring_lost_bounds(Engine& engine, const std::string& metadata);

}  // namespace stowline
