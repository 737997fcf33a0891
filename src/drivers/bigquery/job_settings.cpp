#include "drivers/bigquery/job_settings.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/letters.hpp"
#include "base/text.hpp"
#include "schema/labels.hpp"

namespace stowline {
namespace {

// Scripts and DDL are refused if they name a key; their tables have their own.
bool is_lone_select(const std::string& sql) {
  return sql.starts_with("SELECT ") && sql.find(";\n") == std::string::npos;
}

std::string key_of_destination(BigQueryClient& client, const JsonValue& load_or_copy) {
  const std::string& usual = client.api().settings().kms_key;
  const TableRef table = referenced_table(load_or_copy.at("destinationTable"));
  const bool is_copy = load_or_copy.contains("sourceTables");
  // A run that finishes another's load may copy to a table that it has not met.
  if (!client.keys().of(table) && (is_copy || !usual.empty())) client.get_table(table);
  if (const auto own = client.keys().of(table)) return *own;
  if (!is_copy) return usual;
  return client.keys().of(referenced_table(load_or_copy.at("sourceTables").at(0))).value_or(usual);
}

}  // namespace

std::map<std::string, std::string> parse_job_labels(const std::string& text) {
  std::map<std::string, std::string> labels;
  if (text.empty()) return labels;
  for (const std::string& pair : split(text, ",")) {
    const std::size_t sign = pair.find('=');
    const std::string key(trimmed(std::string_view(pair).substr(0, sign)));
    const std::string value(
        sign == std::string::npos ? "" : trimmed(std::string_view(pair).substr(sign + 1)));
    if (key.empty() || !is_label_letter(key.front()) || !is_label_text(key) ||
        !is_label_text(value)) {
      fail(ErrorKind::Usage,
           "job_labels cannot have {}. A key starts with a letter, and keys and values have up to "
           "63 lower-case letters, digits, _ and -",
           shown(pair));
    }
    if (!labels.emplace(key, value).second)
      fail(ErrorKind::Usage, "job_labels has the key {} twice; keep one", shown(key));
  }
  if (labels.size() > 64)
    fail(ErrorKind::Usage, "job_labels has {} labels, and BigQuery allows 64", labels.size());
  return labels;
}

JsonValue with_job_settings(BigQueryClient& client, JsonValue configuration) {
  const BigQuerySettings& settings = client.api().settings();
  for (const auto& [key, value] : parse_job_labels(settings.job_labels))
    configuration["labels"][key] = value;
  if (!settings.reservation.empty()) configuration["reservation"] = settings.reservation;

  const auto encrypt = [&](const char* kind, const std::string& key) {
    if (!key.empty()) configuration[kind]["destinationEncryptionConfiguration"]["kmsKeyName"] = key;
  };
  for (const char* kind : {"load", "copy"}) {
    if (configuration.contains(kind))
      encrypt(kind, key_of_destination(client, configuration[kind]));
  }
  if (is_lone_select(text_at(configuration, "/query/query"))) encrypt("query", settings.kms_key);
  return configuration;
}

std::string key_for_rows_of(BigQueryClient& client, const TableRef& table) {
  std::string key = client.keys().of(table).value_or("");
  if (key.empty()) key = client.api().settings().kms_key;
  const JsonValue* dataset = client.dataset_resource(table.dataset);
  if (key.empty() && dataset != nullptr)
    key = text_at(*dataset, "/defaultEncryptionConfiguration/kmsKeyName");
  return key;
}

}  // namespace stowline
