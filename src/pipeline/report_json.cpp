#include <nlohmann/json.hpp>

#include <array>

#include "schema/numbers.hpp"
#include "stowline/recovery.hpp"
#include "stowline/report.hpp"

namespace stowline {
namespace {

using Json = nlohmann::ordered_json;

constexpr int report_version = 1;

std::string dump_report(const Json& report) {
  return report.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

const char* status_of(Outcome outcome) {
  constexpr std::array<const char*, 4> names = {"loaded", "already_applied", "planned", "packed"};
  return names.at(static_cast<std::size_t>(outcome));
}

// Only what JSON holds exactly is written as a number.
Json constant_json(const Constant& constant) {
  if (!constant.text) return nullptr;
  if (constant.type == TypeName::Bool) return constant.text == "true";
  const auto number = constant.type == TypeName::Bigint || constant.type == TypeName::Double
                          ? classify_number(*constant.text)
                          : std::nullopt;
  if (number && number->kind == Kind::Integer) return number->integer;
  if (number && number->kind == Kind::Float) return number->real;
  return *constant.text;
}

Json root_json(const RootReport& root) {
  Json entry = {{"dataset", text_or_null(root.dataset)},
                {"name", root.name},
                {"status", status_of(root.outcome)},
                {"write", root.write},
                {"counts", Json::object()},
                {"partitions_replaced", Json::array()},
                {"placeholders", Json::object()},
                {"cursor", root.cursor ? Json(*root.cursor) : Json()},
                {"null_fields", root.null_fields}};
  for (const auto& [name, count] : root.counts) entry["counts"][name] = count;
  for (const auto& start : root.partitions_replaced)
    entry["partitions_replaced"].push_back(start ? Json(*start) : Json());
  for (const auto& [name, placeholder] : root.placeholders) {
    Json& value = entry["placeholders"][name] = Json::array();
    if (const auto* single = std::get_if<Constant>(&placeholder)) value = constant_json(*single);
    if (const auto* list = std::get_if<std::vector<Constant>>(&placeholder)) {
      for (const Constant& item : *list) value.push_back(constant_json(item));
    }
  }
  return entry;
}

template <class Item, class ToJson>
Json json_list(const std::vector<Item>& items, ToJson to_json) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(to_json(item));
  return list;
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
                           [](const TableReport& table) -> Json {
                             return {{"dataset", text_or_null(table.dataset)},
                                     {"name", table.name},
                                     {"root", table.root},
                                     {"rows_staged", table.rows_staged},
                                     {"rows_inserted", table.rows_inserted},
                                     {"rows_deleted", table.rows_deleted},
                                     {"rows_updated", table.rows_updated}};
                           })},
      {"schema_changes", json_list(report.schema_changes,
                                   [](const SchemaChangeReport& change) -> Json {
                                     return {{"change", change.change},
                                             {"dataset", change.dataset},
                                             {"table", change.table},
                                             {"column", text_or_null(change.column)},
                                             {"type", text_or_null(change.type)}};
                                   })},
      {"statements", json_list(report.statements,
                               [](const StatementReport& statement) -> Json {
                                 return {{"sql", statement.sql},
                                         {"table", text_or_null(statement.table)},
                                         {"action", text_or_null(statement.action)},
                                         {"access", statement.access},
                                         {"reason", text_or_null(statement.reason)}};
                               })},
      {"warnings", report.warnings},
  });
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
                        {"line", place.line > 0 ? Json(place.line) : Json()},
                        {"record", place.record > 0 ? Json(place.record) : Json()}}}});
}

std::string to_json(const std::vector<PendingPackage>& pending,
                    const std::vector<PastLoad>& loads) {
  return dump_report({
      {"report_version", report_version},
      {"pending", json_list(pending,
                            [](const PendingPackage& package) -> Json {
                              return {{"id", package.id},
                                      {"folder", package.folder},
                                      {"created_at", text_or_null(package.created_at)},
                                      {"destination", text_or_null(package.target.destination)},
                                      {"dataset", package.target.dataset},
                                      {"trx_id", text_or_null(package.trx_id)},
                                      {"tables", package.tables},
                                      {"records", package.records},
                                      {"problem", text_or_null(package.problem)}};
                            })},
      {"loads", json_list(loads,
                          [](const PastLoad& load) -> Json {
                            return {{"load_id", load.load_id},
                                    {"trx_id", text_or_null(load.trx_id)},
                                    {"table", load.table},
                                    {"write", load.write},
                                    {"committed_at", load.committed_at},
                                    {"records", load.records}};
                          })},
  });
}

}  // namespace stowline
