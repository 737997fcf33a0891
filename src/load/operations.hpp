#pragma once

// The public calls, in an environment of the caller's choice.

#include "load/environment.hpp"
#include "stowline/recovery.hpp"

namespace stowline {

Report run(const Environment& environment, const Pipeline& pipeline, const RunOptions& options);
/// With a `target`, it looks at the stored tables first.
Report pack(const Environment& environment, const Named<TableOptions>& tables, const Path& folder,
            const std::optional<Target>& target, const RunOptions& options);
Report commit(const Environment& environment, const std::vector<Path>& packages,
              const Target& target, const RunOptions& options);
Report resume(const Environment& environment, const std::string& package_id, bool force,
              const RunOptions& options);

void discard(const Environment& environment, const std::string& package_id,
             const RunOptions& options);

}  // namespace stowline
