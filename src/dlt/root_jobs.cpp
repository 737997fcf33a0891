#include "dlt/root_jobs.hpp"

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "dlt/job_options.hpp"
#include "dlt/row_typer.hpp"
#include "dlt/segment_settler.hpp"
#include "dlt/table_growth.hpp"
#include "schema/dlt_ids.hpp"

namespace stowline {
namespace {

Layout job_layout(const JobSurvey& survey, const JobTable& root) {
  const bool has_links =
      root.target_of(link::id) != nullptr && root.target_of(link::load_id) != nullptr;
  const bool empties_frames = !survey.has_json_rows && root.has_seen_data() && !has_links;
  return survey.frame_nested || empties_frames ? Layout::AsIs : Layout::Linked;
}

bool hashes_primary_key(const TableOptions& options) {
  return options.layout == Layout::Linked && dlt_root_id(options) == DltRootId::KeyHash;
}

[[noreturn]] void refuse_job_nulls(const JobTable& table, const std::string& column) {
  fail(ErrorKind::Data, "the column {}.{} needs a value in every row", table.name, column);
}

JobHints gained_columns_json(const JobTable& table) {
  JobHints columns = JobHints::array();
  for (const GainedColumn& column : table.gained) {
    columns.push_back({{"name", column.name},
                       {"data_type", name_of(column.type)},
                       {"variant_of", null_if_empty(column.variant_of)}});
  }
  return columns;
}

// dlt names these otherwise, or not at all.
void refuse_odd_key(const KeyOrigin& key) {
  const std::string last = key.path.substr(key.path.rfind('.') + 1);
  const bool has_no_name = last.find_first_not_of("_ \t\r\n") == std::string::npos &&
                           (last.find("__") != std::string::npos ||
                            (key.column.empty() && key.table.ends_with("_empty")));
  const auto has = [&](const char* space) { return key.path.find(space) != std::string::npos; };
  if (has_no_name ||
      std::ranges::any_of(std::array{"\x1c", "\x1d", "\x1e", "\x1f", "\u0085", "\u2028", "\u2029"},
                          has))
    fail(ErrorKind::Data, "only dlt can name the key {}", shown(key.path));
}

}  // namespace

RootJobs::RootJobs(const JobRun& run, const std::string& table, std::vector<InputFile> jobs)
    : run_(run),
      jobs_(std::move(jobs)),
      survey_(survey_jobs(run.files, jobs_)),
      root_(run.schema.open_root(table)),
      options_(job_options(run.schema, root_, job_layout(survey_, root_), run.created_at)) {
  if (survey_.frame_nested && has_hint(root_.hints, "file_format") &&
      root_.hints.at("file_format") != "parquet")
    fail(ErrorKind::Data, "dlt would convert the frames to {}", root_.hints["file_format"].dump());
}

std::string RootJobs::suffix_of(const JobTable& table) const {
  return &table == &root_ ? "" : table.name.substr(root_.name.size() + 2);
}

bool RootJobs::discards_rows() const {
  return !survey_.frame_nested &&
         std::ranges::any_of(run_.schema.family(root_.name), [&](const JobTable* table) {
           const SchemaContract contract = run_.schema.contract_of(*table);
           return contract.columns == ContractMode::DiscardRow ||
                  contract.data_type == ContractMode::DiscardRow;
         });
}

PackedLoad RootJobs::pack(const Path& stem) const {
  const DltReading reading{.prefers_json =
                               [this](const std::string& column) {
                                 return run_.schema.preferred_type(column) == PyType::Json;
                               },
                           .keeps_nulls = discards_rows()};
  std::vector<std::string> sources(jobs_.size());
  std::ranges::transform(jobs_, sources.begin(), &InputFile::name);
  Normalizer normalizer(ShapeRules(root_.name, options_, {}, reading), std::move(sources), {},
                        run_.files, stem, run_.settings);
  if (survey_.has_json_rows || survey_.frame_nested) normalizer.read_files(jobs_);
  PackedLoad load = normalizer.finish();
  if (load.non_finite > 0) fail(ErrorKind::Data, "there is NaN or Infinity in JSON");
  for (const auto& [place, key] : load.keys) refuse_odd_key(key);
  return load;
}

void RootJobs::open_tables(const PackedLoad& load) {
  std::map<std::string, const PackedTable*> parents_first;
  for (const PackedTable& packed : load.tables) parents_first[packed.name] = &packed;
  for (const auto& [suffix, packed] : parents_first) {
    if (suffix.empty()) continue;
    run_.schema.nested_table(table_name(root_.name, suffix),
                             table_name(root_.name, packed->parents.front()));
  }
  for (const Segment& segment : load.segments) {
    for (const Part& part : segment.parts) {
      for (const LaneInfo& lane : part.lanes) {
        if (lane.values > 0 && lane.kind != Kind::Ambiguous)
          valued_.emplace(part.table, lane.column);
      }
    }
  }
}

// For an empty job, dlt normalizes a record with no fields, and writes nothing.
void RootJobs::make_table_for_empty_job() {
  if (hashes_primary_key(options_)) fail(ErrorKind::Data, "an empty job has no key to hash");
  std::vector<GainedColumn> wanted;
  for (const char* name : {link::load_id, link::id}) {
    if (root_.target_of(name) == nullptr) wanted.push_back({.name = name});
  }
  if (!wanted.empty() && !grow_table(run_.schema, root_, wanted))
    fail(ErrorKind::Data, "the contract discards the table that an empty job asks for");
}

void RootJobs::check_columns(const PackedLoad& load, const JobTable& table) const {
  const std::string suffix = suffix_of(table);
  std::map<std::string, std::int64_t> values;
  for (const Segment& segment : load.segments) {
    if (const Part* part = find_by(segment.parts, &Part::table, suffix)) {
      for (const LaneInfo& lane : part->lanes) values[lane.column] += lane.values;
    }
  }
  const std::int64_t rows = load.rows_of(suffix);
  for (const auto& [name, column] : table.columns) {
    if (column.target && is_reserved_column(name, options_.layout)) {
      const PyType own = link_column_type(name);
      const bool is_gained = find_by(table.gained, &GainedColumn::name, name) != nullptr;
      if (column.target->type != own ||
          (is_gained && run_.schema.preferred_type(name).value_or(own) != own))
        fail(ErrorKind::Data, "the schema gives {}.{} another type", table.name, name);
      continue;
    }
    const bool is_key = suffix.empty() && (contains(options_.primary_key, name) ||
                                           contains(options_.merge_key, name));
    // dlt's SQL text can change a double's last digit, and the stored key would then be another.
    if (is_key && column.target && column.target->type == PyType::Double &&
        options_.write_disposition.disposition == Disposition::Merge && !survey_.frame_nested)
      fail(ErrorKind::Data, "the key {}.{} is a double, which dlt may round", table.name, name);
    if (column.is_nullable() ? is_key && !column.target : !column.target || values[name] < rows)
      refuse_job_nulls(table, name);
  }
}

std::set<std::string> RootJobs::null_columns(const PackedLoad& load, const JobTable& table) const {
  std::set<std::string> names = survey_.null_columns;
  const std::string suffix = suffix_of(table);
  if (const PackedTable* packed = find_by(load.tables, &PackedTable::name, suffix))
    names.insert(packed->columns.begin(), packed->columns.end());
  std::erase_if(names, [&](const std::string& name) {
    return table.target_of(name) != nullptr || valued_.contains({suffix, name});
  });
  for (const std::string& name : names) {
    if (!survey_.frame_nested && !table.columns.contains(name) &&
        run_.schema.has_default_hint("not_null", name))
      refuse_job_nulls(table, name);
  }
  return names;
}

void RootJobs::declare_all(PackedLoad& load) const {
  load.options = options_;
  load.keys.clear();
  load.warnings.clear();
  std::erase_if(load.tables, [&](const PackedTable& packed) {
    return !packed.name.empty() && load.rows_of(packed.name) == 0;
  });
  for (PackedTable& packed : load.tables) {
    const JobTable& table = run_.schema.table(table_name(root_.name, packed.name));
    std::erase_if(packed.parents,
                  [&](const std::string& parent) { return load.rows_of(parent) == 0; });
    packed.columns = table.order;
    std::erase_if(packed.columns, [&](const std::string& name) {
      return table.target_of(name) == nullptr || is_reserved_column(name, options_.layout);
    });
  }
}

std::optional<PackedLoad> RootJobs::normalize(const Path& stem, JobHints& tables) {
  PackedLoad load = pack(stem);
  open_tables(load);
  const bool adds_id = survey_.frame_nested && run_.add_dlt_id;
  if (adds_id && valued_.contains({"", link::id}))
    fail(ErrorKind::Data, "add_dlt_id is set, and a frame has a _dlt_id of its own");
  if (adds_id && root_.target_of(link::id) == nullptr)
    run_.schema.add_column(root_, {.name = link::id});
  settle_segments({.schema = run_.schema,
                   .files = run_.files,
                   .workers = run_.settings.workers,
                   .load_id = run_.load_id,
                   .frame_nested = survey_.frame_nested,
                   .adds_id = adds_id,
                   .is_ordered = discards_rows()},
                  load);
  if (load.records() == 0 && survey_.has_empty_job && !root_.has_seen_data())
    make_table_for_empty_job();
  const bool has_job = load.records() > 0 || survey_.has_empty_job || root_.has_seen_data() ||
                       survey_.frame_nested.has_value();

  const auto hashed_key = options_.primary_key;
  options_ = job_options(run_.schema, root_, options_.layout, run_.created_at);
  if (hashes_primary_key(options_) && options_.primary_key != hashed_key)
    fail(ErrorKind::Data, "a default hint changes the primary key that ids are made of");
  for (const JobTable* table : run_.schema.family(root_.name)) {
    const std::int64_t rows = load.rows_of(suffix_of(*table));
    const bool is_written = table == &root_ ? has_job : rows > 0;
    if (!is_written && table->gained.empty()) continue;
    if (is_written) check_columns(load, *table);
    tables.push_back({{"name", table->name},
                      {"root", root_.name},
                      {"parent", null_if_empty(table->parent)},
                      {"rows", rows},
                      {"has_job", is_written},
                      {"new_columns", gained_columns_json(*table)},
                      {"null_columns", null_columns(load, *table)}});
  }
  if (!has_job) return std::nullopt;
  declare_all(load);
  return load;
}

}  // namespace stowline
