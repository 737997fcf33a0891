#pragma once

#include <string>
#include <vector>

#include "pipeline/work_folder.hpp"
#include "prepare/prepare.hpp"
#include "stowline/report.hpp"

namespace stowline {

/// What reading alone can say about a root table's records.
RootReport reading_report(const PackedLoad& load, const std::string& dataset, Outcome outcome);

/// Gathers the report of one attempt at a commit.
class ReportBuilder {
 public:
  ReportBuilder(const std::string& load_id, const Intent& intent, bool dry_run);

  void add_skipped(const PackedLoad& load);
  void add_prepared(const PackedLoad& load, const Preparation& prepared);
  void add_script(const std::vector<Destination::Statement>& script);
  void add_counts(const Steps& steps, const std::vector<std::int64_t>& changed);

  Report finish() &&;
  /// For a commit that a receipt proves, but whose answer was lost.
  Report landed_without_counts() &&;

 private:
  Report report_;
  std::string dataset_;
  Outcome outcome_;
  /// Root tables whose staged rows may leave the table as it is, and whether deletes are theirs.
  Named<bool> selective_roots_;
};

}  // namespace stowline
