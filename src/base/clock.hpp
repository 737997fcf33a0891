#pragma once

// The time and random bits, and the load ids that are made of both.

#include <cstdint>
#include <string>

namespace stowline {

/// Microseconds since 1970, in UTC.
std::int64_t now_micros();

/// Bits from the operating system's generator.
std::uint64_t random_bits();

/// An id in dlt's form, seconds since 1970 with a fraction, so that ids sort by time. Random
/// digits past the microsecond tell apart machines that start at the same moment.
std::string new_load_id(std::int64_t micros);

}  // namespace stowline
