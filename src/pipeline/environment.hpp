#pragma once

#include <functional>
#include <memory>

#include "base/file_system.hpp"
#include "destination/destination.hpp"
#include "engine/duckdb_engine.hpp"
#include "stowline/query.hpp"

namespace stowline {

struct OpenRequest {
  Target target;
  EngineSettings engine;
  bool read_only = false;
  std::chrono::milliseconds lock_timeout{};
  /// Stands an empty warehouse in for the target, and contacts nothing.
  bool offline = false;
  std::shared_ptr<Spending> spending = std::make_shared<Spending>();
};

/// The outside world, as a load sees it. Tests put in one that fails.
struct Environment {
  FileSystem* files = nullptr;
  std::function<std::unique_ptr<Destination>(const OpenRequest&)> open;
};

Environment real_environment();

/// Runs a user's query on either kind of destination.
void query_target(const OpenRequest& request, const std::string& sql, ResultSink& sink);
void query_target(const OpenRequest& request, const std::string& sql, std::ostream& arrow_stream);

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

}  // namespace stowline
