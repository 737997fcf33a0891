#include "drivers/bigquery/client.hpp"

#include <atomic>
#include <utility>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "drivers/bigquery/resources.hpp"
#include "drivers/bigquery/sandbox.hpp"

namespace stowline {
namespace {

std::optional<JsonValue> unless_status(const Reply& reply, int status, std::string_view doing) {
  if (reply.status() == status) return std::nullopt;
  return std::optional<JsonValue>(std::in_place, reply.value(doing));
}

// BigQuery keeps the results of queries and scripts in hidden datasets that only one user may read.
// Their names are not documented, so one that is missed here is only looked into in vain.
bool is_made_by_bigquery(std::string_view dataset) {
  constexpr std::size_t shortest_key = 32;
  const std::string_view prefix = dataset.starts_with("_script") ? "_script" : "_";
  return dataset.starts_with(prefix) && dataset.size() >= prefix.size() + shortest_key &&
         dataset.find_first_not_of("0123456789abcdef_", prefix.size()) == std::string_view::npos;
}

}  // namespace

BigQueryClient::BigQueryClient(std::string project, const BigQuerySettings& settings,
                               std::stop_token stop)
    : project_(std::move(project)), api_(settings, std::move(stop)), location_(settings.location) {}

std::string BigQueryClient::project_url(const std::string& project) const {
  return api_.settings().endpoint + "/bigquery/v2/projects/" + url_encoded(project);
}

std::string BigQueryClient::dataset_url(const DatasetRef& dataset) const {
  return project_url(dataset.project) + "/datasets/" + url_encoded(dataset.name);
}

std::string BigQueryClient::table_url(const TableRef& table) const {
  return dataset_url(table.dataset) + "/tables/" + url_encoded(table.name);
}

bool BigQueryClient::find_dataset(const DatasetRef& dataset) {
  if (dataset_resource(dataset) != nullptr) return true;
  const auto found = unless_status(api_.call({"GET", dataset_url(dataset)}), 404,
                                   "read the dataset " + dataset.name);
  if (!found) return false;
  const std::string location = text_at(*found, "/location");
  if (!location.empty() && !location_.empty() && !equals_ignoring_case(location, location_)) {
    fail(ErrorKind::Usage,
         "the dataset {} is in {}, but this load runs in {}. One load has one location; change "
         "--location or the dataset",
         dataset.name, location, location_);
  }
  const std::scoped_lock lock(datasets_mutex_);
  if (!location.empty() && location != location_) location_ = location;
  datasets_.emplace(dataset, *found);
  return true;
}

const JsonValue* BigQueryClient::dataset_resource(const DatasetRef& dataset) const {
  const std::scoped_lock lock(datasets_mutex_);
  const auto found = datasets_.find(dataset);
  return found == datasets_.end() ? nullptr : &found->second;
}

void BigQueryClient::create_dataset(const DatasetRef& dataset) {
  JsonValue resource = {
      {"datasetReference", {{"projectId", dataset.project}, {"datasetId", dataset.name}}}};
  if (!location_.empty()) resource["location"] = location_;
  unless_status(
      api_.call(json_request("POST", project_url(dataset.project) + "/datasets", resource)), 409,
      "create the dataset " + dataset.name);
}

void BigQueryClient::ensure_dataset(const DatasetRef& dataset) {
  if (find_dataset(dataset)) return;
  create_dataset(dataset);
  if (!find_dataset(dataset))
    fail(ErrorKind::Destination, "the dataset {} was created, but cannot be found", dataset.name);
}

std::optional<JsonValue> BigQueryClient::get_table(const TableRef& table) {
  auto found =
      unless_status(api_.call({"GET", table_url(table)}), 404, "read the table " + table.name);
  if (found) keys_.note(table, *found);
  return found;
}

std::vector<std::string> BigQueryClient::table_names(const DatasetRef& dataset) {
  std::vector<std::string> names;
  for_each_page(dataset_url(dataset) + "/tables?maxResults=1000",
                "list the tables of " + dataset.name, [&](const JsonValue& page) {
                  for (const JsonValue& table : page.value("tables", JsonValue::array()))
                    names.push_back(text_at(table, "/tableReference/tableId"));
                });
  return names;
}

std::vector<std::string> BigQueryClient::dataset_names(const std::string& project) {
  std::vector<std::string> names;
  // Without `all`, a dataset whose name starts with an underscore is left out.
  for_each_page(project_url(project) + "/datasets?all=true&maxResults=1000",
                "list the datasets of " + project, [&](const JsonValue& page) {
                  for (const JsonValue& dataset : page.value("datasets", JsonValue::array()))
                    names.push_back(text_at(dataset, "/datasetReference/datasetId"));
                });
  std::erase_if(names, is_made_by_bigquery);
  return names;
}

Reply BigQueryClient::try_insert_table(const JsonValue& resource) {
  const TableRef table = referenced_table(resource.at("tableReference"));
  const std::string url = dataset_url(table.dataset) + "/tables";
  Reply reply =
      api_.call(json_request("POST", url, keys_.with_key(resource, api_.settings().kms_key)));
  if (reply.ok()) keys_.note(table, reply.body);
  return reply;
}

std::optional<JsonValue> BigQueryClient::insert_table(const JsonValue& resource) {
  return unless_status(try_insert_table(resource), 409,
                       "create the table " + text_at(resource, "/tableReference/tableId"));
}

std::optional<JsonValue> BigQueryClient::patch_table(const TableRef& table,
                                                     const JsonValue& changes,
                                                     const std::string& etag) {
  HttpRequest request = json_request("PATCH", table_url(table), changes);
  if (!etag.empty()) request.headers.push_back("If-Match: " + etag);
  const Reply reply = api_.call(request);
  if (const auto rest = patch_for_sandbox(reply, changes)) {
    has_met_sandbox_ = true;
    return rest->empty() ? rest : patch_table(table, *rest, etag);
  }
  return unless_status(reply, 412, "alter the table " + table.name);
}

void BigQueryClient::delete_table(const TableRef& table) {
  unless_status(api_.call({"DELETE", table_url(table)}), 404, "delete " + table.name);
}

void BigQueryClient::tidy_tables(const std::vector<TableRef>& tables) noexcept {
  std::atomic<bool> is_reachable = true;
  for_each_index({call_workers().threads, {}}, tables.size(), [&](std::size_t i) {
    if (is_reachable && !api_.tidy({"DELETE", table_url(tables[i])})) is_reachable = false;
  });
}

void BigQueryClient::for_each_page(const std::string& url, std::string_view doing,
                                   const std::function<void(const JsonValue&)>& on_page,
                                   std::optional<Reply> first) {
  for (Reply reply = first ? std::move(*first) : api_.call({"GET", url});;) {
    const JsonValue& page = reply.value(doing);
    on_page(page);
    const std::string token =
        text_at(page, page.contains("nextPageToken") ? "/nextPageToken" : "/pageToken");
    if (token.empty()) return;
    reply = api_.call({"GET", url + "&pageToken=" + url_encoded(token)});
  }
}

std::optional<std::vector<std::string>> BigQueryClient::list_rows(const TableRef& table) {
  const std::string url = table_url(table) + "/data?formatOptions.useInt64Timestamp=true";
  Reply first = api_.call({"GET", url});
  const bool is_partition = table.name.find('$') != std::string::npos;
  if (first.status() == 404 || (is_partition && first.status() == 400)) return std::nullopt;
  std::vector<std::string> pages;
  for_each_page(
      url, "read the rows of " + table.name,
      [&](const JsonValue& page) {
        pages.push_back(page.value("rows", JsonValue::array()).dump());
      },
      std::move(first));
  return pages;
}

}  // namespace stowline
