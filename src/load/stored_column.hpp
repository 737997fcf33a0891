#pragma once

// Finds the column of a stored table that an option or a command names.

#include "schema/names.hpp"
#include "schema/stored_names.hpp"

namespace stowline {

struct NamedColumn {
  /// The logical name, whether or not the table has it.
  std::string name;
  /// It points into the table, or is null.
  const Column* column = nullptr;
};

/// `spelling` is the source's or the column's own.
inline NamedColumn find_stored_column(const Table& table, const std::string& spelling,
                                      const TableOptions& options, NameLimit limit) {
  const std::string name = NameResolver(options).resolve(
      spelling, {},
      [&](const std::string& reading) { return table.columns.has(limit.stored(reading)); });
  return {.name = name, .column = table.columns.find(limit.stored(name))};
}

}  // namespace stowline
