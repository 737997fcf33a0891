#include "pipeline/targets.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/file_system.hpp"
#include "base/text.hpp"
#include "config/option_writer.hpp"
#include "destination/bigquery/bigquery_destination.hpp"
#include "schema/write_mode.hpp"

namespace stowline {
namespace {

constexpr std::string_view bigquery_scheme = "bigquery://";
constexpr std::string_view lower_and_digits = "abcdefghijklmnopqrstuvwxyz0123456789";

void validate_project(const std::string& project) {
  const bool is_valid =
      project.size() >= 6 && project.size() <= 30 &&
      project.find_first_not_of(std::string(lower_and_digits) + '-') == std::string::npos &&
      project.front() >= 'a' && project.back() != '-';
  if (is_valid) return;
  // What follows the scheme is not repeated if it may hold a password.
  fail(ErrorKind::Usage,
       "{} is no project id, which has 6 to 30 lower-case letters, digits and hyphens. Write "
       "bigquery://PROJECT, and give the dataset with --dataset",
       project.find_first_of("@?") == std::string::npos ? shown(project) : "that");
}

void validate_dataset(const DatasetRef& dataset) {
  const std::string name = ascii_lower(dataset.name);
  const bool is_valid =
      dataset.project.empty()
          ? printable(name) == name && name.find('.') == std::string::npos &&
                name != "information_schema" && name != "pg_catalog"
          : name.size() <= 1024 &&
                name.find_first_not_of(std::string(lower_and_digits) + '_') == std::string::npos;
  if (name.empty() || !is_valid)
    fail(ErrorKind::Usage, "{} cannot name a dataset; use letters, digits and underscores",
         shown(dataset.name));
}

void validate_file(const Target& target) {
  const std::string& destination = target.destination;
  if (destination.empty())
    fail(ErrorKind::Usage, "there is no destination; name a DuckDB file or bigquery://PROJECT");
  if (const auto scheme = destination.find("://"); scheme != std::string::npos) {
    fail(ErrorKind::Usage,
         "{}:// destinations are not supported; name a DuckDB file or bigquery://PROJECT",
         printable(destination.substr(0, scheme)));
  }
  if (Path(destination).filename() == ":memory:")
    fail(ErrorKind::Usage,
         "a database in memory would be gone when the load ends; name a DuckDB file");
  std::error_code unreadable;
  if (std::filesystem::is_directory(destination, unreadable))
    fail(ErrorKind::Usage, "{} is a folder; name a DuckDB file", shown(destination));
  if (target.commit == CommitMode::Free)
    fail(ErrorKind::Usage,
         "commit: free is for BigQuery; on DuckDB every commit is atomic and free");
  if (const std::string settings = settings_to_json(target.bigquery); settings != "{}") {
    fail(ErrorKind::Usage, "the setting {} is for BigQuery, and the destination is a DuckDB file",
         split(settings, "\"")[1]);
  }
}

}  // namespace

std::string project_of(const Target& target) {
  if (!target.destination.starts_with(bigquery_scheme)) return {};
  std::string project = target.destination.substr(bigquery_scheme.size());
  if (project.ends_with('/')) project.pop_back();
  validate_project(project);
  return project;
}

DatasetRef complete_dataset(const DatasetRef& given, const Target& target) {
  DatasetRef dataset{given.name.empty() ? target.dataset : given.name, project_of(target)};
  // A DuckDB file is one project, whatever it is called.
  if (!dataset.project.empty() && !given.project.empty()) {
    validate_project(given.project);
    dataset.project = given.project;
  }
  validate_dataset(dataset);
  return dataset;
}

void validate_target(const Target& target) {
  project_of(target).empty() ? validate_file(target) : validate_bigquery_settings(target.bigquery);
  complete_dataset({}, target);
}

void validate_commit_mode(const Target& target, const std::string& table,
                          const TableOptions& options) {
  if (target.commit != CommitMode::Free) return;
  const WriteMode mode = write_mode(options);
  const auto refuse_if = [&](bool condition, std::string_view what,
                             std::string_view other_way = {}) {
    if (condition)
      fail(ErrorKind::Usage,
           "commit: free runs no SQL, which {} needs for {}. Use commit: atomic{}", table, what,
           other_way);
  };
  refuse_if(is_merge(mode) && mode != WriteMode::ReplacePartitions,
            fmt::format("the strategy {}", name_of(mode)));
  refuse_if(options.incremental.has_value(), "its incremental cursor");
  refuse_if(!options.write_disposition.source_filter.empty(), "its source_filter");
  refuse_if(mode == WriteMode::ReplacePartitions && !options.primary_key.empty() &&
                options.write_disposition.moved_keys != MovedKeys::Keep,
            "finding moved keys", ", or moved_keys: keep");
}

Target absolute_target(Target target) {
  const auto anchor = [](std::string& path) {
    if (path.empty()) return;
    std::error_code unreadable;
    const Path absolute = std::filesystem::absolute(path);
    const Path canonical = std::filesystem::weakly_canonical(absolute, unreadable);
    path = (unreadable ? absolute : canonical).string();
  };
  if (project_of(target).empty()) anchor(target.destination);
  anchor(target.bigquery.credentials);
  anchor(target.bigquery.ca_file);
  return target;
}

}  // namespace stowline
