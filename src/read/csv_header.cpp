#include "read/csv_header.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <span>
#include <tuple>

#include "base/text.hpp"
#include "read/cell_spelling.hpp"
#include "read/memory_stream.hpp"

namespace stowline {
namespace {

struct SampleRow {
  std::string text;
  std::int64_t line = 0;
  std::int64_t next_line = 0;
  std::vector<std::string> cells;
  std::size_t width = 0;
  std::size_t filled = 0;
  CsvRow::Quotes quotes = CsvRow::Quotes::None;
  bool is_before_blank = false;
};

using SampleRows = std::vector<SampleRow>;

bool has_content(const std::string& cell) {
  return !trimmed(cell).empty();
}

enum class CellClass : std::uint8_t { Blank, Words, Number, Moment, Truth };

CellClass class_of_cell(const std::string& cell) {
  if (!has_content(cell)) return CellClass::Blank;
  std::string scratch;
  const Kind kind = CellSpelling{.date_formats = any_date_format}.read(cell, scratch).kind;
  if (kind == Kind::Text) return CellClass::Words;
  if (kind == Kind::Bool) return CellClass::Truth;
  return CellSpelling().read(cell, scratch).kind == kind && kind != Kind::DateText &&
                 kind != Kind::TimestampText
             ? CellClass::Number
             : CellClass::Moment;
}

bool is_typed_cell(const std::string& cell) {
  return class_of_cell(cell) > CellClass::Words;
}

bool starts_typed(const SampleRow& row) {
  return !row.cells.empty() && is_typed_cell(row.cells.front());
}

bool has_typed_cell(const SampleRow& row) {
  return std::ranges::any_of(row.cells, is_typed_cell);
}

// The rows that are not empty.
SampleRows sample_rows(std::string_view sample, bool is_whole, CsvSyntax syntax,
                       std::int64_t from_line) {
  constexpr std::size_t most_rows = 64;
  CsvSplitter splitter(std::make_unique<MemoryStream>(sample), syntax, "");
  splitter.skip_to_line(from_line);
  SampleRows rows;
  while (rows.size() < most_rows) {
    const auto row = splitter.next();
    // The sample's last row may be cut off.
    if (!row && !is_whole && rows.size() > 1) rows.pop_back();
    if (!row) break;
    if (row->is_empty && row->is_sound()) {
      if (!rows.empty()) rows.back().is_before_blank = true;
      continue;
    }
    SampleRow& kept = rows.emplace_back(SampleRow{.text = std::string(row->text),
                                                  .line = row->line,
                                                  .next_line = splitter.next_line(),
                                                  .width = row->cells,
                                                  .filled = 1,
                                                  .quotes = row->quotes});
    if (!row->is_sound()) continue;
    const CsvCells cells(row->text, 1, row->cells, syntax);
    for (std::size_t i = 0; i < row->cells; ++i) kept.cells.emplace_back(cells.at(0, i));
    kept.filled = static_cast<std::size_t>(std::ranges::count_if(kept.cells, has_content));
  }
  // Where a blank line follows every row, as after a doubled carriage return, it sets nothing
  // apart.
  if (rows.size() > 2 &&
      std::all_of(rows.begin(), rows.end() - 1, std::mem_fn(&SampleRow::is_before_blank))) {
    for (SampleRow& row : rows) row.is_before_blank = false;
  }
  return rows;
}

// The commonest width, and how many columns the rows of that width use.
std::pair<std::size_t, std::size_t> table_size(const SampleRows& rows) {
  std::map<std::size_t, std::size_t> votes;
  for (const SampleRow& row : rows) votes[row.width] += row.width > 1 ? 4 : 1;
  const std::size_t width = std::ranges::max_element(votes, {}, [](const auto& vote) {
                              return std::pair(vote.second, vote.first);
                            })->first;
  std::vector<bool> used(width);
  for (const SampleRow& row : rows) {
    for (std::size_t i = 0; row.cells.size() == width && i < width; ++i)
      used[i] = used[i] || has_content(row.cells[i]);
  }
  return {width, static_cast<std::size_t>(std::ranges::count(used, true))};
}

// A bank statement starts with an account's details, a blank line, and a table that is wider.
std::optional<std::size_t> header_after_details(const SampleRows& rows) {
  std::size_t widest = 0;
  for (std::size_t i = 0; i + 1 < rows.size(); ++i) {
    const SampleRow& row = rows[i];
    if (i > 0 && rows[i - 1].is_before_blank && row.filled > widest && !has_typed_cell(row) &&
        has_typed_cell(rows[i + 1]) && rows[i + 1].width >= row.filled &&
        rows[i + 1].filled * 2 > widest && row.filled * 2 > rows[i + 1].filled &&
        !row.is_before_blank)
      return i;
    if (row.filled > 1 && starts_typed(row)) break;
    widest = std::max(widest, row.filled);
  }
  return std::nullopt;
}

// Titles are narrower or emptier than the table. What follows them must be a row of names, or else
// the first row stands, and rows that are wider than it are refused.
std::size_t header_index(const SampleRows& rows) {
  const auto [width, used] = table_size(rows);
  const auto is_title = [&](std::size_t i) {
    const SampleRow& row = rows[i];
    if (row.text.starts_with("# ") && rows[i + 1].text.starts_with("# ")) return true;
    // pandas leaves the name of its index blank.
    if (row.width == width && row.filled + 1 == width && !row.cells.empty() &&
        !has_content(row.cells.front()))
      return false;
    const bool names_follow =
        i + 2 < rows.size() && !has_typed_cell(rows[i + 1]) && has_typed_cell(rows[i + 2]);
    return row.filled * 2 <= used ||
           (row.is_before_blank && (row.filled < used || names_follow) &&
            rows[i + 1].filled == used) ||
           (names_follow && (row.filled < used || (row.filled > used && row.width != width)) &&
            rows[i + 1].filled == used);
  };
  std::size_t index = 0;
  while (index + 1 < rows.size() && is_title(index)) ++index;
  const SampleRow& row = rows[index];
  const bool is_set_apart =
      index > 0 && rows[index - 1].is_before_blank && !row.cells.empty() && !starts_typed(row);
  const bool fits = (row.width == width || row.filled == used) && row.filled * 2 > used &&
                    (is_set_apart || !has_typed_cell(row));
  const std::size_t found = fits ? index : 0;
  const auto after_details = header_after_details(rows);
  return after_details && *after_details > found ? *after_details : found;
}

void compare_with_data(const SampleRow& row, const SampleRow* next, CsvHeader& header) {
  if (next != nullptr && next->cells.size() != row.cells.size()) return;
  std::vector<std::string> alike;
  bool all_alike = true;
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    const CellClass own = class_of_cell(row.cells[i]);
    const CellClass below = next != nullptr ? class_of_cell(next->cells[i]) : own;
    if (own == CellClass::Blank || (own != below && below != CellClass::Blank)) {
      all_alike = all_alike && own == CellClass::Blank;
    } else if (own != CellClass::Words) {
      alike.push_back(row.cells[i]);
    }
  }
  if (alike.empty() || (!all_alike && alike.front() != row.cells.front())) return;
  const auto is_year = [](const std::string& cell) {
    return cell.size() == 4 && cell >= "1900" && cell < "2100" &&
           cell.find_first_not_of("0123456789") == std::string::npos;
  };
  header.value_like_data = alike.front();
  header.may_name_by_number =
      !starts_typed(row) && (std::ranges::all_of(alike, is_year) ||
                             (!has_content(row.cells.front()) && alike.front() == "0"));
}

// Some programs end each row with a separator but not the header, and some the reverse.
void allow_last_separator(std::span<const SampleRow> below, CsvHeader& header) {
  const std::size_t width = header.cells.size();
  if (below.size() < 2 || width < 2) return;
  const bool rows_have_it = std::ranges::all_of(below, [&](const SampleRow& row) {
    return row.cells.size() == width + 1 && row.cells.back().empty();
  });
  const bool header_has_it =
      header.cells.back().empty() && std::ranges::all_of(below, [&](const SampleRow& row) {
        return row.cells.size() == width - 1;
      });
  header.differs_in_last_separator = rows_have_it || header_has_it;
  if (header.differs_in_last_separator) header.cells.resize(below.front().cells.size());
}

CsvHeader header_among(const SampleRows& rows, CsvSyntax syntax, bool is_given) {
  if (rows.empty()) return {.syntax = syntax};
  const std::size_t index = is_given ? 0 : header_index(rows);
  const SampleRow& row = rows[index];
  CsvHeader header{syntax, row.cells, row.line, row.next_line};
  header.text = row.text;
  header.is_sound = row.quotes <= CsvRow::Quotes::Sound;
  for (std::size_t i = 0; i < index; ++i) header.titles.push_back(rows[i].text);
  const auto below = std::span(rows).subspan(index + 1);
  allow_last_separator(below, header);
  const auto agreeing = std::ranges::count_if(below, [&](const SampleRow& other) {
    return other.cells.size() == (header.is_sound ? header.cells.size() : row.width);
  });
  header.agreement =
      below.empty() ? 1 : static_cast<double>(agreeing) / static_cast<double>(below.size());
  header.has_typed_rows = std::ranges::any_of(below, has_typed_cell);
  compare_with_data(row, below.empty() ? nullptr : &below.front(), header);
  return header;
}

bool has_space_after_each_separator(const CsvHeader& header) {
  return header.cells.size() > 1 &&
         std::all_of(header.cells.begin() + 1, header.cells.end(),
                     [](const std::string& cell) { return cell.starts_with(' '); });
}

// `name` above `Smith, John` is a header above a value, and no title above a header.
bool is_prose_below_name(const CsvHeader& header) {
  return header.syntax.separator == ',' && header.syntax.is_padded && !header.titles.empty() &&
         !header.has_typed_rows && header.line == std::ssize(header.titles) + 1 &&
         header.titles.front().find(',') == std::string::npos;
}

// Some files never quote, and have cells that start with a quote all the same.
CsvHeader header_with(char separator, std::string_view sample, bool is_whole,
                      std::int64_t from_line, bool is_given) {
  const SampleRows rows = sample_rows(sample, is_whole, {separator}, from_line);
  const CsvHeader quoted = header_among(rows, {separator}, is_given);
  if (separator != ' ' && has_space_after_each_separator(quoted)) {
    const CsvSyntax padded{.separator = separator, .is_padded = true};
    return header_among(sample_rows(sample, is_whole, padded, from_line), padded, is_given);
  }
  const auto broken = std::ranges::count_if(
      rows, [](const SampleRow& row) { return row.quotes > CsvRow::Quotes::Sound; });
  if (separator != '\t' || broken == 0 || rows.front().quotes != CsvRow::Quotes::None)
    return quoted;
  const CsvSyntax plain{separator, false};
  const CsvHeader unquoted =
      header_among(sample_rows(sample, is_whole, plain, from_line), plain, is_given);
  return unquoted.agreement == 1 ? unquoted : quoted;
}

}  // namespace

CsvHeader find_csv_header(std::string_view sample, bool is_whole, const CsvOptions& given,
                          bool expects_tabs) {
  std::string separators = expects_tabs ? "\t;,|" : ";\t,|";
  std::int64_t from_line = 1;
  // Excel's way to name the separator.
  if (sample.size() > 5 && sample.starts_with("sep=") && (sample[5] == '\r' || sample[5] == '\n') &&
      sample[4] != '"' && sample[4] > 0) {
    separators = sample.substr(4, 1);
    from_line = 2;
  }
  if (!given.separator.empty()) separators = given.separator.size() > 1 ? "\t" : given.separator;
  from_line = std::max<std::int64_t>(from_line, given.header_line.value_or(0));

  const auto merit = [](const CsvHeader& header) {
    return std::tuple(header.cells.size() > 1 && header.agreement > 0, header.cells.size() > 1,
                      header.agreement, -header.line, header.cells.size());
  };
  std::optional<CsvHeader> best;
  for (const char separator : separators) {
    if (sample.find(separator) == std::string_view::npos && separators.size() > 1) continue;
    CsvHeader header =
        header_with(separator, sample, is_whole, from_line, given.header_line.has_value());
    if (separators.size() > 1 && is_prose_below_name(header)) continue;
    if (!best || merit(header) > merit(*best)) best = std::move(header);
  }
  if (best && (best->cells.size() > 1 || separators.size() == 1 || !best->is_sound)) return *best;
  // One column, in which a comma is part of the value.
  return header_with(no_separator, sample, is_whole, from_line, given.header_line.has_value());
}

}  // namespace stowline
