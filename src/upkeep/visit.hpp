#pragma once

// A call on a warehouse that loads nothing: it opens the warehouse, and finds tables by name.

#include "ledger/snapshot.hpp"
#include "load/public_call.hpp"
#include "load/work_folder.hpp"

namespace stowline {

/// The write mode in the receipt of a cursor that was moved by hand.
inline constexpr const char* cursor_move = "cursor";

class Visit {
 public:
  enum class For : std::uint8_t { Glance, Reading, Writing };

  /// But for a glance, a warehouse that does not exist is refused.
  Visit(const Environment& environment, const Target& target, const RunOptions& options,
        For purpose);

  [[nodiscard]] const Warehouse& warehouse() const { return warehouse_; }
  [[nodiscard]] Destination& destination() { return *destination_; }
  /// Only a visit for writing has one.
  [[nodiscard]] const Path& folder() const { return folder_.value().path(); }
  [[nodiscard]] NameLimit names() const { return warehouse_.capabilities().sql.names; }

  /// Before each further dataset: one opening keeps to one location, and a failure may have ended
  /// its transaction.
  void reopen();
  /// Of the target's dataset, unless the request names another.
  Snapshot snapshot(SnapshotRequest request);
  /// The recorded root table that a user means. Refuses any other name.
  TableRef root_named(const std::string& given);

 private:
  const Environment& environment_;
  Warehouse warehouse_;
  OpenRequest request_;
  std::optional<WorkFolder> folder_;
  std::unique_ptr<Destination> destination_;
};

/// Makes a change, and starts again if a load gets in first.
template <class Change>
auto changing(const Target& target, const RunOptions& options, const Change& change) {
  return guarded([&](const Environment& environment) {
    for (int conflicts = 1;; ++conflicts) {
      try {
        Visit visit(environment, target, options,
                    options.dry_run ? Visit::For::Reading : Visit::For::Writing);
        return change(visit);
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::Conflict || conflicts == most_conflicts) throw;
      }
    }
  });
}

}  // namespace stowline
