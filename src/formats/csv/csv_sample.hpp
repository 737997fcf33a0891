#pragma once

// The first rows of a CSV file, and which of them is its header.

#include <string>
#include <vector>

#include "formats/csv/csv_rows.hpp"

namespace stowline {

struct SampleRow {
  std::string text;
  std::int64_t line = 0;
  std::int64_t next_line = 0;
  /// None if its quotes are not sound. `width` counts them even so.
  std::vector<std::string> cells;
  std::size_t width = 0;
  /// How many cells are not blank.
  std::size_t filled = 0;
  CsvRow::Quotes quotes = CsvRow::Quotes::None;
  bool is_before_blank = false;
};

using SampleRows = std::vector<SampleRow>;

enum class CellClass : std::uint8_t { Blank, Words, Number, Moment, Truth };

CellClass class_of_cell(const std::string& cell);
bool has_content(const std::string& cell);
// A typed cell is a number, a date or a truth value.
bool starts_typed(const SampleRow& row);
bool has_typed_cell(const SampleRow& row);

/// The rows that are not empty.
SampleRows sample_rows(std::string_view sample, bool is_whole, CsvSyntax syntax,
                       std::int64_t from_line);

/// Whether the first row can be the header and a title alike, so that either guess may lose a row.
/// `index` is what `header_index` found.
bool is_header_in_doubt(const SampleRows& rows, std::size_t index);

/// The first row that is no title. There must be a row.
std::size_t header_index(const SampleRows& rows);

}  // namespace stowline
