#include "normalize/normalize.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "normalize/json_walker.hpp"
#include "normalize/segment_writer.hpp"

namespace stowline {
namespace {

struct ChunkResult {
  std::vector<WrittenSegment> segments;
  std::string rejects;
  std::int64_t rejected = 0;
  std::int64_t non_finite = 0;
};

// JSON must be UTF-8, and a rejected record may not be: then its bytes are kept in hex.
std::string reject_line(const Location& place, const std::string& reason, std::string_view record) {
  return fmt::format(
      "{{\"file\":{},\"line\":{},{}\"reason\":{},{}}}\n", json_quoted(place.file), place.line,
      place.record > 0 ? fmt::format("\"record\":{},", place.record) : "", json_quoted(reason),
      is_utf8(record) ? "\"text\":" + json_quoted(record)
                      : "\"hex\":" + json_quoted(to_hex(record)));
}

class Normalizer {
 public:
  Normalizer(const std::vector<std::string>& inputs, const ShapeRules& rules, FileSystem& files,
             const Path& stem, const NormalizeSettings& settings)
      : rules_(rules),
        files_(files),
        stem_(stem),
        settings_(settings),
        reader_(files, inputs, rules.options(), settings.chunk_bytes, settings.workers.stop),
        load_{.table = rules.root(), .options = rules.options()} {
    for (const std::string& input : inputs) load_.sources.push_back(source_name(input));
  }

  PackedLoad run() && {
    std::size_t chunks = 0;
    run_jobs(settings_.workers, [&]() -> Job {
      auto chunk = reader_.next();
      if (!chunk) return nullptr;
      return [this, index = chunks++, records = std::move(*chunk)] {
        collect(index, process(index, records));
      };
    });
    load_.empty_standard_input = reader_.saw_empty_standard_input();
    return std::move(load_);
  }

 private:
  [[nodiscard]] ChunkResult process(std::size_t index, const Chunk& chunk) const {
    ChunkResult result;
    JsonWalker walker;
    RowIds ids(seed_, index);
    auto segment = std::make_unique<SegmentBuilder>(rules_);
    const auto flush = [&] {
      if (segment->places().empty()) return;
      const Path stem = fmt::format("{}-{:06}-{}", stem_.string(), index, result.segments.size());
      result.segments.push_back(write_segment(*segment, ids, files_, stem));
      segment = std::make_unique<SegmentBuilder>(rules_);
    };
    for (const Chunk::Record& record : chunk.records) {
      add(std::string_view(chunk.text).substr(record.offset, record.size), record.place, walker,
          *segment, result);
      if (segment->places().size() % 16 == 0 && segment->is_full()) flush();
    }
    flush();
    result.non_finite = walker.non_finite();
    return result;
  }

  void add(std::string_view text, const Place& place, JsonWalker& walker, SegmentBuilder& segment,
           ChunkResult& result) const {
    const auto location = [&] {
      return Location{load_.sources[static_cast<std::size_t>(place.source)], place.line,
                      place.element};
    };
    try {
      while (!text.empty()) text = walker.add_record(text, place, segment);
    } catch (const BadRecord& bad) {
      Location fault = location();
      if (bad.at != nullptr)
        fault.line +=
            std::count(&text.front(), std::clamp(bad.at, &text.front(), &text.back()), '\n');
      if (rules_.options().rejects.empty()) {
        fail_at(ErrorKind::Data, fault, "{}{}", bad.reason,
                bad.reason.starts_with("broken JSON")
                    ? ". Mend it, or set bad records aside with rejects: FILE"
                    : "");
      }
      result.rejects += reject_line(fault, bad.reason, trimmed(text));
      ++result.rejected;
    } catch (const Error& error) {
      throw Error(error.kind(), error.reason(), location());
    }
  }

  // Chunks finish in any order, and are taken in as they were read.
  void collect(std::size_t index, ChunkResult finished) {
    const std::scoped_lock lock(mutex_);
    waiting_.emplace(index, std::move(finished));
    while (auto next = waiting_.extract(collected_)) {
      ChunkResult& result = next.mapped();
      for (WrittenSegment& written : result.segments) {
        load_.add_tables(written.tables);
        load_.segments.push_back(std::move(written.segment));
      }
      // Appending keeps the records that earlier loads set aside.
      if (result.rejected > 0 && settings_.write_rejects) {
        files_.append(rules_.options().rejects, result.rejects);
        files_.sync(rules_.options().rejects);
      }
      load_.rejected += result.rejected;
      load_.non_finite += result.non_finite;
      ++collected_;
    }
  }

  const ShapeRules& rules_;
  FileSystem& files_;
  const Path& stem_;
  const NormalizeSettings& settings_;
  RowIds::Seed seed_ = RowIds::Seed::random();
  ChunkReader reader_;

  std::mutex mutex_;
  PackedLoad load_;
  std::map<std::size_t, ChunkResult> waiting_;
  std::size_t collected_ = 0;
};

}  // namespace

PackedLoad normalize(const std::vector<std::string>& inputs, const ShapeRules& rules,
                     FileSystem& files, const Path& stem, const NormalizeSettings& settings) {
  return Normalizer(inputs, rules, files, stem, settings).run();
}

}  // namespace stowline
