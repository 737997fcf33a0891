#include "prepare/select/loaded_records.hpp"

#include "prepare/select/late_package.hpp"
#include "prepare/shape/segment_reader.hpp"

namespace stowline {

void drop_loaded_files(const PrepareContext& context, Verdicts& verdicts) {
  if (context.dropped_sources.empty()) return;
  for_each_index(context.workers(), context.load.segments.size(), [&](std::size_t index) {
    SegmentReader reader(context.files, context.load, index);
    for (std::int64_t row = 0; row < reader.root().rows; ++row) {
      if (context.dropped_sources.at(reader.source_of(row)))
        verdicts.of(index)[row] = Verdict::Drop;
    }
  });
}

CursorOutcome drop_loaded_records(const PrepareContext& context, const LoadShape& shape,
                                  Verdicts& verdicts, Findings& findings) {
  drop_loaded_files(context, verdicts);
  const std::int64_t in_loaded_files = verdicts.count(Verdict::Drop);
  findings.count("loaded_before", in_loaded_files);
  if (!context.options().incremental) return {};
  CursorOutcome cursor = apply_cursor(context, shape, verdicts, findings);
  rescue_passed_records(context, shape, verdicts);
  findings.count("behind_cursor", verdicts.count(Verdict::Drop) - in_loaded_files);
  return cursor;
}

}  // namespace stowline
