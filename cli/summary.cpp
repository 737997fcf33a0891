#include "summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "phrases.hpp"
#include "text_table.hpp"

namespace stowline::cli {
namespace {

std::string count_note(const std::string& name, std::int64_t count) {
  static const std::map<std::string, std::string_view> notes = {
      {"rejected", "records rejected"},
      {"behind_cursor", "records skipped, as the cursor is past them"},
      {"duplicates_dropped", "records dropped for another with the same key"},
      {"before_reset", "records dropped up to the last reset marker"},
      {"filtered_out", "records left out by source_filter"},
      {"hard_deletes", "records marked as deleted"},
      {"changed_nothing", "records that changed nothing"},
      {"out_of_scope", "rows outside the scope"},
      {"nan_as_null", "NaN or Infinity stored as NULL"},
      {"timestamps_cut", "timestamps cut to the microsecond"},
      {"doubles_rounded", "numbers rounded to the declared double"},
      {"variant_values", "values stored in variant columns"}};
  const auto note = notes.find(name);
  return fmt::format("  {}: {}\n", note == notes.end() ? name : note->second, grouped(count));
}

std::string table_rows(const Report& report, const RootReport& root) {
  const bool is_done = root.outcome == Outcome::Loaded;
  const bool has_updates = std::ranges::any_of(report.tables, [&](const TableReport& table) {
    return table.root == root.name && table.rows_updated > 0;
  });
  std::vector<TextTable::Heading> headings = {{"table"}, {is_done ? "deleted" : "rows", true}};
  if (is_done) headings.push_back({"inserted", true});
  if (has_updates) headings.push_back({"updated", true});
  TextTable rows(headings);
  bool has_rows = false;
  for (const TableReport& table : report.tables) {
    if (table.root != root.name) continue;
    rows.add({table.name, grouped(is_done ? table.rows_deleted : table.rows_staged),
              grouped(table.rows_inserted), grouped(table.rows_updated)});
    has_rows = true;
  }
  return has_rows ? rows.render("  ") : "";
}

std::string root_summary(const Report& report, const RootReport& root) {
  if (root.outcome == Outcome::AlreadyApplied)
    return fmt::format("{}: skipped, already applied\n", root.name);
  std::string text;
  std::string notes;
  for (const auto& [name, count] : root.counts) {
    if (name == "records_read")
      text = fmt::format("{}: {} record{}, {}\n", root.name, grouped(count), count == 1 ? "" : "s",
                         root.write);
    if (name != "records_read") notes += count_note(name, count);
  }
  text += table_rows(report, root);
  std::vector<std::string> partitions;
  partitions.reserve(root.partitions_replaced.size());
  for (const auto& start : root.partitions_replaced) partitions.push_back(start.value_or("NULL"));
  if (!partitions.empty()) text += fmt::format("  partitions: {}\n", short_list(partitions));
  for (const std::string& finding : root.assumed)
    text += fmt::format("  assumed for {}\n", printable(finding));
  if (root.cursor) text += fmt::format("  cursor: {}\n", printable(*root.cursor));
  if (!root.null_fields.empty())
    text += fmt::format("  null throughout, so no column: {}\n", short_list(root.null_fields));
  return text + notes;
}

std::string schema_summary(const Report& report) {
  const Named<std::string_view> kinds = {{"drop_table", "Dropped tables"},
                                         {"create_table", "New tables"},
                                         {"add_column", "New columns"},
                                         {"widen_column", "Widened columns"},
                                         {"relax_column", "Columns made nullable"}};
  std::string text;
  for (const auto& [kind, title] : kinds) {
    std::vector<std::string> names;
    for (const SchemaChangeReport& change : report.schema_changes) {
      if (change.change == kind)
        names.push_back(change.column.empty()
                            ? change.table
                            : fmt::format("{}.{} ({})", change.table, change.column, change.type));
    }
    if (!names.empty()) text += fmt::format("{}: {}\n", title, short_list(names));
  }
  return text;
}

std::string bill_summary(const Report& report) {
  if (!report.bill) return {};
  const Bill& bill = *report.bill;
  const int decimals = bill.bytes == 0 || bill.dollars >= 0.01 ? 2 : 5;
  return fmt::format(
      "{} {}, ${:.{}f} on demand{}.\n",
      bill.is_estimate ? "BigQuery would bill about" : "BigQuery billed", byte_size(bill.bytes),
      bill.dollars, decimals,
      bill.is_lower_bound
          ? ", plus what is read of stored tables, which a dry run without --offline estimates"
          : "");
}

std::string statement_note(const StatementReport& statement) {
  if (statement.cost.empty())
    return statement.access == "none"
               ? ""
               : fmt::format("-- {}: {}\n", statement.access, statement.reason);
  if (statement.reason.empty() || statement.sql.starts_with("--")) return {};
  const std::string size = statement.cost == "free"
                               ? ""
                               : fmt::format(", {}{}", statement.is_lower_bound ? "at least " : "",
                                             byte_size(statement.bytes_estimated.value_or(0)));
  return fmt::format("-- {}{}: {}\n", statement.cost == "scan" ? "full scan" : statement.cost, size,
                     statement.reason);
}

std::string closing_line(const Report& report) {
  switch (report.outcome) {
    case Outcome::Planned: return "Dry run: nothing was written.";
    case Outcome::Packed:
      return fmt::format("Packed into {} in {:.2f} s.", report.package, report.seconds);
    case Outcome::AlreadyApplied: return "Already applied: nothing was written.";
    case Outcome::Loaded: break;
  }
  return fmt::format("Committed load {} in {:.2f} s.", report.load_id, report.seconds);
}

}  // namespace

std::string summary(const Report& report) {
  std::string text;
  for (const RootReport& root : report.roots) text += root_summary(report, root);
  return printable(
      text + schema_summary(report) + bill_summary(report) + closing_line(report) + '\n',
      /*keep_lines=*/true);
}

std::string plan_sql(const Report& report) {
  std::string text;
  for (const StatementReport& statement : report.statements) {
    text += statement_note(statement) + statement.sql + '\n';
  }
  return printable(text, /*keep_lines=*/true);
}

std::string pending_summary(const std::vector<PendingPackage>& pending) {
  if (pending.empty()) return "No package is pending.\n";
  TextTable table({{"id"}, {"made"}, {"trx id"}, {"records", true}, {"tables"}, {"destination"}});
  std::string problems;
  for (const PendingPackage& package : pending) {
    table.add({package.id, package.created_at.substr(0, 19), package.trx_id,
               grouped(package.records), short_list(package.tables), package.target.destination});
    if (!package.problem.empty()) problems += printable(package.id + ": " + package.problem) + '\n';
  }
  return "Pending packages:\n" + table.render("  ") + problems +
         "Commit them with stowline resume, or remove them with stowline discard.\n";
}

std::string past_loads_summary(const std::vector<PastLoad>& loads) {
  if (loads.empty()) return "No load was committed to this dataset.\n";
  constexpr std::size_t most = 20;
  TextTable table(
      {{"committed (UTC)"}, {"table"}, {"write"}, {"records", true}, {"load id"}, {"trx id"}});
  for (std::size_t i = 0; i < std::min(loads.size(), most); ++i) {
    const PastLoad& load = loads[i];
    table.add({load.committed_at.substr(0, 19), load.table, load.write, grouped(load.records),
               load.load_id, load.trx_id});
  }
  return "Past loads:\n" + table.render("  ") +
         (loads.size() > most
              ? fmt::format("{} more; --json lists them all.\n", loads.size() - most)
              : "");
}

}  // namespace stowline::cli
