// dlt's normalize step for a whole package: all of it is sealed, or all of it is left to dlt.

#include "base/fail.hpp"
#include "base/text.hpp"
#include "dlt/root_jobs.hpp"
#include "dlt/table_growth.hpp"
#include "load/budget.hpp"
#include "load/public_call.hpp"
#include "package/new_folder.hpp"
#include "package/package.hpp"
#include "stowline/dlt.hpp"

namespace stowline {
namespace {

class ExtractNormalizer {
 public:
  ExtractNormalizer(FileSystem& files, const DltExtract& extract, const RunOptions& options)
      : files_(files),
        extract_(extract),
        budget_(options),
        jobs_(list_jobs(files, extract.folder)) {}

  JobHints answer(const Path& out) {
    try {
      return {{"status", "normalized"}, {"tables", normalize(out)}};
    } catch (const FrozenJob& frozen) {
      return {{"status", "frozen"},
              {"table", frozen.table},
              {"column", null_if_empty(frozen.column)},
              {"entity", frozen.entity}};
    } catch (const JobHints::exception& error) {
      return declined(
          fmt::format("the schema or the package is not as expected: {}", error.what()));
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Data && error.kind() != ErrorKind::Usage) throw;
      return declined(error.reason());
    }
  }

 private:
  [[nodiscard]] JobHints declined(const std::string& reason) const {
    return {{"status", "declined"}, {"declined", JobHints::object({{table_, reason}})}};
  }

  JobHints normalize(const Path& out) {
    JobSchema schema(files_.read(extract_.schema), extract_);
    const JobRun run{
        .schema = schema,
        .files = files_,
        .settings = {.workers = budget_.workers(), .chunk_bytes = budget_.chunk_bytes()},
        .load_id = std::filesystem::canonical(extract_.folder).filename().string(),
        .created_at = extraction_time(files_, extract_.folder),
        .add_dlt_id = extract_.add_dlt_id};
    std::map<std::string, RootJobs> roots;
    for (const auto& [table, jobs] : jobs_) roots.try_emplace(table_ = table, run, table, jobs);
    Manifest manifest{.package_id = run.load_id, .created_at = run.created_at};
    JobHints tables = JobHints::array();
    for (auto& [table, root] : roots) {
      table_ = table;
      if (auto load = root.normalize(out / fmt::format("part-{}", manifest.loads.size()), tables))
        manifest.loads.push_back(std::move(*load));
    }
    seal_package(files_, out, manifest, budget_.workers());
    return tables;
  }

  FileSystem& files_;
  const DltExtract& extract_;
  Budget budget_;
  std::map<std::string, std::vector<InputFile>> jobs_;
  /// The table that is being worked on, for a refusal to name. `*` is the package as a whole.
  std::string table_ = "*";
};

}  // namespace

std::string dlt_normalize(const DltExtract& extract, const Path& out, const RunOptions& options) {
  return guarded([&](const Environment& environment) {
    FileSystem& files = *environment.files;
    ExtractNormalizer normalizer(files, extract, options);
    NewPackageFolder claimed(files, out);
    const JobHints answer = normalizer.answer(out);
    if (answer.at("status") == "normalized") claimed.keep();
    return answer.dump(-1, ' ', false, JobHints::error_handler_t::replace);
  });
}

}  // namespace stowline
