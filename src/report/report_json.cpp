#include <nlohmann/json.hpp>

#include <array>

#include "destination/setting_pairs.hpp"
#include "report/json_forms.hpp"
#include "schema/numbers.hpp"
#include "stowline/report.hpp"
#include "stowline/schema.hpp"
#include "stowline/warehouses.hpp"

namespace stowline {
namespace {

const char* status_of(Outcome outcome) {
  constexpr std::array<const char*, 4> names = {"loaded", "already_applied", "planned", "packed"};
  return names.at(static_cast<std::size_t>(outcome));
}

// Only what JSON holds exactly is written as a number.
ReportJson constant_json(const Constant& constant) {
  if (!constant.text) return nullptr;
  if (constant.type == TypeName::Bool) return constant.text == "true";
  const auto number = constant.type == TypeName::Bigint || constant.type == TypeName::Double
                          ? classify_number(*constant.text)
                          : std::nullopt;
  if (number && number->kind == Kind::Integer) return number->integer;
  if (number && number->kind == Kind::Float) return number->real;
  return *constant.text;
}

ReportJson root_json(const RootReport& root) {
  ReportJson entry = {{"dataset", text_or_null(root.dataset)},
                      {"name", root.name},
                      {"status", status_of(root.outcome)},
                      {"write", root.write},
                      {"refresh", root.refresh},
                      {"counts", ReportJson::object()},
                      {"partitions_replaced", ReportJson::array()},
                      {"placeholders", ReportJson::object()},
                      {"cursor", root.cursor ? ReportJson(*root.cursor) : ReportJson()},
                      {"null_fields", root.null_fields},
                      {"assumed", root.assumed}};
  for (const auto& [name, count] : root.counts) entry["counts"][name] = count;
  for (const auto& start : root.partitions_replaced)
    entry["partitions_replaced"].push_back(start ? ReportJson(*start) : ReportJson());
  for (const auto& [name, placeholder] : root.placeholders) {
    ReportJson& value = entry["placeholders"][name] = ReportJson::array();
    if (const auto* single = std::get_if<Constant>(&placeholder)) value = constant_json(*single);
    if (const auto* list = std::get_if<std::vector<Constant>>(&placeholder)) {
      for (const Constant& item : *list) value.push_back(constant_json(item));
    }
  }
  return entry;
}

}  // namespace

std::string to_json(const Report& report) {
  return dump_report({
      {"report_version", report_version},
      {"status", status_of(report.outcome)},
      {"load_id", text_or_null(report.load_id)},
      {"trx_id", text_or_null(report.trx_id)},
      {"destination", text_or_null(report.destination)},
      {"package", text_or_null(report.package)},
      {"seconds", report.seconds},
      {"roots", json_list(report.roots, root_json)},
      {"tables", json_list(report.tables,
                           [](const TableReport& table) -> ReportJson {
                             return {{"dataset", text_or_null(table.dataset)},
                                     {"name", table.name},
                                     {"root", table.root},
                                     {"rows_staged", table.rows_staged},
                                     {"rows_inserted", table.rows_inserted},
                                     {"rows_deleted", table.rows_deleted},
                                     {"rows_updated", table.rows_updated}};
                           })},
      {"schema_changes", json_list(report.schema_changes,
                                   [](const SchemaChangeReport& change) -> ReportJson {
                                     return {{"change", change.change},
                                             {"dataset", change.dataset},
                                             {"table", change.table},
                                             {"column", text_or_null(change.column)},
                                             {"type", text_or_null(change.type)}};
                                   })},
      {"statements", json_list(report.statements,
                               [](const StatementReport& statement) -> ReportJson {
                                 return {{"sql", statement.sql},
                                         {"dataset", text_or_null(statement.dataset)},
                                         {"table", text_or_null(statement.table)},
                                         {"action", text_or_null(statement.action)},
                                         {"access", statement.access},
                                         {"reason", text_or_null(statement.reason)},
                                         {"cost", text_or_null(statement.cost)},
                                         {"bytes_estimated",
                                          statement.bytes_estimated
                                              ? ReportJson(*statement.bytes_estimated)
                                              : ReportJson()},
                                         {"bytes_billed", statement.bytes_billed
                                                              ? ReportJson(*statement.bytes_billed)
                                                              : ReportJson()}};
                               })},
      {"bill", report.bill ? ReportJson{{"bytes", report.bill->bytes},
                                        {"dollars", report.bill->dollars},
                                        {"is_estimate", report.bill->is_estimate},
                                        {"is_lower_bound", report.bill->is_lower_bound}}
                           : ReportJson()},
      {"warnings", report.warnings},
  });
}

std::string to_json(const std::vector<StoredTable>& tables) {
  const auto column_json = [](const StoredColumn& column) -> ReportJson {
    return {{"name", column.name},
            {"type", column.type},
            {"nullable", column.nullable},
            {"description", text_or_null(column.description)}};
  };
  const auto table_json = [&](const StoredTable& table) -> ReportJson {
    return {{"name", table.name},
            {"parents", table.parents},
            {"primary_key", table.primary_key},
            {"merge_key", table.merge_key},
            {"partition_column", text_or_null(table.partition_column)},
            {"partitioning", text_or_null(table.partitioning)},
            {"rows", table.rows},
            {"description", text_or_null(table.description)},
            {"columns", json_list(table.columns, column_json)}};
  };
  return dump_report(
      {{"report_version", report_version}, {"tables", json_list(tables, table_json)}});
}

std::string to_json(const std::vector<WarehouseKind>& kinds) {
  const auto setting_json = [](const Setting& setting) -> ReportJson {
    constexpr std::array types = {"text", "file", "number", "whole_number", "switch"};
    return {{"name", setting.name},
            {"type",
             takes_pairs(setting) ? "mapping" : types.at(static_cast<std::size_t>(setting.kind))},
            {"help", setting.help},
            {"choices", setting.choices},
            {"is_for_commits", setting.is_for_commits}};
  };
  const auto kind_json = [&](const WarehouseKind& kind) -> ReportJson {
    return {{"name", kind.name},
            {"title", kind.title},
            {"address", kind.address},
            {"settings", json_list(kind.settings, setting_json)}};
  };
  return dump_report(
      {{"report_version", report_version}, {"warehouses", json_list(kinds, kind_json)}});
}

std::string to_json(const Error& error) {
  constexpr std::array<std::pair<const char*, const char*>, 7> kinds = {
      {{"refused", "data"},
       {"invalid", "usage"},
       {"failed", "storage"},
       {"failed", "destination"},
       {"failed", "conflict"},
       {"failed", "commit_unknown"},
       {"interrupted", "interrupted"}}};
  const auto& [status, kind] = kinds.at(static_cast<std::size_t>(error.kind()));
  const Location& place = error.location();
  return dump_report({{"report_version", report_version},
                      {"status", status},
                      {"error",
                       {{"kind", kind},
                        {"message", error.what()},
                        {"file", text_or_null(place.file)},
                        {"line", place.line > 0 ? ReportJson(place.line) : ReportJson()},
                        {"record", place.record > 0 ? ReportJson(place.record) : ReportJson()}}}});
}

}  // namespace stowline
