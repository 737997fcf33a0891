#include "formats/csv/csv_columns.hpp"

#include <set>

#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "formats/csv/csv_header.hpp"
#include "formats/csv/csv_notes.hpp"

namespace stowline {
namespace {

void require_table_text(std::string_view sample, const CsvInput& input) {
  const std::string start = ascii_lower(trimmed(sample.substr(0, 1024)));
  // A cell may hold a NUL, but not a name, and no text has it among other control bytes.
  const std::size_t nul = start.find('\0');
  const bool is_in_header = nul < start.find_first_of("\r\n") && input.given.header_line != 0;
  if (sample.starts_with('\0') || is_in_header ||
      (nul != std::string::npos && start.find_first_of("\2\3\4\5\6\7") != std::string::npos)) {
    fail_at(ErrorKind::Data, {input.name},
            "this has zero bytes, so it is no CSV text. Save it as CSV in UTF-8");
  }
  if (input.given.header_line) return;
  if (start.starts_with("<!doctype") || start.starts_with("<html") || start.starts_with("<?xml")) {
    fail_at(ErrorKind::Data, {input.name},
            "this is HTML or XML, not CSV. If it is a download's error page, get the file again");
  }
  if (start.starts_with("{\"") || start.starts_with("[{\"")) {
    fail_at(ErrorKind::Data, {input.name}, "this looks like JSON, not CSV. Set format: json");
  }
}

void require_usable_header(const CsvHeader& header, std::string_view sample, bool is_whole,
                           const CsvInput& input) {
  const CsvOptions& given = input.given;
  if (!is_whole && header.next_line == header.line) {
    fail_at(
        ErrorKind::Data, {input.name},
        "no header ends within the first {} KiB, which is the limit for finding one. Check that "
        "this is CSV, with a line break after each row",
        sample.size() >> 10U);
  }
  if (header.text.empty() && given.header_line > 1 && !trimmed(sample).empty()) {
    fail_at(ErrorKind::Data, {input.name},
            "the file ends before line {}, which csv: {{header_line: {}}} names. Give the "
            "header's line",
            *given.header_line, *given.header_line);
  }
  if (!header.is_sound || !std::ranges::all_of(header.cells, is_utf8)) {
    fail_at(ErrorKind::Data, {input.name, header.line},
            "the header {}{}. Mend it, or name another with csv: {{header_line: N}}",
            header.is_sound ? "is not valid UTF-8" : "has a quote out of place",
            escape_advice(header.text, header.syntax));
  }
  if (header.rival_line != 0) {
    const auto [upper, lower] = std::minmax(header.line, header.rival_line);
    fail_at(ErrorKind::Data, {input.name, upper},
            "this line may be the header, or a title above a header on line {1}. Say which with "
            "csv: {{header_line: {0}}} or {{header_line: {1}}}",
            upper, lower);
  }
  if (header.cells.size() > limits::columns) {
    fail_at(
        ErrorKind::Data, {input.name, header.line},
        "the header passes the limit of 10,000 columns. Split the file, or check its separator");
  }
}

void doubt_header(const CsvHeader& header, const CsvInput& input) {
  if (!header.may_name_by_number) {
    fail_at(ErrorKind::Data, {input.name, header.line},
            "this row has {} and looks like data, so the file may have no header. Say so "
            "with csv: {{header_line: 0}}, or name the header with csv: {{header_line: {}}}",
            excerpt(header.value_like_data), header.line);
  }
  input.note(
      fmt::format("line {} is the header, although it has numbers. If it is data, set "
                  "csv: {{header_line: 0}}",
                  header.line));
}

// A blank cell is named by its place, and a name that is taken gets a number.
std::vector<CsvLayout::Column> columns_of_header(const CsvHeader& header, const CsvInput& input) {
  std::vector<CsvLayout::Column> columns;
  std::set<std::string> names;
  for (const std::string& cell : header.cells) {
    const std::size_t place = columns.size() + 1;
    const bool is_named = input.given.header_line != 0 && !trimmed(cell).empty();
    const std::string wanted =
        is_named ? std::string(trimmed(cell)) : fmt::format("column_{}", place);
    std::string name = wanted;
    for (int copy = 2; !names.insert(name).second; ++copy)
      name = fmt::format("{}_{}", wanted, copy);
    if (name != wanted)
      input.note(fmt::format("the header repeats {}, so column {} is {}", shown(wanted), place,
                             shown(name)));
    const bool is_text = input.is_declared_text && input.is_declared_text(name);
    columns.push_back({.name = name, .is_named = is_named, .spelling = {.is_text = is_text}});
  }
  return columns;
}

}  // namespace

CsvLayout read_csv_columns(std::string_view sample, bool is_whole, const CsvInput& input) {
  const CsvOptions& given = input.given;
  require_table_text(sample, input);
  const CsvHeader header = find_csv_header(sample, is_whole, given, input.expects_tabs);
  require_usable_header(header, sample, is_whole, input);
  const bool has_header = given.header_line != 0;
  CsvLayout layout{.syntax = header.syntax,
                   .first_data_line = has_header ? header.next_line : header.line,
                   .null_values = given.null_values,
                   .keeps_quoted_empty = given.quoted_empty == QuotedEmpty::Text};
  if (header.cells.empty()) return layout;
  if (has_header && header.cells.size() > 1) layout.header_text = header.text;
  if (!header.value_like_data.empty() && !given.header_line) doubt_header(header, input);
  for (const std::string& note : notes_on_header(header, given, !input.hides_fields))
    input.note(note);
  layout.columns = columns_of_header(header, input);
  return layout;
}

}  // namespace stowline
