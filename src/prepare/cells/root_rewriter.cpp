#include "prepare/cells/root_rewriter.hpp"

#include <deque>

#include "schema/names.hpp"

namespace stowline {

void RootRewriter::rebuild(const std::vector<Lane>& lanes, const NewValue& new_value) {
  const LaneInfo& first = lanes.front().info;
  const auto rows = static_cast<std::uint32_t>(reader_->root().rows);
  std::deque<LaneBuilder> builders;
  std::array<LaneBuilder*, kind_count> by_kind{};
  LaneBuilder nulls(Kind::Text, first.column, first.path);
  bool differs = false;
  for (std::uint32_t row = 0; row < rows; ++row) {
    const auto lane = std::ranges::find_if(lanes, [&](const Lane& each) { return each.has(row); });
    if (lane == lanes.end()) continue;
    const Value before = lane->at(row);
    const auto after = new_value(static_cast<std::size_t>(lane - lanes.begin()), row, before);
    differs = differs || !after || after->kind != before.kind;
    if (!after) {
      nulls.add(row, {.text = before.text});
      continue;
    }
    LaneBuilder*& builder = by_kind.at(static_cast<std::size_t>(after->kind));
    if (builder == nullptr) builder = &builders.emplace_back(after->kind, first.column, first.path);
    builder->add(row, *after);
  }
  if (!differs) return;
  rebuilt_.insert(first.column);
  if (!nulls.empty()) null_markers_.push_back(nulls.finish(rows));
  for (LaneBuilder& builder : builders) {
    LaneInfo& info = lanes_.emplace_back(builder.finish(rows)).info;
    for (const Lane& old : lanes)
      info.cut_timestamps += old.info.kind == info.kind ? old.info.cut_timestamps : 0;
  }
}

FinishedLane RootRewriter::unchanged(const LaneInfo& info) const {
  const Lane lane = reader_->lane(reader_->root(), info);
  return {.info = info, .values = {.array = lane.values}, .spellings = {.array = lane.spellings}};
}

Part RootRewriter::write(FileSystem& files, const Path& file) {
  const Part& old = reader_->root();
  if (rebuilt_.empty()) return old;
  for (const LaneInfo& info : old.lanes) {
    if (!rebuilt_.contains(info.column)) lanes_.push_back(unchanged(info));
  }
  for (const LaneInfo& info : old.null_markers) null_markers_.push_back(unchanged(info));

  std::vector<NamedArray> fields;
  // They are listed, as the file may also hold lanes that the part no longer has.
  for (const char* name : {link::id, part_field::source, part_field::line, part_field::element,
                           part_field::named, part_field::nulls}) {
    if (reader_->has_field(old, name))
      fields.push_back({.name = name, .array = reader_->field(old, name)});
  }
  Part part = old;
  part.file = file;
  part.lanes.clear();
  part.null_markers.clear();
  std::set<std::string> named;
  for (FinishedLane& lane : lanes_)
    part.lanes.push_back(lane.move_to(fields, named.insert(lane.info.column).second));
  for (FinishedLane& lane : null_markers_) part.null_markers.push_back(lane.move_to(fields, false));
  const WrittenFile written = write_parquet(files, file, fields);
  part.bytes = written.bytes;
  part.checksum = written.checksum;
  return part;
}

}  // namespace stowline
