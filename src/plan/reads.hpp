#pragma once

// What a statement has to read, which is what a warehouse bills it by.

#include <set>
#include <string>
#include <vector>

#include "plan/steps.hpp"

namespace stowline {

struct Read {
  Relation relation;
  /// Empty for all of them: the rows are rewritten, or a user's SQL may read any.
  std::set<std::string> columns;
  /// The part of the condition by which partitions may be skipped.
  Predicate pruning;
};

std::vector<Read> reads_of(const Step& step);
std::vector<Read> reads_of(const Select& query);

/// The tables whose staged rows are read.
std::set<TableRef> staged_tables(const std::vector<Read>& reads);

}  // namespace stowline
