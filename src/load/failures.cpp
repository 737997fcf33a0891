#include "load/failures.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace stowline {

Error with_way_to_resume(const Error& error, const std::string& package_id,
                         const RunOptions& options) {
  const std::string work_dir =
      options.work_dir.empty()
          ? ""
          : fmt::format(" --work-dir '{}'", replace_all(options.work_dir.string(), "'", "'\\''"));
  return {error.kind(),
          fmt::format("{0}\nThe package is kept. Go on with: stowline resume {1}{2}\nor drop it "
                      "with: stowline discard {1}{2}",
                      error.reason(), package_id, work_dir),
          error.location(), error.retry()};
}

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {ErrorKind::Storage, "out of memory; lower --threads or --memory"};
  } catch (const std::exception& error) {
    return {ErrorKind::Storage, error.what()};
  }
}

bool is_refusal(const Error& error) {
  return error.kind() == ErrorKind::Data || error.kind() == ErrorKind::Usage ||
         (error.kind() == ErrorKind::Conflict && error.retry() == Retry::Final);
}

}  // namespace stowline
