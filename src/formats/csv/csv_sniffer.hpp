#pragma once

// Works out how a CSV file is written, where the options do not say: its separator, its header, and
// each column's decimal mark and date format.

#include "formats/csv/csv_columns.hpp"
#include "io/lookahead.hpp"

namespace stowline {

inline constexpr std::size_t csv_sample_bytes = 256 << 10;

/// Finds how a CSV file is written from its start, which stays unread in `text`. Where that leaves
/// a column's numbers or dates open, the rest of the file is asked.
CsvLayout sniff_csv(Lookahead& text, const CsvInput& input);

/// Whether text starts with a header and rows of the same width, which is more than one.
bool looks_like_table(std::string_view sample);

}  // namespace stowline
