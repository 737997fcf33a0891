#pragma once

// Finds the partition of a value, and keeps sets of partitions, such as those that a load replaces.

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "schema/convert.hpp"

namespace stowline {

/// Whether a column of this type can be partitioned by this rule.
bool can_partition(const DataType& type, const PartitionHint& rule);

/// Values from `from` up to but not including `to`. A missing end is beyond the type's range.
struct ValueRange {
  std::optional<Literal> from;
  std::optional<Literal> to;
};

/// Some partitions of one column. An integer rule has two more than it lists: all that is below
/// its start, and all from its end on.
class PartitionSet {
 public:
  PartitionSet(Partitioning partitioning, DataType type);

  /// Adds the partition that holds `value`, which is of the column's type or NULL.
  void add(const Literal& value);
  /// The same for a cell, where none is NULL. Returns whether the partition is new.
  bool add(const std::optional<Cell>& value);
  void add_all(const PartitionSet& other);
  [[nodiscard]] PartitionSet without(const PartitionSet& other) const;
  [[nodiscard]] PartitionSet without_null() const;
  /// The partitions that lie outside an integer rule's range.
  [[nodiscard]] PartitionSet out_of_range() const;

  /// A number that is the same for all the values of one partition, and for no others.
  [[nodiscard]] std::int64_t key_of(const Cell& value) const;

  [[nodiscard]] const Partitioning& partitioning() const { return partitioning_; }
  [[nodiscard]] bool empty() const { return starts_.empty() && !has_null_; }
  [[nodiscard]] std::size_t size() const { return starts_.size() + (has_null_ ? 1 : 0); }
  [[nodiscard]] bool has_null() const { return has_null_; }
  /// Whether each partition is one value: the days of a date column.
  [[nodiscard]] bool is_single_days() const;
  /// The first value of each partition, in order, without the null partition.
  [[nodiscard]] std::vector<Literal> starts() const;
  /// The partitions' values, with neighbours joined.
  [[nodiscard]] std::vector<ValueRange> ranges() const;

 private:
  [[nodiscard]] std::int64_t start_of(std::int64_t value) const;
  [[nodiscard]] std::optional<std::int64_t> end_of(std::int64_t start) const;
  [[nodiscard]] Literal literal(std::int64_t value) const;

  Partitioning partitioning_;
  DataType type_;
  /// Integers, or microseconds for dates and timestamps alike.
  std::set<std::int64_t> starts_;
  bool has_null_ = false;
};

}  // namespace stowline
