#pragma once

// Makes the public `Report` from what reading, preparing and committing have found.

#include <string>
#include <vector>

#include "prepare/prepare.hpp"
#include "stowline/report.hpp"

namespace stowline {

/// What reading alone can say about a root table's records.
RootReport reading_report(const PackedLoad& load, const std::string& dataset, Outcome outcome);

/// The report of `pack`.
Report packing_report(const Manifest& manifest, const Path& folder);

/// Puts the names that the warehouse stores in place of the logical ones.
void name_as_stored(Report& report, NameLimit limit);

/// Gathers the report of one attempt at a commit.
class ReportBuilder {
 public:
  /// `heading` has the ids and the destination.
  ReportBuilder(Report heading, bool dry_run);

  [[nodiscard]] const Report& report() const { return report_; }

  void add_skipped(const TableRef& root, const PackedLoad& load);
  void add_prepared(const TableRef& root_table, const PackedLoad& load,
                    const Preparation& prepared);
  void add_changes(const std::vector<SchemaChange>& changes);
  void add_activity(const Activity& activity);
  void add_counts(const Steps& steps, const std::vector<std::int64_t>& changed);

  Report finish() &&;
  /// For a commit that a receipt proves, but whose answer was lost.
  Report landed_without_counts() &&;

 private:
  Report report_;
  Outcome outcome_;
  /// Where each table stands in the report.
  std::map<TableRef, std::size_t> positions_;
  /// A root table whose staged rows may leave it as it is.
  struct SelectiveRoot {
    TableRef table;
    std::size_t position = 0;
    bool updates_by_key = false;
  };
  std::vector<SelectiveRoot> selective_roots_;
};

}  // namespace stowline
