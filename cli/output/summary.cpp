#include "output/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "output/phrases.hpp"
#include "output/text_table.hpp"

namespace stowline::cli {
namespace {

std::string count_note(const std::string& name, std::int64_t count) {
  static const std::map<std::string, std::string_view> notes = {
      {"rejected", "records rejected"},
      {"behind_cursor", "records skipped, as the cursor is past them"},
      {"loaded_before", "records skipped, as their files were loaded before"},
      {"discarded_records", "records discarded by schema_contract"},
      {"discarded_nested_rows", "nested rows discarded by schema_contract"},
      {"discarded_values", "values discarded by schema_contract"},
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
    return belongs_to(table, root) && table.rows_updated > 0;
  });
  std::vector<TextTable::Heading> headings = {{"table"}, {is_done ? "deleted" : "rows", true}};
  if (is_done) headings.push_back({"inserted", true});
  if (has_updates) headings.push_back({"updated", true});
  TextTable rows(headings);
  bool has_rows = false;
  for (const TableReport& table : report.tables) {
    if (!belongs_to(table, root)) continue;
    rows.add({table.name, grouped(is_done ? table.rows_deleted : table.rows_staged),
              grouped(table.rows_inserted), grouped(table.rows_updated)});
    has_rows = true;
  }
  return has_rows ? rows.render("  ") : "";
}

std::string assumptions(const RootReport& root) {
  constexpr std::size_t most = 12;
  std::string text;
  for (std::size_t i = 0; i < std::min(root.assumed.size(), most); ++i)
    text += fmt::format("  assumed: {}\n", printable(root.assumed[i]));
  if (root.assumed.size() > most)
    text += fmt::format("  assumed: {} more, which --json lists\n", root.assumed.size() - most);
  return text;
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
  return fmt::format("{} {} {}, ${:.{}f} on demand{}.\n", bill.warehouse,
                     bill.is_estimate ? "would bill about" : "billed", byte_size(bill.bytes),
                     bill.dollars, decimals,
                     bill.is_lower_bound ? ", plus what is read of columns with policy tags or, "
                                           "with --offline, of any stored table"
                                         : "");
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

bool belongs_to(const TableReport& table, const RootReport& root) {
  return table.root == root.name && table.dataset == root.dataset;
}

std::string root_heading(const RootReport& root, const Palette& palette) {
  const std::string name = palette.paint(Ink::Bold, printable(root.name));
  if (root.outcome == Outcome::AlreadyApplied) return name + ": skipped, already applied\n";
  const auto read =
      std::ranges::find(root.counts, "records_read", &Named<std::int64_t>::value_type::first);
  return fmt::format("{}: {}, {}\n", name,
                     counted(read == root.counts.end() ? 0 : read->second, "record"),
                     root.refresh ? "refresh" : root.write);
}

std::string root_notes(const RootReport& root) {
  if (root.outcome == Outcome::AlreadyApplied) return {};
  std::string text;
  std::vector<std::string> partitions;
  partitions.reserve(root.partitions_replaced.size());
  for (const auto& start : root.partitions_replaced) partitions.push_back(start.value_or("NULL"));
  if (!partitions.empty()) text += fmt::format("  partitions: {}\n", short_list(partitions));
  if (root.cursor) text += fmt::format("  cursor: {}\n", printable(*root.cursor));
  if (!root.null_fields.empty())
    text += fmt::format("  null throughout, so no column: {}\n", short_list(root.null_fields));
  for (const auto& [name, count] : root.counts) {
    if (name != "records_read") text += count_note(name, count);
  }
  return text + assumptions(root);
}

std::string closing_lines(const Report& report, const Palette& palette) {
  return bill_summary(report) +
         palette.paint(report.outcome == Outcome::Planned ? Ink::Bold : Ink::Green,
                       printable(closing_line(report))) +
         '\n';
}

std::string summary(const Report& report, const Palette& palette) {
  std::string text;
  for (const RootReport& root : report.roots)
    text += root_heading(root, palette) + table_rows(report, root) + root_notes(root);
  return text + schema_summary(report) + closing_lines(report, palette);
}

}  // namespace stowline::cli
