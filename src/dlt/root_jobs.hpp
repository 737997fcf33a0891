#pragma once

// dlt's normalize step for one root table: from its jobs, the files that dlt extracted, to Parquet
// files (parts) with dlt's column types. Whatever only dlt can do is refused as a data error.

#include "dlt/job_files.hpp"
#include "dlt/job_schema.hpp"
#include "formats/normalizer.hpp"

namespace stowline {

/// What the tables of one package share.
struct JobRun {
  JobSchema& schema;
  FileSystem& files;
  NormalizeSettings settings;
  std::string load_id;
  std::int64_t created_at = 0;
  bool add_dlt_id = false;
};

class RootJobs {
 public:
  /// Refuses what shows in the schema and the kinds of jobs, before any row is read. `run` must
  /// outlive it.
  RootJobs(const JobRun& run, const std::string& table, std::vector<InputFile> jobs);

  /// Writes parts whose names start with `stem`, and adds the family's entries to `tables`, as the
  /// command prints them. There is no load if dlt would write no job.
  std::optional<PackedLoad> normalize(const Path& stem, JobHints& tables);

 private:
  [[nodiscard]] PackedLoad pack(const Path& stem) const;
  [[nodiscard]] bool discards_rows() const;
  void open_tables(const PackedLoad& load);
  void make_table_for_empty_job();
  void check_columns(const PackedLoad& load, const JobTable& table) const;
  [[nodiscard]] std::set<std::string> null_columns(const PackedLoad& load,
                                                   const JobTable& table) const;
  /// Leaves the load with the schema's columns and no others, so that the commit infers nothing.
  void declare_all(PackedLoad& load) const;
  [[nodiscard]] std::string suffix_of(const JobTable& table) const;

  const JobRun& run_;
  std::vector<InputFile> jobs_;
  JobSurvey survey_;
  JobTable& root_;
  TableOptions options_;
  /// By table: the columns that have a value in some record, be it discarded.
  std::set<std::pair<std::string, std::string>> valued_;
};

}  // namespace stowline
