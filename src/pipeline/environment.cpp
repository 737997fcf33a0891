#include "pipeline/environment.hpp"

#include <unistd.h>

#include <algorithm>

#include "destination/bigquery/bigquery_destination.hpp"
#include "destination/duckdb/duckdb_destination.hpp"
#include "destination/duckdb/duckdb_query.hpp"
#include "pipeline/arrow_output.hpp"
#include "pipeline/targets.hpp"

namespace stowline {
namespace {

constexpr std::uint64_t mebibyte = 1 << 20;

std::uint64_t physical_memory() {
  return static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES)) *
         static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
}

DuckDbSettings duckdb_settings(const OpenRequest& request) {
  return {request.offline ? "" : request.target.destination, request.engine, request.read_only,
          request.lock_timeout};
}

BigQueryRequest bigquery_request(const OpenRequest& request) {
  const Target& target = request.target;
  return {project_of(target), target.bigquery, target.commit,   request.engine,
          request.read_only,  request.offline, request.spending};
}

}  // namespace

Environment real_environment() {
  return {&local_file_system(), [](const OpenRequest& request) {
            return project_of(request.target).empty() ? open_duckdb(duckdb_settings(request))
                                                      : open_bigquery(bigquery_request(request));
          }};
}

void query_target(const OpenRequest& request, const std::string& sql, ResultSink& sink) {
  if (project_of(request.target).empty())
    return query_duckdb(duckdb_settings(request), request.target.dataset, sql, sink);
  query_bigquery(bigquery_request(request), request.target.dataset, sql, sink);
}

void query_target(const OpenRequest& request, const std::string& sql, std::ostream& arrow_stream) {
  ArrowOutput output(arrow_stream);
  if (project_of(request.target).empty()) {
    query_duckdb(duckdb_settings(request), request.target.dataset, sql,
                 [&](arrow::RecordBatchReader& result) { output.write_all(result); });
  } else {
    query_target(request, sql, output);
  }
  output.finish();
}

Budget::Budget(const RunOptions& options)
    : workers_{options.threads > 0 ? options.threads : available_cores(), options.stop},
      memory_(options.memory),
      memory_is_fixed_(options.memory > 0) {
  if (!memory_is_fixed_)
    memory_ =
        std::min((256 + (128 * std::uint64_t{workers_.threads})) * mebibyte, physical_memory() / 2);
}

// A chunk's columns, ids and Parquet buffers take several times its text.
std::size_t Budget::chunk_bytes() const {
  return std::clamp<std::size_t>(memory_ / 64 / workers_.threads, 4096, 8 * mebibyte);
}

// DuckDB counts only its own blocks, so the rest of the budget is left for all else.
EngineSettings Budget::engine(const Path& spill_folder) const {
  return {workers_, std::max(memory_ / 2, 64 * mebibyte), spill_folder};
}

bool Budget::make_room() {
  if (!memory_is_fixed_ && memory_ < physical_memory()) {
    memory_ = std::min(memory_ * 4, physical_memory());
    return true;
  }
  if (workers_.threads == 1) return false;
  workers_.threads /= 2;
  return true;
}

}  // namespace stowline
