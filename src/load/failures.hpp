#pragma once

// What a failure means for a load's package, and how that is told.

#include "stowline/error.hpp"
#include "stowline/pipeline.hpp"

namespace stowline {

/// Each conflict means that another load has got through, so many are no sign of a fault.
inline constexpr int most_conflicts = 25;

/// The exception that is being handled, as an `Error`.
Error current_error();
/// Whether the same package would only fail again.
bool is_refusal(const Error& error);
/// The same failure, with word that its package is kept and how to go on.
Error with_way_to_resume(const Error& error, const std::string& package_id,
                         const RunOptions& options);

}  // namespace stowline
