#pragma once

// Fingerprints of records, which scd2 and cursors store. They depend on the values and their
// places, and not on the order of keys, on nulls, or on how a number or a moment is spelled.

#include <string>
#include <vector>

#include "base/fingerprint.hpp"
#include "prepare/segment_reader.hpp"

namespace stowline {

/// For each record of the segment, a fingerprint of all its values, nested rows included.
std::vector<Fingerprint> content_hashes(SegmentReader& reader);

/// For each record, a fingerprint of these root columns.
std::vector<Fingerprint> key_hashes(SegmentReader& reader, const std::vector<std::string>& columns);

}  // namespace stowline
