#pragma once

// The course that every load takes, from files or from the pipe: check the options, pack the
// records, commit them.

#include <future>

#include "load/committer.hpp"
#include "load/first_look.hpp"
#include "load/packer.hpp"

namespace stowline {

/// The target as any later call would reach it. Refuses one, or run options, that cannot be used.
Warehouse validate_run(const Target& target, const RunOptions& options);

/// Refuses tables and options that this warehouse cannot take, without opening it.
void check_inputs(const Warehouse& warehouse, const std::vector<TableInput*>& inputs);

/// What a load that begins now is for.
Intent new_intent(FileSystem& files, const Warehouse& warehouse, const RunOptions& options);

/// A load from its work folder to its commit, wherever its records come from.
class LoadRun {
 public:
  /// `environment` must outlive it.
  LoadRun(const Environment& environment, const Warehouse& warehouse, RunOptions options);

  /// A failed look is an error only if `needs_cursors`: otherwise the input is still packed, so
  /// that it is kept. `early_look` is the outcome of a look that was taken already.
  void look_ahead(const std::vector<TableInput*>& inputs, bool needs_cursors = false,
                  std::future<void> early_look = {});
  [[nodiscard]] FirstLook& first_look() { return first_look_; }
  [[nodiscard]] Packer& packer() { return packer_; }
  /// Seals what was packed, and commits it.
  Report finish(const TableInputs& inputs);
  /// Commits a package that was made elsewhere, and cannot be kept. The crew may be null.
  Report finish_unsealed(const TableInputs& inputs, Manifest package, Crew* crew);
  [[nodiscard]] const Path& folder() const { return folder_.path(); }

 private:
  Report commit_package(const TableInputs& inputs, bool seals);
  Report seal_and_commit();

  const Environment& environment_;
  RunOptions options_;
  ProgressMeter meter_;
  CommitJob job_;
  WorkFolder folder_;
  FirstLook first_look_;
  Packer packer_;
};

}  // namespace stowline
