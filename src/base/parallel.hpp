#pragma once

// Runs jobs on several threads. Each call starts its own threads, works on the calling one too, and
// returns when all have ended.

#include <cstddef>
#include <functional>
#include <stop_token>

namespace stowline {

/// How many threads a stage may use, and when it must stop.
struct Workers {
  unsigned threads = 1;
  std::stop_token stop;
};

using Job = std::function<void()>;

/// Runs jobs on the workers until `next` returns an empty one. `next` is called by one thread at
/// a time. When several jobs fail, the error of the earliest is thrown, so that the outcome does
/// not depend on the number of threads.
void run_jobs(const Workers& workers, const std::function<Job()>& next);

/// Calls `job` with each index below `count`, as `run_jobs` does.
void for_each_index(const Workers& workers, std::size_t count,
                    const std::function<void(std::size_t)>& job);

}  // namespace stowline
