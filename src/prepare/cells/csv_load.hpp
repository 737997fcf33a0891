#pragma once

// A load with CSV files in it, while prepare decides what their cells mean. A package keeps each
// cell as its own file reads it; this copy of the load can be looked through and changed, which
// writes new root parts among prepare's scratch files. The context must outlive it.

#include <functional>
#include <optional>
#include <set>

#include "prepare/shape/context.hpp"
#include "prepare/shape/segment_reader.hpp"

namespace stowline {

struct RootCell {
  const std::string& column;
  Value value;
  /// Its file's place in `csv_forms`. None for a value that is not from CSV.
  std::optional<std::size_t> form;
};

class CsvLoad {
 public:
  /// Gives a CSV cell's new value, which may point into the string, or nothing for NULL. Several
  /// threads call it at once.
  using Change = std::function<std::optional<Value>(const RootCell&, std::string& scratch)>;
  using LaneFilter = std::function<bool(const LaneInfo&)>;

  explicit CsvLoad(const PrepareContext& context);

  [[nodiscard]] const PrepareContext& context() const { return *context_; }
  [[nodiscard]] const PackedLoad& packed() const { return load_; }
  [[nodiscard]] PackedLoad release() && { return std::move(load_); }

  /// The root's column as it is stored and will stay, or null.
  [[nodiscard]] const Column* stored_column(const std::string& name) const;
  [[nodiscard]] const ColumnHint& hint(const std::string& column) const;
  /// The type that a hint declares, or else the stored one.
  [[nodiscard]] std::optional<DataType> fixed_type(const std::string& column) const;
  /// The columns of the primary key and the merge key.
  [[nodiscard]] const std::set<std::string>& keys() const { return keys_; }
  /// The lanes of all root parts that have values, by column.
  [[nodiscard]] std::map<std::string, std::vector<LaneInfo>> lanes() const;

  /// The place of the first cell in the chosen lanes for which `matches` holds.
  std::optional<Location> find(const LaneFilter& chosen,
                               const std::function<bool(const RootCell&)>& matches) const;
  /// Changes the CSV cells in the chosen lanes.
  void change(const LaneFilter& chosen, const Change& change);

 private:
  [[nodiscard]] std::optional<std::size_t> form_of(const Segment& segment,
                                                   const arrow::Array& sources,
                                                   std::int64_t row) const;
  void change_segment(std::size_t index, const LaneFilter& chosen, const Change& change);

  const PrepareContext* context_;
  PackedLoad load_;
  std::optional<Table> stored_;
  std::map<std::string, ColumnHint> hints_;
  std::set<std::string> keys_;
  /// For each of the load's sources.
  std::vector<std::optional<std::size_t>> forms_;
  int changes_ = 0;
};

}  // namespace stowline
