#include "formats/csv/csv_notes.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace stowline {
namespace {

std::string sign_note(const SpellingEvidence& seen) {
  return seen.has_bookkeepers_signs() && seen.has_mostly_numbers()
             ? "an amount in brackets or before a minus is negative"
             : "";
}

std::string word_note(const SpellingEvidence& seen) {
  if (seen.first_word().empty() || !seen.has_mostly_numbers()) return {};
  return fmt::format(
      "{} stands among numbers and is text. If it means NULL, list it in csv: {{null_values: "
      "[...]}}",
      shown(seen.first_word()));
}

std::string number_note(const SpellingEvidence& seen, const CellSpelling& spelling) {
  const std::string& two_way = seen.two_way_number(spelling.dot_is_point);
  if (!spelling.decimal_mark && !two_way.empty()) {
    return fmt::format(
        "{} reads two ways, and stays text unless other files or earlier loads settle it. Say "
        "which with csv: "
        "{{decimal_mark: point}} or comma",
        shown(two_way));
  }
  const DecimalMark mark = spelling.decimal_mark.value_or(DecimalMark::Point);
  if (!seen.depends_on(mark)) return {};
  return mark == DecimalMark::Comma ? "numbers have a decimal comma, as in 1.234,5"
                                    : "numbers have thousands separators, as in 1,234.5";
}

std::string date_note(const SpellingEvidence& seen) {
  if (!seen.has_dates()) return {};
  if (seen.date_formats() == 0) return "dates are written in several ways and stay text";
  if (seen.two_way_date().empty())
    return fmt::format("dates are written {}", first_date_format(seen.date_formats()));
  return fmt::format(
      "{} reads two ways, and stays text unless other files or earlier loads settle it. Say which "
      "with a hint such "
      "as {{data_type: date, "
      "format: \"{}\"}}",
      shown(seen.two_way_date()), first_date_format(seen.date_formats()));
}

}  // namespace

std::string_view escape_advice(std::string_view row, CsvSyntax syntax) {
  const auto has_escaped = [&](char c) {
    return row.find(std::string{'\\', c}) != std::string_view::npos;
  };
  return !syntax.escapes &&
                 (has_escaped('"') || has_escaped(syntax.separator) || row.ends_with('\\'))
             ? " (if a backslash escapes what follows it, set csv: {escape: backslash})"
             : "";
}

std::vector<std::string> notes_on_header(const CsvHeader& header, const CsvOptions& given,
                                         bool quotes_title) {
  std::vector<std::string> notes;
  const char separator = header.syntax.separator;
  if (given.separator.empty()) {
    notes.emplace_back(separator == no_separator
                           ? "there is one column"
                           : "the separator is " +
                                 (separator == '\t' ? "a tab" : shown({&separator, 1})));
  }
  if (!header.syntax.quoting) notes.emplace_back("quotes are part of the text");
  if (header.syntax.is_padded) notes.emplace_back("spaces after a separator are left out");
  if (header.differs_in_last_separator)
    notes.emplace_back("a separator at the end of a line starts no column");
  if (header.titles.empty()) return notes;
  notes.emplace_back(
      fmt::format("the header is on line {}, and {} above it {} left out", header.line,
                  header.titles.size() == 1
                      ? "the title" + (quotes_title ? ' ' + shown(header.titles.front()) : "")
                      : fmt::format("{} lines of titles", header.titles.size()),
                  header.titles.size() == 1 ? "is" : "are"));
  return notes;
}

std::vector<std::string> notes_on_column(const SpellingEvidence& seen,
                                         const CellSpelling& spelling) {
  std::vector notes = {number_note(seen, spelling), date_note(seen), sign_note(seen),
                       word_note(seen)};
  std::erase(notes, "");
  return notes;
}

}  // namespace stowline
