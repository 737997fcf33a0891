#pragma once

#include "read/chunk.hpp"
#include "read/csv_layout.hpp"

namespace stowline {

/// The rows below the header. Empty ones are passed over, and those of the wrong width are faulty.
std::unique_ptr<RecordSource> open_csv_source(std::unique_ptr<ByteStream> text,
                                              std::shared_ptr<const CsvLayout> layout,
                                              const std::string& name, std::int32_t number);

}  // namespace stowline
