#pragma once

// Notes which records of a load are written, dropped or removed, without changing the package.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "package/manifest.hpp"

namespace stowline {

/// What becomes of a record.
enum class Verdict : std::uint8_t { Write, Drop, InsertIfAbsent, UpdateIfPresent, Remove };

using SegmentVerdicts = std::vector<Verdict>;

/// A record's place in the load as one number, which rises with the order of records.
struct Position {
  std::size_t segment = 0;
  std::int64_t row = 0;

  [[nodiscard]] std::int64_t packed() const {
    return static_cast<std::int64_t>(segment << 32U) | row;
  }
  static Position unpack(std::int64_t packed) {
    return {static_cast<std::size_t>(packed) >> 32U, packed & 0xFFFFFFFF};
  }
};

/// One byte for each record: all that prepare keeps in memory about a whole load. Threads may
/// change different segments at once.
class Verdicts {
 public:
  explicit Verdicts(const PackedLoad& load, Verdict of_all = Verdict::Write) {
    for (const Segment& segment : load.segments)
      segments_.emplace_back(segment.parts.front().rows, of_all);
  }

  SegmentVerdicts& of(std::size_t segment) { return segments_[segment]; }
  [[nodiscard]] const SegmentVerdicts& of(std::size_t segment) const { return segments_[segment]; }
  Verdict& at(Position position) {
    return segments_.at(position.segment).at(static_cast<std::size_t>(position.row));
  }

  [[nodiscard]] std::int64_t count(Verdict verdict) const {
    std::int64_t total = 0;
    for (const SegmentVerdicts& segment : segments_) total += std::ranges::count(segment, verdict);
    return total;
  }

 private:
  std::vector<SegmentVerdicts> segments_;
};

}  // namespace stowline
