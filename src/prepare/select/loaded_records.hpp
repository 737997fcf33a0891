#pragma once

// Drops the records that other loads have brought, as the list of loaded files and the cursor tell.

#include "prepare/select/cursor.hpp"

namespace stowline {

/// Only those of the files that another load has brought since the package was made.
void drop_loaded_files(const PrepareContext& context, Verdicts& verdicts);

/// Those, and the records behind the cursor. It counts both kinds in `findings`.
CursorOutcome drop_loaded_records(const PrepareContext& context, const LoadShape& shape,
                                  Verdicts& verdicts, Findings& findings);

}  // namespace stowline
