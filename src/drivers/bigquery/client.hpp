#pragma once

// The datasets, tables and jobs of BigQuery's REST API. It knows nothing of loads or plans.

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/parallel.hpp"
#include "destination/destination.hpp"
#include "drivers/bigquery/google/upload.hpp"
#include "drivers/bigquery/job_advice.hpp"
#include "drivers/bigquery/table_keys.hpp"

namespace stowline {

/// A job that has ended.
struct EndedJob {
  JsonValue resource;
  /// An earlier try of it has failed.
  bool is_retry = false;

  [[nodiscard]] std::string id() const { return text_at(resource, "/jobReference/jobId"); }
  [[nodiscard]] std::string reason() const {
    return text_at(resource, "/status/errorResult/reason");
  }
  [[nodiscard]] std::string message() const {
    return with_advice(text_at(resource, "/status/errorResult/message"));
  }
  [[nodiscard]] bool failed() const {
    return resource.contains(JsonValue::json_pointer("/status/errorResult"));
  }
  [[nodiscard]] std::int64_t bytes_billed() const {
    return number_at(resource, "/statistics/query/totalBytesBilled");
  }
  /// Throws a destination error if the job failed.
  const EndedJob& require_success(std::string_view doing) const;
};

JsonValue query_configuration(const std::string& sql);

/// BigQuery's REST calls. Every one is repeated while its failure is transient. Threads may share
/// the client once the location is known.
class BigQueryClient {
 public:
  using RowSink = std::function<void(const JsonValue& fields, const Row& row)>;
  /// Told of a failed try, and may change the configuration for the next, or throw.
  using RetryHook = std::function<void(const EndedJob& failed, JsonValue& configuration)>;

  /// `project` runs the jobs and pays for them.
  BigQueryClient(std::string project, const BigQuerySettings& settings, std::stop_token stop);

  [[nodiscard]] GoogleApi& api() { return api_; }
  /// Calls and jobs wait on the network, so more run at once than there are cores. A job may hold a
  /// chunk of an upload in memory, so fewer of those do.
  [[nodiscard]] Workers call_workers() const { return {48, api_.stop()}; }
  [[nodiscard]] Workers job_workers() const { return {8, api_.stop()}; }
  /// The keys of the tables that the client has read or made.
  [[nodiscard]] TableKeys& keys() { return keys_; }
  /// Whether an expiry could not be lifted, for lack of a billing account.
  [[nodiscard]] bool has_met_sandbox() const { return has_met_sandbox_; }

  /// Whether it exists. Jobs then run where it is.
  bool find_dataset(const DatasetRef& dataset);
  void ensure_dataset(const DatasetRef& dataset);
  /// Where the jobs run. One that exists is no error.
  void create_dataset(const DatasetRef& dataset);
  /// What `find_dataset` has found, with no call. Null for a dataset that it has not found.
  [[nodiscard]] const JsonValue* dataset_resource(const DatasetRef& dataset) const;

  /// Hidden ones too, but not those that BigQuery makes for itself.
  std::vector<std::string> dataset_names(const std::string& project);

  std::optional<JsonValue> get_table(const TableRef& table);
  std::vector<std::string> table_names(const DatasetRef& dataset);
  /// Nothing if a table of that name exists.
  std::optional<JsonValue> insert_table(const JsonValue& resource);
  Reply try_insert_table(const JsonValue& resource);
  /// With an etag, nothing if the table has changed since.
  std::optional<JsonValue> patch_table(const TableRef& table, const JsonValue& changes,
                                       const std::string& etag = {});
  /// The name may end in a partition's decorator. A missing table is no error.
  void delete_table(const TableRef& table);
  /// Deletes tables that would expire anyway, with one try each, even after a request to stop.
  void tidy_tables(const std::vector<TableRef>& tables) noexcept;
  [[nodiscard]] std::string table_url(const TableRef& table) const;
  /// Reads rows without a query, which is not billed, and gives each page's as JSON text. Nothing
  /// if the table, or the partition that its name ends in, cannot be found.
  std::optional<std::vector<std::string>> list_rows(const TableRef& table);

  /// Runs a job at most once to success, whoever asks and however often: ids are `<id>_0`, `_1`
  /// and so on, an id that exists is read rather than run, and the next is tried only when the
  /// last is known to have failed. Returns a job that has failed for good, too. A query that has
  /// succeeded may lack its statistics, which `get_job` then gives.
  EndedJob run_job(const std::string& id, JsonValue configuration, const Media* media = nullptr,
                   const RetryHook& before_retry = {});
  /// By the id of one try.
  JsonValue get_job(const std::string& id);
  /// Whether `run_job` was ever given this id in this project.
  bool has_job(const std::string& id);
  /// Writes a few rows, given as JSON objects, by a load job.
  void load_rows(const std::string& job_id, const TableRef& table, const JsonValue& rows,
                 const std::string& disposition = "WRITE_APPEND");
  void copy_table(const std::string& job_id, const TableRef& from, const TableRef& to,
                  const std::string& disposition);
  /// BigQuery's own estimate and verdict, or its refusal.
  Reply dry_run(JsonValue configuration);
  /// Returns the result's fields.
  JsonValue read_results(const EndedJob& job, const RowSink& sink);
  /// The jobs of a script's statements, first to last.
  std::vector<EndedJob> child_jobs(const EndedJob& script);

 private:
  [[nodiscard]] std::string project_url(const std::string& project) const;
  [[nodiscard]] std::string dataset_url(const DatasetRef& dataset) const;
  [[nodiscard]] std::string job_url(std::string_view collection, const std::string& id,
                                    std::string_view action = {}) const;
  [[nodiscard]] JsonValue job_resource(const std::string& id, const JsonValue& configuration);
  EndedJob wait_for(const std::string& id, JsonValue resource);
  bool query_succeeds(const std::string& id);
  void for_each_page(const std::string& url, std::string_view doing,
                     const std::function<void(const JsonValue&)>& on_page,
                     std::optional<Reply> first = {});

  std::string project_;
  GoogleApi api_;
  TableKeys keys_;
  std::atomic<bool> has_met_sandbox_ = false;
  std::string location_;
  mutable std::mutex datasets_mutex_;
  std::map<DatasetRef, JsonValue> datasets_;
};

}  // namespace stowline
