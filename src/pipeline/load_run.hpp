#pragma once

#include <span>

#include "pipeline/committer.hpp"
#include "pipeline/packer.hpp"

namespace stowline {

/// Refuses a target or run options that cannot be used.
void validate_run(const Target& target, const RunOptions& options);

/// Removes the pending packages that a load has overtaken, and warns of any others.
void settle_pending(const Environment& environment, const Intent& intent, const RunOptions& options,
                    Report& report);

/// A load from its work folder to its commit, wherever its records come from.
class LoadRun {
 public:
  /// `environment` must outlive it.
  LoadRun(const Environment& environment, const Target& target, RunOptions options);

  /// A first look spares reading what is already applied, and shows which columns are stored whole.
  /// The warehouse is closed again, so that it is not held while the input is read. A failed look
  /// is an error only if `needs_cursors`: otherwise the input is still packed, so that it is kept.
  void look_ahead(const std::vector<TableInput*>& inputs, bool needs_cursors = false);
  [[nodiscard]] Packer& packer() { return packer_; }
  /// Seals what was packed, and commits it.
  Report finish(const TableInputs& inputs);

 private:
  Report seal_and_commit();

  const Environment& environment_;
  RunOptions options_;
  ProgressMeter meter_;
  WorkFolder folder_;
  CommitJob job_;
  Packer packer_;
};

}  // namespace stowline
