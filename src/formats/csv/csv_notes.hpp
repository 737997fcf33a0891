#pragma once

// What was assumed of a CSV file, in the words of the report.

#include "formats/csv/cell_spelling.hpp"
#include "formats/csv/csv_header.hpp"

namespace stowline {

/// What to add to the refusal of a row that an escape may have broken. Empty for any other.
std::string_view escape_advice(std::string_view row, CsvSyntax syntax);

std::vector<std::string> notes_on_header(const CsvHeader& header, const CsvOptions& given,
                                         bool quotes_title);
std::vector<std::string> notes_on_column(const SpellingEvidence& seen,
                                         const CellSpelling& spelling);

}  // namespace stowline
