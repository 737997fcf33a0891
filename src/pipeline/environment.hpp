#pragma once

#include <functional>
#include <memory>

#include "base/file_system.hpp"
#include "destination/destination.hpp"
#include "engine/duckdb_engine.hpp"
#include "stowline/pipeline.hpp"

namespace stowline {

struct OpenRequest {
  /// With no destination, an empty warehouse that can only be read.
  Target target;
  EngineSettings engine;
  bool read_only = false;
  std::chrono::milliseconds lock_timeout{};
};

/// The outside world, as a load sees it. Tests put in one that fails.
struct Environment {
  FileSystem* files = nullptr;
  std::function<std::unique_ptr<Destination>(const OpenRequest&)> open;
};

Environment real_environment();

/// The threads and the memory that a call may use.
class Budget {
 public:
  explicit Budget(const RunOptions& options);

  [[nodiscard]] const Workers& workers() const { return workers_; }
  [[nodiscard]] std::size_t chunk_bytes() const;
  [[nodiscard]] EngineSettings engine(const Path& spill_folder) const;
  /// Makes room after DuckDB ran out of it: by more memory, or by fewer threads where the caller
  /// set the memory. Returns false when neither is left to try.
  bool make_room();

 private:
  Workers workers_;
  std::uint64_t memory_;
  bool memory_is_fixed_;
};

/// Refuses a target that cannot be used, before any input is read.
void validate_target(const Target& target);

/// The target with its file's path made absolute, so that it means the same in any later call.
Target absolute_target(Target target);

}  // namespace stowline
