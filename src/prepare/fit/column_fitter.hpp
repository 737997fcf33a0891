#pragma once

// Converts packed values to the types of the warehouse's columns, one column at a time.

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "prepare/shape/segment_reader.hpp"
#include "prepare/shape/shape.hpp"
#include "prepare/shape/verdicts.hpp"

namespace stowline {

/// Values that did not fit their column, on their way to one variant of it.
struct Overflow {
  Column column;
  std::vector<std::pair<std::int64_t, Value>> values;
  /// The first of them, for messages.
  std::string example;
};

/// As-is, bytes do not become text, nor text bytes, nor a list its JSON, unless a hint says so.
bool is_other_sort(const TableOptions& options, const Value& value, const Column& column);

/// The start of a message about a value of `lane` that does not fit its column.
std::string describe_misfit(const LaneInfo& lane, const Value& value, const TableShape& table,
                            const Column& column);

/// The best variant of `column` that holds the value: one among `columns`, or a new one.
std::optional<Column> variant_that_fits(const TableShape& table, const Columns& columns,
                                        const Column& column, const Value& value);

/// Gives the values of one part their columns' types, or refuses the first that cannot have it.
/// Rows that are dropped are not looked at.
class ColumnFitter {
 public:
  ColumnFitter(const TableOptions& options, const LoadShape& shape, SegmentReader& reader,
               const Part& part, const SegmentVerdicts& roots);

  /// What becomes of each row of the part.
  [[nodiscard]] const SegmentVerdicts& verdicts() const { return verdicts_; }

  /// The column's value in each row, or null if the part has none for it. A column must be fitted
  /// before its variants, which the order of names ensures.
  ArrayPtr fit(const std::string& name);
  /// As `fit`, but never null.
  ArrayPtr fit_or_nulls(const std::string& name);
  /// In place of `fit`, if the field of this name needs no work and no check. It reads no values,
  /// so the field can go to the new file as it is encoded.
  bool passes_untouched(const std::string& name);

  /// Refuses the first row that must have a value and has none in `values`, which may be null.
  void require_values(const std::string& name, const ArrayPtr& values);

  [[nodiscard]] const std::map<std::string, Overflow>& overflow() const { return overflow_; }
  [[nodiscard]] const Findings& findings() const { return findings_; }
  /// Copied columns in which a nested row kept its own value, as its root had none.
  [[nodiscard]] const std::vector<std::string>& kept_own_values() const { return kept_own_values_; }

 private:
  std::vector<Lane> sources(const std::string& name);
  ArrayPtr convert_all(const Column& column, const std::vector<Lane>& lanes);
  void set_aside(const Column& column, const Lane& lane, std::int64_t row);
  void check_copy(const Column& column, const std::vector<Lane>& lanes, std::int64_t row);
  [[nodiscard]] bool must_have_value(const std::string& name, Verdict verdict) const;

  const TableOptions* options_;
  const LoadShape* shape_;
  const TableShape* table_;
  SegmentReader* reader_;
  const Part* part_;
  SegmentVerdicts verdicts_;
  /// Overflowing values point into these.
  std::vector<Lane> kept_lanes_;
  std::map<std::string, Overflow> overflow_;
  std::vector<std::string> kept_own_values_;
  Findings findings_;
};

/// One column of the segment's root rows, in its type. A record that is dropped may have a null.
ArrayPtr fit_root_column(const TableOptions& options, const LoadShape& shape, SegmentReader& reader,
                         const SegmentVerdicts& verdicts, const std::string& name);

}  // namespace stowline
