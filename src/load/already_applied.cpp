#include "load/already_applied.hpp"

#include <set>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "load/stored_column.hpp"

namespace stowline {
namespace {

bool carries_watermark(const Intent& intent, const PackedLoad& load, const Snapshot& snapshot,
                       Destination& destination) {
  if (load.options.watermark_column.empty()) return false;
  const auto family = snapshot.family(load.table);
  if (!family.contains(load.table)) return false;
  const Table& root = family.at(load.table);
  const auto [name, column] = find_stored_column(root, load.options.watermark_column, load.options,
                                                 intent.warehouse.capabilities().sql.names);
  return column != nullptr && column->type.is(TypeName::Text) &&
         !destination
              .rows({.from = {root.ref},
                     .outputs = {{name}},
                     .where = text_is(name, {intent.trx_id}),
                     .limit = 1,
                     .purpose = "looks for the trx id in the watermark_column",
                     .is_asked_for = true})
              .empty();
}

}  // namespace

std::vector<Predicate> receipts_named(const std::string& trx_id,
                                      const std::vector<std::string>& package_ids) {
  std::vector<Predicate> wanted = {text_is("package_id", package_ids)};
  if (!trx_id.empty()) wanted.push_back(text_is("trx_id", {trx_id}));
  return wanted;
}

std::vector<Predicate> receipts_to_read(const CommitJob& job,
                                        const std::vector<CombinedLoad>& loads) {
  std::vector<std::string> packages(job.packages.size());
  std::ranges::transform(job.packages, packages.begin(), &Manifest::package_id);
  std::vector<Predicate> wanted = receipts_named(job.intent.trx_id, packages);
  if (!job.is_resumed) return wanted;
  std::vector<std::string> roots;
  roots.reserve(loads.size());
  for (const CombinedLoad& combined : loads) roots.push_back(combined.load.table);
  wanted.push_back(text_is("root_table", roots));
  return wanted;
}

bool is_already_applied(const CommitJob& job, const CombinedLoad& combined,
                        const Snapshot& snapshot, Destination& destination) {
  const Intent& intent = job.intent;
  const std::string& root = combined.load.table;
  const std::vector<Receipt>& receipts = snapshot.receipts(root);
  if (!intent.trx_id.empty()) {
    if (find_by(receipts, &Receipt::trx_id, intent.trx_id) != nullptr ||
        carries_watermark(intent, combined.load, snapshot, destination))
      return true;
    // Under a new trx id, a package from `pack` lands again, but never one that a load has left.
    if (!job.is_resumed && intent.origin.tables.empty()) return false;
  }
  std::set<std::string> committed;
  for (const auto& [id, records] : combined.packages) {
    if (find_by(receipts, &Receipt::package_id, id) != nullptr) committed.insert(id);
  }
  if (committed.empty() || committed.size() == combined.packages.size()) return !committed.empty();
  fail(ErrorKind::Data,
       "only some of these packages were committed to {} before: {}. Leave them out, or load them "
       "all again under a --trx-id",
       root, fmt::join(committed, ", "));
}

}  // namespace stowline
