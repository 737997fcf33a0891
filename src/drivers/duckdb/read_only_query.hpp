#pragma once

// Runs SQL that a user wrote, so that it can change no setting and write no file.
//
// Attaching a database for reading protects only that database. So DuckDB's parser must also find
// the SQL to be one SELECT, and the plan that DuckDB makes of it must call none of the few table
// functions that act on the engine instead of giving rows.

#include <string>
#include <string_view>

#include "engine/engine.hpp"

namespace stowline {

/// Leaves the rows of `sql` in the temporary table `table`, and the engine's settings locked.
/// Throws `ErrorKind::Usage` for SQL that does more than read.
void select_into(Engine& engine, std::string_view table, const std::string& sql);

}  // namespace stowline
