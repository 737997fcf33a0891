#include "formats/normalizer.hpp"

#include <fmt/format.h>

#include "formats/chunk_reader.hpp"
#include "io/text_stream.hpp"

namespace stowline {

Normalizer::Normalizer(ShapeRules rules, std::vector<std::string> sources,
                       std::vector<std::string> paths, FileSystem& files, const Path& stem,
                       NormalizeSettings settings)
    : rules_(std::move(rules)),
      file_fields_(rules_, std::move(paths)),
      stem_(stem),
      settings_(std::move(settings)),
      reading_{
          .files = files,
          .options = {.format = rules_.options().format,
                      .records_path = rules_.options().records_path,
                      .csv = rules_.options().csv,
                      .layout = rules_.options().layout,
                      .encoding = rules_.options().encoding,
                      .is_declared_text = std::bind_front(&ShapeRules::is_declared_text, &rules_),
                      .is_left_out = std::bind_front(&ShapeRules::is_left_out, &rules_),
                      .hides_fields = hides_fields(rules_.options())},
          .stop = settings_.workers.stop,
          .spool = settings_.spool.empty() ? Path(stem.string() + ".spool") : settings_.spool},
      rejects_(files, rules_.options().rejects),
      load_{.table = rules_.root(), .sources = std::move(sources)} {}

void Normalizer::read_files(const std::vector<InputFile>& inputs) {
  if (!reading_.options.encoding.empty()) require_known_encoding(reading_.options.encoding);
  if (inputs.empty()) return;
  ChunkReader reader(inputs, reading_, settings_.chunk_bytes);
  run_jobs(settings_.workers, [&]() -> Job {
    try {
      auto chunk = reader.next();
      return chunk ? job_for(std::move(*chunk)) : nullptr;
    } catch (const Error& error) {
      if (!reading_.options.hides_fields) throw;
      throw Error(error.kind(), without_excerpts(error.reason()), error.location(), error.retry());
    }
  });
  load_.empty_standard_input = reader.saw_empty_standard_input();
}

void Normalizer::read_copies(const std::vector<RecordCopy>& copies) {
  auto next = copies.begin();
  run_jobs(settings_.workers, [&]() -> Job {
    return next == copies.end() ? nullptr : job_for(read_record_copy(reading_.files, *next++));
  });
}

Job Normalizer::job_for(Chunk chunk) {
  chunk.seal();
  return [this, index = started_++, records = std::move(chunk)] {
    const std::string stem = fmt::format("{}-{:06}", stem_.string(), index);
    if (auto copy = settings_.copies_records
                        ? write_record_copy(reading_.files, stem + "-records.parquet", records)
                        : std::nullopt) {
      const std::scoped_lock lock(mutex_);
      copies_.emplace(index, std::move(*copy));
    }
    collect(index, pack_chunk(records, {.rules = rules_,
                                        .sources = load_.sources,
                                        .file_fields = file_fields_,
                                        .files = reading_.files,
                                        .stem = stem,
                                        .ids = RowIds(seed_, index),
                                        .use = settings_.part_use}));
  };
}

std::vector<RecordCopy> Normalizer::copies() const {
  std::vector<RecordCopy> all;
  if (copies_.size() < started_) return all;
  for (const auto& [index, copy] : copies_) all.push_back(copy);
  return all;
}

// Chunks finish in any order, and are taken in as they were read.
void Normalizer::collect(std::size_t index, PackedChunk finished) {
  const std::scoped_lock lock(mutex_);
  waiting_.emplace(index, std::move(finished));
  std::int64_t rows = 0;
  while (auto next = waiting_.extract(collected_)) {
    PackedChunk& chunk = next.mapped();
    for (WrittenSegment& written : chunk.segments) {
      for (const Part& part : written.segment.parts) rows += part.rows;
      load_.add_tables(written.tables);
      load_.segments.push_back(std::move(written.segment));
    }
    for (const KeyOrigin& key : chunk.keys) load_.add_key(key, rules_.options().compat);
    for (const RecordWarning& warning : chunk.warnings) add_warning(warnings_, warning);
    if (chunk.rejected > 0 && settings_.write_rejects) rejects_.add(chunk.rejects);
    for (const auto& [source, note] : chunk.assumed)
      assumptions_.add(load_.sources.at(static_cast<std::size_t>(source)), note);
    for (const auto& [column, count] : chunk.folder_values) own_values_[column] -= count;
    load_.rejected += chunk.rejected;
    load_.non_finite += chunk.non_finite;
    ++collected_;
  }
  const std::int64_t bytes = reading_.bytes_read;
  if (settings_.on_chunk) settings_.on_chunk(bytes - std::exchange(bytes_told_, bytes), rows);
}

PackedLoad Normalizer::finish() {
  for (const auto& [text, first, records] : warnings_) {
    load_.warnings.push_back(
        fmt::format("{}: {}{}", first.describe(), text,
                    records > 1 ? fmt::format(" ({} records in all)", records) : ""));
  }
  std::vector<std::string> loaded_paths;
  loaded_paths.reserve(load_.keys.size());
  for (const auto& [column, key] : load_.keys) loaded_paths.push_back(key.path);
  std::ranges::move(rules_.hiding().watch().warnings(loaded_paths),
                    std::back_inserter(load_.warnings));
  load_.options = rules_.options();
  if (!load_.options.rejects.empty())
    load_.rejects_file = std::filesystem::absolute(load_.options.rejects);
  std::ranges::move(reading_.warnings.lines(), std::back_inserter(load_.warnings));
  reading_.csv_facts.write_to(load_, rules_);
  load_.source_paths = file_fields_.paths();
  for (auto& [column, count] : own_values_) {
    for (const Segment& segment : load_.segments) {
      for (const LaneInfo& lane : segment.parts.front().lanes)
        count += lane.column == column ? lane.values : 0;
    }
    if (count == 0) load_.folder_columns.push_back(column);
  }
  load_.assumed = reading_.assumptions.lines();
  std::ranges::move(assumptions_.lines(), std::back_inserter(load_.assumed));
  return std::move(load_);
}

}  // namespace stowline
