#pragma once

// A Parquet file that Arrow wrote also says how each column was laid out in memory, and Arrow's
// reader restores that. It fails at a nested dictionary in more than one row group, and at a null
// among lists of a fixed size.

#include <parquet/metadata.h>

namespace stowline {

/// Changes the file's metadata, in memory, to ask for plain values and lists in those places.
void simplify_stored_layouts(parquet::FileMetaData& metadata);

}  // namespace stowline
