#include "pipeline/environment.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "destination/duckdb/duckdb_destination.hpp"

namespace stowline {
namespace {

constexpr std::uint64_t mebibyte = 1 << 20;

std::uint64_t physical_memory() {
  return static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES)) *
         static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
}

}  // namespace

Environment real_environment() {
  return {&local_file_system(), [](const OpenRequest& request) {
            return open_duckdb({request.target.destination, request.engine, request.read_only,
                                request.lock_timeout});
          }};
}

Budget::Budget(const RunOptions& options)
    : workers_{options.threads > 0 ? options.threads : available_cores(), options.stop},
      memory_(options.memory),
      memory_is_fixed_(options.memory > 0) {
  if (!memory_is_fixed_)
    memory_ =
        std::min((256 + (128 * std::uint64_t{workers_.threads})) * mebibyte, physical_memory() / 2);
}

// A chunk's columns, ids and Parquet buffers take several times its text.
std::size_t Budget::chunk_bytes() const {
  return std::clamp<std::size_t>(memory_ / 64 / workers_.threads, 4096, 8 * mebibyte);
}

// DuckDB counts only its own blocks, so the rest of the budget is left for all else.
EngineSettings Budget::engine(const Path& spill_folder) const {
  return {workers_, std::max(memory_ / 2, 64 * mebibyte), spill_folder};
}

bool Budget::make_room() {
  if (!memory_is_fixed_ && memory_ < physical_memory()) {
    memory_ = std::min(memory_ * 4, physical_memory());
    return true;
  }
  if (workers_.threads == 1) return false;
  workers_.threads /= 2;
  return true;
}

void validate_target(const Target& target) {
  const std::string& destination = target.destination;
  if (destination.empty()) fail(ErrorKind::Usage, "there is no destination; name a DuckDB file");
  if (const auto scheme = destination.find("://"); scheme != std::string::npos) {
    fail(ErrorKind::Usage, "{}:// destinations are not supported; name a DuckDB file",
         printable(destination.substr(0, scheme)));
  }
  if (Path(destination).filename() == ":memory:")
    fail(ErrorKind::Usage,
         "a database in memory would be gone when the load ends; name a DuckDB file");
  std::error_code unreadable;
  if (std::filesystem::is_directory(destination, unreadable))
    fail(ErrorKind::Usage, "{} is a folder; name a DuckDB file", shown(destination));
  const std::string& dataset = target.dataset;
  if (dataset.empty() || printable(dataset) != dataset || dataset.find('.') != std::string::npos ||
      ascii_lower(dataset) == "information_schema" || ascii_lower(dataset) == "pg_catalog") {
    fail(ErrorKind::Usage, "{} cannot name a dataset; use letters, digits and underscores",
         shown(dataset));
  }
}

Target absolute_target(Target target) {
  std::error_code unreadable;
  const Path absolute = std::filesystem::absolute(target.destination);
  const Path canonical = std::filesystem::weakly_canonical(absolute, unreadable);
  target.destination = (unreadable ? absolute : canonical).string();
  return target;
}

}  // namespace stowline
