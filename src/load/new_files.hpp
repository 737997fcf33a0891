#pragma once

// The first half of `new_files_only`: before anything is read, takes out of a table's input the
// files that a first look has shown to be loaded. That only saves work. The commit decides, in
// file_check.hpp.

#include "base/parallel.hpp"
#include "load/table_input.hpp"

namespace stowline {

/// Whether a load reads the table's list of files. A replace keeps up a list that is there, since
/// the next `new_files_only` would otherwise add the same rows again.
bool looks_at_file_list(const TableOptions& options);

/// Leaves in `input.files` those that must be read, and fills `input.listed`. Refuses a changed
/// file, and a way of writing that would take the rows of the others out of the table.
void choose_new_files(TableInput& input, FileSystem& files, const Workers& workers);

/// Once the files are read: refuses one that no longer has the content that will be recorded.
void require_listed_content(const TableInput& input, const Workers& workers);

/// One warning for all these files, of which there must be some.
std::string warning_of_files(const std::vector<std::string>& names, std::string_view what);
inline constexpr std::string_view changed_and_skipped = "changed since it was loaded, and skipped";

[[noreturn]] void refuse_changed_since_loaded(const std::string& file, const std::string& table);

}  // namespace stowline
