#pragma once

// A pass ahead of the others, for loads that may lose records or values to `rejects` or to
// `schema_contract`. It takes those out of the load, so that they sway no later step.

#include <optional>

#include "prepare/contract/contract.hpp"
#include "prepare/select/cursor.hpp"

namespace stowline {

struct SiftedLoad {
  /// Nothing if all of the load is left.
  std::optional<KeptLoad> kept;
  CursorOutcome cursor;
};

bool needs_sifting(const PrepareContext& context);

/// The records that were loaded before go too, and first: what lies behind the cursor is not
/// judged, and the cursor passes the discarded records, as dlt's does.
SiftedLoad sift_load(const PrepareContext& context, Findings& findings);

}  // namespace stowline
