#pragma once

// Rows for the bookkeeping tables that may be too many for a statement. They are written as Parquet
// files whose names start with `stem`, and added to those that are `staged` for their table.

#include "base/file_system.hpp"
#include "ledger/snapshot.hpp"
#include "package/manifest.hpp"

namespace stowline {

/// For `_stowline_cursors`.
void add_cursor_rows(FileSystem& files, const Path& stem, const std::string& root,
                     const Cursor& cursor, StagedTable& staged);

/// For `_stowline_files`. `turn` is the number of receipts that the root has had.
void add_file_rows(FileSystem& files, const Path& stem, const std::string& root, std::int64_t turn,
                   const std::vector<const LoadedFile*>& loaded, StagedTable& staged);

}  // namespace stowline
