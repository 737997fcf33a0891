#include "base/parallel.hpp"

#include <algorithm>
#include <exception>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "base/fail.hpp"

namespace stowline {

void run_jobs(const Workers& workers, const std::function<Job()>& next) {
  std::mutex mutex;
  std::size_t started = 0;
  bool exhausted = false;
  std::map<std::size_t, std::exception_ptr> failures;

  const auto work = [&] {
    std::unique_lock lock(mutex);
    while (!exhausted && failures.empty()) {
      const std::size_t index = started++;
      try {
        fail_if_stopped(workers.stop);
        Job job = next();
        exhausted = !job;
        if (exhausted) return;
        lock.unlock();
        job();
        job = nullptr;
        lock.lock();
      } catch (...) {
        if (!lock.owns_lock()) lock.lock();
        failures.emplace(index, std::current_exception());
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (unsigned i = 1; i < workers.threads; ++i) helpers.emplace_back(work);
    work();
  }
  if (!failures.empty()) std::rethrow_exception(failures.begin()->second);
}

void for_each_index(const Workers& workers, std::size_t count,
                    const std::function<void(std::size_t)>& job) {
  const auto threads = static_cast<unsigned>(std::min<std::size_t>(workers.threads, count));
  std::size_t next = 0;
  run_jobs({threads, workers.stop}, [&]() -> Job {
    if (next == count) return nullptr;
    return [&job, index = next++] { job(index); };
  });
}

}  // namespace stowline
