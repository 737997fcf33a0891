#pragma once

// Writes a segment's root part again with other values in some of its columns. One thread uses it,
// and the reader must outlive it.

#include <functional>
#include <optional>
#include <set>

#include "normalize/lane_builder.hpp"
#include "prepare/shape/segment_reader.hpp"

namespace stowline {

class RootRewriter {
 public:
  /// Gives what takes the place of a value in one of the column's lanes, or nothing for NULL.
  using NewValue =
      std::function<std::optional<Value>(std::size_t lane, std::int64_t row, const Value&)>;

  explicit RootRewriter(SegmentReader& reader) : reader_(&reader) {}

  /// `lanes` are all those of one column.
  void rebuild(const std::vector<Lane>& lanes, const NewValue& new_value);
  /// The new part, or the old one if no value has changed.
  Part write(FileSystem& files, const Path& file);

 private:
  [[nodiscard]] FinishedLane unchanged(const LaneInfo& info) const;

  SegmentReader* reader_;
  std::set<std::string> rebuilt_;
  std::vector<FinishedLane> lanes_;
  std::vector<FinishedLane> null_markers_;
};

}  // namespace stowline
