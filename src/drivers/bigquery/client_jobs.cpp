// The client's calls that concern jobs.

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "drivers/bigquery/client.hpp"
#include "drivers/bigquery/job_settings.hpp"
#include "drivers/bigquery/resources.hpp"

namespace stowline {
namespace {

bool may_succeed_next_time(const EndedJob& job) {
  const std::string reason = job.reason();
  const std::string message = job.message();
  // A lost race between transactions has no reason code of its own.
  return reason == "backendError" || reason == "internalError" || reason == "rateLimitExceeded" ||
         reason == "jobBackendError" || reason == "jobInternalError" ||
         reason == "jobRateLimitExceeded" ||
         message.find("due to concurrent update") != std::string::npos ||
         message.find("Could not serialize access") != std::string::npos;
}

}  // namespace

const EndedJob& EndedJob::require_success(std::string_view doing) const {
  if (failed()) fail(ErrorKind::Destination, "could not {}: {} (job {})", doing, message(), id());
  return *this;
}

JsonValue query_configuration(const std::string& sql) {
  return {{"query", {{"query", sql}, {"useLegacySql", false}}}};
}

std::string BigQueryClient::job_url(std::string_view collection, const std::string& id,
                                    std::string_view action) const {
  return fmt::format("{}/{}/{}{}?{}", project_url(project_), collection, url_encoded(id), action,
                     location_.empty() ? "" : "location=" + url_encoded(location_));
}

JsonValue BigQueryClient::job_resource(const std::string& id, const JsonValue& configuration) {
  JsonValue resource = {{"jobReference", {{"projectId", project_}}},
                        {"configuration", with_job_settings(*this, configuration)}};
  if (!id.empty()) resource["jobReference"]["jobId"] = id;
  if (!location_.empty()) resource["jobReference"]["location"] = location_;
  return resource;
}

// This call answers as soon as the query ends. Its errors may be the job's or the call's, so only
// a success is believed.
bool BigQueryClient::query_succeeds(const std::string& id) {
  const Reply reply = api_.send({"GET", job_url("queries", id) + "&maxResults=0&timeoutMs=60000"});
  return reply.ok() && text_at(reply.body, "/jobComplete") == "true";
}

JsonValue BigQueryClient::get_job(const std::string& id) {
  return api_.call({"GET", job_url("jobs", id)}).value("read the job " + id);
}

bool BigQueryClient::has_job(const std::string& id) {
  const Reply reply = api_.call({"GET", job_url("jobs", id + "_0")});
  return reply.status() != 404 && !reply.value("read the job " + id).empty();
}

EndedJob BigQueryClient::wait_for(const std::string& id, JsonValue resource) {
  Backoff polling = api_.polling();
  Backoff not_found = api_.backoff();
  try {
    while (text_at(resource, "/status/state") != "DONE") {
      const bool is_query = resource.contains(JsonValue::json_pointer("/configuration/query"));
      if (is_query && query_succeeds(id)) break;
      if (!resource.is_null() && !polling.wait())
        fail(ErrorKind::Destination, "the job {} does not end", id);
      const Reply reply = api_.call({"GET", job_url("jobs", id)});
      // A job whose id was just refused as taken may not be readable yet.
      if (reply.status() == 404 && not_found.wait()) continue;
      resource = reply.value("read the job " + id);
    }
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Interrupted) api_.tidy({"POST", job_url("jobs", id, "/cancel")});
    throw;
  }
  return {std::move(resource)};
}

EndedJob BigQueryClient::run_job(const std::string& id, JsonValue configuration, const Media* media,
                                 const RetryHook& before_retry) {
  Backoff waits = api_.backoff();
  for (int number = 0;; ++number) {
    const std::string job_id = fmt::format("{}_{}", id, number);
    const JsonValue resource = job_resource(job_id, configuration);
    const Reply reply =
        media != nullptr
            ? upload(api_,
                     fmt::format("{}/upload/bigquery/v2/projects/{}/jobs", api_.settings().endpoint,
                                 url_encoded(project_)),
                     resource, *media)
            : api_.call(json_request("POST", project_url(project_) + "/jobs", resource));
    const bool existed = reply.status() == 409;
    EndedJob job;
    if (reply.status() == 400 || reply.reason() == "billingNotEnabled") {
      // The request was refused, or the job failed before the answer was sent.
      job.resource = resource;
      job.resource["status"]["errorResult"] = {{"reason", reply.reason()},
                                               {"message", reply.message()}};
    } else {
      job = wait_for(job_id, existed ? JsonValue() : reply.value("start the job " + job_id));
    }
    job.is_retry = number > 0;
    // Another run's failure may have been mended since. Within a run an id is met again only after
    // a lost answer, and then the next try fails the same way.
    const bool goes_on = job.failed() && (existed || (may_succeed_next_time(job) && waits.wait()));
    if (!goes_on) return job;
    if (before_retry) before_retry(job, configuration);
  }
}

void BigQueryClient::load_rows(const std::string& job_id, const TableRef& table,
                               const JsonValue& rows, const std::string& disposition) {
  std::string lines;
  for (const JsonValue& row : rows) lines += row.dump() + '\n';
  const Media media(std::in_place_type<std::string>, std::move(lines));
  const JsonValue load = {{"destinationTable", table_reference(table)},
                          {"sourceFormat", "NEWLINE_DELIMITED_JSON"},
                          {"writeDisposition", disposition},
                          {"createDisposition", "CREATE_NEVER"}};
  run_job(job_id, {{"load", load}}, &media).require_success("write to " + table.name);
}

void BigQueryClient::copy_table(const std::string& job_id, const TableRef& from, const TableRef& to,
                                const std::string& disposition) {
  const JsonValue copy = {{"sourceTables", JsonValue::array({table_reference(from)})},
                          {"destinationTable", table_reference(to)},
                          {"writeDisposition", disposition},
                          {"createDisposition", "CREATE_NEVER"}};
  run_job(job_id, {{"copy", copy}}).require_success("copy rows into " + to.name);
}

Reply BigQueryClient::dry_run(JsonValue configuration) {
  configuration["dryRun"] = true;
  Reply reply = api_.call(
      json_request("POST", project_url(project_) + "/jobs", job_resource("", configuration)));
  // A user's query may read only datasets that the client has never seen.
  if (location_.empty()) location_ = text_at(reply.body, "/jobReference/location");
  return reply;
}

JsonValue BigQueryClient::read_results(const EndedJob& job, const RowSink& sink) {
  JsonValue fields = JsonValue::array();
  for_each_page(job_url("queries", job.id()) + "&formatOptions.useInt64Timestamp=true",
                "read the result of " + job.id(), [&](const JsonValue& page) {
                  // A result that is cut short would pass for a whole one.
                  if (text_at(page, "/jobComplete") == "false")
                    fail(ErrorKind::Destination,
                         "the job {} has ended, but its result is not ready", job.id());
                  if (fields.empty()) fields = fields_of(page);
                  for (const JsonValue& row : page.value("rows", JsonValue::array()))
                    sink(fields, row_from_resource(fields, row));
                });
  return fields;
}

std::vector<EndedJob> BigQueryClient::child_jobs(const EndedJob& script) {
  std::vector<EndedJob> children;
  for_each_page(project_url(project_) + "/jobs?parentJobId=" + url_encoded(script.id()),
                "list the statements of " + script.id(), [&](const JsonValue& page) {
                  for (const JsonValue& child : page.value("jobs", JsonValue::array()))
                    children.push_back({child});
                });
  std::ranges::reverse(children);
  std::ranges::stable_sort(children, {}, [](const EndedJob& child) {
    return number_at(child.resource, "/statistics/scriptStatistics/stackFrames/0/startLine");
  });
  return children;
}

}  // namespace stowline
