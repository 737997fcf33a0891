#include "drivers/bigquery/dlt_layout.hpp"

#include "base/fail.hpp"

namespace stowline {
namespace {

void refuse_hints(const nlohmann::json& hints, std::initializer_list<const char*> names,
                  const std::string& owner) {
  for (const char* name : names) {
    if (has_hint(hints, name))
      fail(ErrorKind::Data, "only dlt itself can create {}, which has the hint {}", owner, name);
  }
}

void partition_as_dlt_does(const DltColumn& column, Table& table) {
  // dlt takes an integer for seconds since 1970, and cuts it into days.
  constexpr IntegerRange days{.start = -172'800'000, .end = 691'200'000, .interval = 86'400};
  auto& partitioning = table.lineage.partitioning;
  if (partitioning) fail(ErrorKind::Data, "{} has two partition columns; keep one", table.ref.name);
  if (column.data_type == "bigint") partitioning = {.column = column.portable.name, .rule = days};
  if (column.data_type == "date" || column.data_type == "timestamp")
    partitioning = {.column = column.portable.name, .rule = Granularity::Day};
}

}  // namespace

Column bigquery_column_for_dlt(const DltColumn& column) {
  Column made = column.portable;
  DataType& type = made.type;
  type.zoneless = false;
  if (type.is(TypeName::Bigint)) type.precision = 0;
  if (has_hint(column.hints, "description")) made.description = column.hints.at("description");
  const int precision = column.precision.value_or(0);
  if (column.data_type == "wei") {
    type.foreign = "BIGNUMERIC";
  } else if (type.is(TypeName::Decimal) && precision > max_decimal_digits) {
    type.foreign = fmt::format("BIGNUMERIC({}, {})", precision, type.scale);
  } else if (precision > 0 && (type.is(TypeName::Text) || type.is(TypeName::Binary))) {
    type.foreign = fmt::format("{}({})", type.is(TypeName::Text) ? "STRING" : "BYTES", precision);
  }
  return made;
}

void lay_out_for_dlt_on_bigquery(const DltTable& wanted, Table& table) {
  const nlohmann::json& hints = wanted.hints;
  refuse_hints(hints,
               {"x-bigquery-partition", "x-bigquery-table-expiration",
                "x-bigquery-partition-expiration-days", "x-bigquery-autodetect-schema"},
               wanted.name);
  for (const DltColumn& column : wanted.columns) {
    refuse_hints(column.hints, {"x-bigquery-round-half-even"},
                 wanted.name + '.' + column.portable.name);
    if (has_hint(column.hints, "partition") || has_hint(column.hints, "x-bigquery-partition"))
      partition_as_dlt_does(column, table);
    if (has_hint(column.hints, "cluster") || has_hint(column.hints, "x-bigquery-cluster"))
      table.cluster.push_back(column.portable.name);
  }
  table.cluster = hints.value("x-bigquery-cluster-columns", table.cluster);
  constexpr const char* description = "x-bigquery-table-description";
  const nlohmann::json& described = hints.contains(description) ? hints : wanted.root_hints;
  if (has_hint(described, description)) table.description = described.at(description);
}

}  // namespace stowline
