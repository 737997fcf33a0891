#pragma once

// The first step of reading a CSV file: its syntax and the names of its columns, from the header
// that csv_header.hpp finds. Text that is no table is refused here, and so is a doubtful header.

#include <functional>

#include "formats/csv/csv_layout.hpp"
#include "stowline/options.hpp"

namespace stowline {

struct CsvInput {
  std::string name;
  CsvOptions given;
  /// Whether a hint says what a column's cells are. Unset, none does.
  std::function<bool(const std::string&)> is_declared_text;
  bool expects_tabs = false;
  /// A title may hold what is hidden, and is then not quoted.
  bool hides_fields = false;
  /// Takes what was assumed, for the report.
  std::function<void(const std::string&)> note;
  /// Gives the text once more, where that can be done.
  std::function<std::unique_ptr<ByteStream>()> reopen;
};

/// A layout that does not yet say how its columns write their values. `sample` is the start of the
/// text, and `is_whole` says that it is all.
CsvLayout read_csv_columns(std::string_view sample, bool is_whole, const CsvInput& input);

}  // namespace stowline
