#pragma once

// With `new_files_only`, a load that has little to read spends its time on two long lists: of the
// files in the input, and of those that the warehouse has had. So it makes both at once.

#include <future>

#include "load/environment.hpp"
#include "load/table_input.hpp"

namespace stowline {

struct ListedInputs {
  TableInputs inputs;
  /// Valid if the first look is over and has filled in each `sight`. It holds the look's error.
  std::future<void> look;
};

/// As `resolve_inputs`, whose errors come before any of the look's. It writes nothing, since the
/// work folder may lie in a folder that is being listed.
ListedInputs list_and_look(const Environment& environment, const Warehouse& warehouse,
                           const Named<TableOptions>& tables, RunOptions options);

}  // namespace stowline
