#include "report/report_builder.hpp"

#include <array>
#include <utility>

#include "base/containers.hpp"
#include "base/fail.hpp"

namespace stowline {
namespace {

void add_count(RootReport& root, const std::string& name, std::int64_t more) {
  auto* count = find_by(root.counts, &Named<std::int64_t>::value_type::first, name);
  if (count != nullptr) count->second += more;
  if (count == nullptr && more > 0) root.counts.emplace_back(name, more);
}

Placeholder reported_placeholder(const PlaceholderValue& value) {
  if (const auto* single = std::get_if<Literal>(&value))
    return Constant{single->text, single->type.name};
  std::vector<Constant> list;
  for (const Literal& item : std::get<std::vector<Literal>>(value))
    list.push_back({item.text, item.type.name});
  return list;
}

}  // namespace

RootReport reading_report(const PackedLoad& load, const std::string& dataset, Outcome outcome) {
  RootReport root{.dataset = dataset,
                  .name = load.table,
                  .outcome = outcome,
                  .write = std::string(name_of(write_mode(load.options))),
                  .counts = {{"records_read", load.records()}},
                  .assumed = load.assumed,
                  .refresh = load.options.refresh};
  add_count(root, "rejected", load.rejected);
  add_count(root, "nan_as_null", load.non_finite);
  return root;
}

Report packing_report(const Manifest& manifest, const Path& folder) {
  Report report{.outcome = Outcome::Packed, .package = folder.string()};
  for (const PackedLoad& load : manifest.loads) {
    report.roots.push_back(reading_report(load, "", Outcome::Packed));
    report.warnings.insert(report.warnings.end(), load.warnings.begin(), load.warnings.end());
    std::map<std::string, std::int64_t> rows;
    for (const Segment& segment : load.segments) {
      for (const Part& part : segment.parts) rows[table_name(load.table, part.table)] += part.rows;
    }
    for (const auto& [name, count] : rows)
      report.tables.push_back({.name = name, .root = load.table, .rows_staged = count});
  }
  return report;
}

void name_as_stored(Report& report, NameLimit limit) {
  const auto shorten = [&](auto&... names) { ((names = limit.stored(names)), ...); };
  for (RootReport& root : report.roots) shorten(root.name);
  for (TableReport& table : report.tables) shorten(table.name, table.root);
  for (SchemaChangeReport& change : report.schema_changes) shorten(change.table, change.column);
  for (StatementReport& statement : report.statements) shorten(statement.table);
}

ReportBuilder::ReportBuilder(Report heading, bool dry_run)
    : report_(std::move(heading)), outcome_(dry_run ? Outcome::Planned : Outcome::Loaded) {
  report_.outcome = Outcome::AlreadyApplied;
}

void ReportBuilder::add_skipped(const TableRef& root, const PackedLoad& load) {
  report_.roots.push_back(reading_report(load, root.dataset.name, Outcome::AlreadyApplied));
}

void ReportBuilder::add_prepared(const TableRef& root_table, const PackedLoad& load,
                                 const Preparation& prepared) {
  report_.outcome = outcome_;
  const std::string& dataset = root_table.dataset.name;
  RootReport& root = report_.roots.emplace_back(reading_report(load, dataset, outcome_));
  for (const auto& [name, count] : prepared.findings.counts) add_count(root, name, count);
  root.assumed.insert(root.assumed.end(), prepared.findings.assumed.begin(),
                      prepared.findings.assumed.end());
  if (const auto& partitions = prepared.load.partitions) {
    for (const Literal& start : partitions->starts())
      root.partitions_replaced.push_back(start.text);
    if (partitions->has_null()) root.partitions_replaced.emplace_back();
  }
  for (const auto& [name, value] : prepared.placeholders)
    root.placeholders.emplace_back(name, reported_placeholder(value));
  if (prepared.cursor) root.cursor = prepared.cursor->value;
  root.null_fields = prepared.null_fields;

  const auto add_table = [&](const TableRef& table, std::int64_t rows) {
    if (positions_.emplace(table, report_.tables.size()).second)
      report_.tables.push_back(
          {.dataset = dataset, .name = table.name, .root = load.table, .rows_staged = rows});
  };
  for (const PreparedTable& table : prepared.load.tables)
    add_table(table.target.ref, table.staged.rows);
  add_changes(prepared.load.changes);
  for (const SchemaChange& change : prepared.load.changes) add_table(change.table, 0);
  report_.warnings.insert(report_.warnings.end(), load.warnings.begin(), load.warnings.end());
  report_.warnings.insert(report_.warnings.end(), prepared.findings.warnings.begin(),
                          prepared.findings.warnings.end());
  if (inserts_selectively(prepared.load.mode) && !prepared.load.tables.empty()) {
    selective_roots_.push_back({root_table, report_.roots.size() - 1,
                                prepared.load.mode == WriteMode::Changes && !prepared.load.resets});
  }
}

void ReportBuilder::add_changes(const std::vector<SchemaChange>& changes) {
  constexpr std::array<const char*, 5> names = {"create_table", "drop_table", "add_column",
                                                "widen_column", "relax_column"};
  for (const SchemaChange& change : changes) {
    report_.schema_changes.push_back(
        {.change = names.at(static_cast<std::size_t>(change.action)),
         .dataset = change.table.dataset.name,
         .table = change.table.name,
         .column = change.column.name,
         .type = change.column.name.empty() ? "" : change.column.type.describe()});
  }
}

void ReportBuilder::add_activity(const Activity& activity) {
  report_.statements = activity.statements;
  report_.warnings.insert(report_.warnings.end(), activity.warnings.begin(),
                          activity.warnings.end());
}

void ReportBuilder::add_counts(const Steps& steps, const std::vector<std::int64_t>& changed) {
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (steps[i].bookkeeping) continue;
    TableReport& table = report_.tables[positions_.at(*steps[i].table())];
    const Verb verb = steps[i].verb();
    if (verb == Verb::Insert) table.rows_inserted += changed[i];
    if (verb == Verb::Update) table.rows_updated += changed[i];
    if (verb == Verb::Delete || verb == Verb::Drop) table.rows_deleted += changed[i];
  }
  for (const SelectiveRoot& root : selective_roots_) {
    const TableReport& table = report_.tables[positions_.at(root.table)];
    const std::int64_t effective =
        table.rows_inserted + (root.updates_by_key ? table.rows_updated + table.rows_deleted : 0);
    add_count(report_.roots[root.position], "changed_nothing",
              std::max<std::int64_t>(table.rows_staged - effective, 0));
  }
}

Report ReportBuilder::finish() && {
  return std::move(report_);
}

Report ReportBuilder::landed_without_counts() && {
  report_.warnings.emplace_back(
      "the answer to the commit was lost. Its receipt shows that the load landed, but only the "
      "rows staged could be counted");
  return std::move(report_);
}

}  // namespace stowline
