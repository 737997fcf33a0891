#pragma once

// A look at the warehouse before the input is read. It spares reading what is already applied, and
// shows which columns are stored whole. The commit relies on nothing that it sees without checking.
// The warehouse is closed again after each call, so that it is not held while the input is read.

#include <map>

#include "ledger/pipeline_state.hpp"
#include "load/environment.hpp"
#include "load/table_input.hpp"

namespace stowline {

class FirstLook {
 public:
  /// `environment` and `warehouse` must outlive it. It asks for the receipts that the commit of
  /// `package_id` will ask for, so that a driver need not read twice.
  FirstLook(const Environment& environment, const Warehouse& warehouse, const RunOptions& options,
            const Path& scratch, const std::string& package_id = {});

  /// Fills in each input's `sight`.
  void look_at(const std::vector<TableInput*>& inputs);
  PipelineState state(const std::string& table, const std::string& pipeline);
  /// From now on a locked warehouse fails a look at once.
  void stop_waiting() { request_.lock_timeout = {}; }

  [[nodiscard]] const std::shared_ptr<std::any>& memory() const { return request_.memory; }

 private:
  const Snapshot& take(Destination& destination, const DatasetRef& dataset,
                       const std::set<std::string>& roots);
  [[nodiscard]] Sight sight_of(const TableInput& input) const;

  const Environment& environment_;
  const Warehouse& warehouse_;
  OpenRequest request_;
  std::vector<Predicate> receipts_;
  std::map<DatasetRef, Snapshot> snapshots_;
};

}  // namespace stowline
