// `stowline query` on BigQuery.

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "drivers/bigquery/resources.hpp"
#include "drivers/bigquery/session.hpp"

namespace stowline {

void query_bigquery(const BigQueryRequest& request, const std::string& dataset,
                    const std::string& sql, ResultSink& sink) {
  Activity activity;
  Session session(request, activity);
  JsonValue in_dataset = JsonValue::object();
  if (session.client->find_dataset({dataset, request.project}))
    in_dataset["defaultDataset"] = {{"projectId", request.project}, {"datasetId", dataset}};

  JsonValue configuration = query_configuration(sql);
  configuration["query"].update(in_dataset);
  const Reply estimate = session.client->dry_run(configuration);
  if (estimate.status() == 400 || estimate.status() == 404)
    throw Error(ErrorKind::Usage, estimate.message());
  const JsonValue& verdict = estimate.value("check the query");
  if (text_at(verdict, "/statistics/query/statementType") != "SELECT")
    fail(ErrorKind::Usage, "query takes one statement that only reads");
  const std::int64_t bytes = number_at(verdict, "/statistics/query/totalBytesProcessed");
  session.require_budget(bytes > 0 ? std::max(bytes, minimum_bytes_billed) : 0);

  // Only now is it known to be a lone query, which may name a key for its result.
  if (!request.settings.kms_key.empty())
    in_dataset["destinationEncryptionConfiguration"]["kmsKeyName"] = request.settings.kms_key;
  const EndedJob job =
      session.run_query(sql, "query", {.settings = in_dataset, .bytes_estimated = bytes});
  if (job.reason() == "invalidQuery") throw Error(ErrorKind::Usage, job.message());
  bool has_columns = false;
  const auto announce = [&](const JsonValue& fields) {
    if (std::exchange(has_columns, true)) return;
    std::vector<ResultColumn> columns;
    for (const JsonValue& field : fields) {
      DataType type = type_of_field(field);
      if (type.is(TypeName::Geography)) type = DataType::of(TypeName::Text);
      columns.push_back({.name = text_at(field, "/name"),
                         .type = type.members.empty() ? type.name : TypeName::Json,
                         .precision = type.precision,
                         .scale = type.scale,
                         .zoneless = type.zoneless});
    }
    sink.columns(columns);
  };
  announce(session.client->read_results(
      job.require_success("run the query"), [&](const JsonValue& fields, const Row& row) {
        announce(fields);
        std::vector<std::optional<std::string>> values(row.size());
        std::ranges::transform(row, values.begin(), &Literal::text);
        sink.row(values);
      }));
}

}  // namespace stowline
