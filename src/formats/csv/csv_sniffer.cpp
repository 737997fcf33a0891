#include "formats/csv/csv_sniffer.hpp"

#include <fmt/ranges.h>

#include <bit>
#include <map>
#include <set>

#include "base/text.hpp"
#include "formats/csv/csv_facts.hpp"
#include "formats/csv/csv_header.hpp"
#include "formats/csv/csv_notes.hpp"
#include "io/memory_stream.hpp"

namespace stowline {
namespace {

class Sniffer {
 public:
  Sniffer(Lookahead& text, const CsvInput& input) : text_(text), input_(input) {}

  CsvLayout run() && {
    // A header of thousands of names may be longer than the usual sample.
    for (std::size_t size = csv_sample_bytes; true; size *= 4) {
      take_sample(size);
      if (is_whole_ || size >= 16 * csv_sample_bytes ||
          std::ranges::count(sample_, '\n') + std::ranges::count(sample_, '\r') > 4)
        break;
    }
    layout_ = read_csv_columns(sample_, is_whole_, input_);
    if (layout_.columns.empty()) return std::move(layout_);
    evidence_.resize(layout_.columns.size());
    gather(std::make_unique<MemoryStream>(sample_), is_whole_, /*until_settled=*/false);
    if (!is_whole_ && !is_settled()) {
      // A pipe cannot be read twice, so as much of it is looked at as memory allows.
      if (!input_.reopen) take_sample(64 * csv_sample_bytes);
      gather(input_.reopen ? input_.reopen() : std::make_unique<MemoryStream>(sample_),
             input_.reopen || is_whole_, /*until_settled=*/true);
    }
    choose_spellings();
    record_proofs();
    return std::move(layout_);
  }

 private:
  void take_sample(std::size_t size) {
    sample_ = text_.peek(size + 1);
    is_whole_ = sample_.size() <= size;
    sample_ = sample_.substr(0, size);
  }

  void gather(std::unique_ptr<ByteStream> text, bool is_whole, bool until_settled) {
    constexpr std::size_t block_bytes = 64 << 10;
    CsvSplitter splitter(std::move(text), layout_.syntax, input_.name);
    splitter.skip_to_line(layout_.first_data_line);
    std::string block;
    std::size_t rows = 0;
    std::size_t last_size = 0;
    while (const auto row = splitter.next()) {
      if (block.size() >= block_bytes) {
        add_evidence(block, std::exchange(rows, 0), until_settled);
        block.clear();
        if (until_settled && is_settled()) return;
      }
      const bool is_usable = !row->is_empty && row->is_sound() && row->cells == evidence_.size() &&
                             !layout_.repeats_header(row->text);
      last_size = is_usable ? row->text.size() + 1 : 0;
      if (is_usable) block.append(row->text).push_back('\n');
      rows += is_usable ? 1 : 0;
    }
    // The last row of a sample may be cut off, in the middle of a number.
    if (!is_whole && last_size > 0)
      return add_evidence(std::string_view(block).substr(0, block.size() - last_size), rows - 1,
                          until_settled);
    add_evidence(block, rows, until_settled);
  }

  void add_evidence(std::string_view block, std::size_t rows, bool only_where_open) {
    if (rows == 0) return;
    const CsvCells cells(block, rows, evidence_.size(), layout_.syntax);
    const auto file_mark = mark_of_file();
    for (std::size_t column = 0; column < evidence_.size(); ++column) {
      if (layout_.columns[column].spelling.is_text ||
          (only_where_open && !is_open(evidence_[column], file_mark)))
        continue;
      for (std::size_t row = 0; row < rows; ++row) {
        const std::string_view cell = cells.at(row, column);
        const bool may_be_null = layout_.null_values
                                     ? layout_.is_listed_null(cell, cells.is_bare(row, column))
                                     : cell == escaped_null || is_null_marker(cell);
        if (!may_be_null) evidence_[column].add(cell);
      }
    }
  }

  // Where semicolons separate, it is mostly because the comma is the decimal mark.
  [[nodiscard]] bool dot_is_point() const { return layout_.syntax.separator != ';'; }

  // Among other text, 1,2 may be a list and 1.2 a version.
  static std::optional<DecimalMark> trusted_mark(const SpellingEvidence& column) {
    return column.has_mostly_numbers() && !column.has_broken_numbers() ? column.proven_mark()
                                                                       : std::nullopt;
  }

  [[nodiscard]] std::optional<DecimalMark> mark_of_file() const {
    if (input_.given.decimal_mark) return input_.given.decimal_mark;
    std::set<DecimalMark> proven;
    for (const SpellingEvidence& column : evidence_) {
      if (const auto mark = trusted_mark(column)) proven.insert(*mark);
    }
    // Among decimal points and separating commas, a quoted 1,2 is a list.
    if (proven.size() == 2 && layout_.syntax.separator == ',') return DecimalMark::Point;
    return proven.size() == 1 ? std::optional(*proven.begin()) : std::nullopt;
  }

  static std::optional<DecimalMark> mark_of(const SpellingEvidence& column,
                                            std::optional<DecimalMark> file_mark) {
    return file_mark ? file_mark : column.proven_mark();
  }

  static bool is_open(const SpellingEvidence& column, std::optional<DecimalMark> file_mark) {
    return !column.has_values() ||
           (column.has_dates() && std::popcount(column.date_formats()) > 1) ||
           (!mark_of(column, file_mark) && !column.two_way_number(/*dot_is_point=*/false).empty());
  }

  [[nodiscard]] bool is_settled() const {
    const auto file_mark = mark_of_file();
    for (std::size_t i = 0; i < evidence_.size(); ++i) {
      const CsvLayout::Column& column = layout_.columns[i];
      if (!column.spelling.is_text && (column.is_named || evidence_[i].has_values()) &&
          is_open(evidence_[i], file_mark))
        return false;
    }
    return true;
  }

  void choose_spellings() {
    const auto file_mark = mark_of_file();
    std::map<std::string, std::vector<std::string>> notes;
    for (std::size_t i = 0; i < evidence_.size(); ++i) {
      const SpellingEvidence& seen = evidence_[i];
      CellSpelling& spelling = layout_.columns[i].spelling;
      if (spelling.is_text) continue;
      spelling.decimal_mark = mark_of(seen, file_mark);
      spelling.dot_is_point = dot_is_point();
      // Where commas separate, another column's quoted 1,2 is too little to make 1.234 a thousand.
      if (layout_.syntax.separator == ',' && spelling.decimal_mark == DecimalMark::Comma &&
          !input_.given.decimal_mark && !seen.proven_mark() &&
          !seen.two_way_number(/*dot_is_point=*/false).empty()) {
        spelling.decimal_mark.reset();
        spelling.dot_is_point = false;
      }
      spelling.spaces_are_empty = seen.has_values() && !seen.has_words();
      spelling.has_mixed_dates = seen.date_formats() == 0;
      spelling.date_formats = spelling.has_mixed_dates                 ? any_date_format
                              : seen.has_dates() || !seen.has_values() ? seen.date_formats()
                                                                       : 0;
      for (const std::string& note : notes_on_column(seen, spelling))
        notes[note].push_back(shown(layout_.columns[i].name));
    }
    for (const auto& [note, names] : notes)
      input_.note(fmt::format("in {}, {}", fmt::join(names, ", "), note));
  }

  // What this file can settle for others, and what it leaves to them.
  void record_proofs() {
    const auto mark = mark_of_file();
    const bool holds_for_all = mark && (input_.given.decimal_mark || mark == DecimalMark::Point ||
                                        layout_.syntax.separator != ',');
    if (holds_for_all) layout_.mark = mark_word(*mark);
    for (std::size_t i = 0; i < evidence_.size(); ++i) {
      const SpellingEvidence& seen = evidence_[i];
      CsvLayout::Column& column = layout_.columns[i];
      if (seen.has_dates()) column.dates = date_formats_to_text(seen.date_formats());
      if (const auto own = trusted_mark(seen); own && !holds_for_all) {
        layout_.mark = mixed_marks;
        column.mark = mark_word(*own);
      } else if (!column.spelling.decimal_mark &&
                 !seen.two_way_number(/*dot_is_point=*/false).empty()) {
        column.mark = open_mark;
      }
    }
  }

  Lookahead& text_;
  const CsvInput& input_;
  std::string_view sample_;
  bool is_whole_ = false;
  CsvLayout layout_;
  std::vector<SpellingEvidence> evidence_;
};

}  // namespace

CsvLayout sniff_csv(Lookahead& text, const CsvInput& input) {
  return Sniffer(text, input).run();
}

bool looks_like_table(std::string_view sample) {
  const CsvHeader header =
      find_csv_header(sample, sample.size() < csv_sample_bytes, {}, /*expects_tabs=*/false);
  const bool has_rows =
      !trimmed(sample.substr(std::min(sample.find_first_of("\r\n"), sample.size()))).empty();
  return header.cells.size() > 1 && header.agreement > 0.5 && has_rows &&
         !trimmed(sample).starts_with('<');
}

}  // namespace stowline
