// What a warehouse's bookkeeping says of its past loads, and of where each table stands.

#include <algorithm>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "ledger/ledger_format.hpp"
#include "ledger/pipeline_state.hpp"
#include "load/load_details.hpp"
#include "schema/calendar.hpp"
#include "upkeep/visit.hpp"

namespace stowline {
namespace {

std::vector<PastLoad> loads_in(std::vector<Receipt> receipts) {
  std::ranges::sort(receipts, [](const Receipt& left, const Receipt& right) {
    return std::tie(right.committed_at, left.load_id, left.root_table) <
           std::tie(left.committed_at, right.load_id, right.root_table);
  });
  std::vector<PastLoad> loads;
  for (const Receipt& receipt : receipts) {
    // A load of several packages has a receipt for each.
    if (loads.empty() || loads.back().load_id != receipt.load_id ||
        loads.back().table != receipt.root_table) {
      loads.push_back({.load_id = receipt.load_id,
                       .trx_id = receipt.trx_id == receipt.load_id ? "" : receipt.trx_id,
                       .table = receipt.root_table,
                       .write = receipt.write,
                       .committed_at = format_timestamp(receipt.committed_at, 'T', "Z")});
    }
    loads.back().records += receipt.records;
  }
  return loads;
}

std::vector<RootStatus> roots_in(Visit& visit, const DatasetRef& dataset) {
  const std::set<std::string> roots = visit.snapshot({.dataset = dataset}).roots();
  if (roots.empty()) return {};
  const Snapshot snapshot = visit.snapshot(
      {.dataset = dataset, .roots = roots, .tables = roots, .receipts = {Predicate()}});
  std::vector<RootStatus> all;
  for (const std::string& root : roots) {
    // The cursor of a pipeline's state is that state, which may hold a token.
    if (snapshot.table(root) == nullptr || root.starts_with(state_table_name(""))) continue;
    std::vector<PastLoad> loads = loads_in(snapshot.receipts(root));
    std::erase_if(loads, [](const PastLoad& load) { return load.write == cursor_move; });
    const auto& cursors = snapshot.history(root).cursors;
    all.push_back({.name = visit.names().stored(root),
                   .rows = visit.destination().count_rows(snapshot.table(root)->ref),
                   .last_load = loads.empty() ? std::nullopt : std::optional(loads.front()),
                   .cursors = {cursors.begin(), cursors.end()}});
  }
  return all;
}

}  // namespace

std::vector<PastLoad> past_loads(const Target& target, const RunOptions& options) {
  return guarded([&](const Environment& environment) {
    return loads_in(Visit(environment, target, options, Visit::For::Glance)
                        .snapshot({.receipts = {Predicate()}})
                        .receipts());
  });
}

std::vector<ShownLoad> show_load(const Target& target, const std::string& id,
                                 const RunOptions& options) {
  return guarded([&](const Environment& environment) {
    Visit visit(environment, target, options, Visit::For::Reading);
    const Snapshot snapshot = visit.snapshot({.receipts = {Predicate()}});
    std::vector<ShownLoad> found;
    std::vector<std::string> load_ids;
    for (const PastLoad& load : loads_in(snapshot.receipts())) {
      if (load.load_id != id && (load.trx_id != id || id.empty())) continue;
      found.push_back({.load = load});
      add_once(load_ids, load.load_id);
    }
    if (found.empty()) {
      fail(ErrorKind::Usage,
           "the dataset {} has no load or trx id {}; stowline status lists them, and --dataset "
           "names another",
           printable(snapshot.dataset().name), shown(id));
    }
    snapshot.scan(visit.destination(), ledger_table::history,
                  {{"root_table"}, {"load_id"}, {"details"}}, text_is("load_id", load_ids),
                  [&](const Row& row) {
                    for (ShownLoad& each : found) {
                      if (row[0].text == each.load.table && row[1].text == each.load.load_id)
                        each.details = read_details(row[2].text.value_or(""));
                    }
                  });
    return found;
  });
}

std::vector<DatasetStatus> dataset_status(const Target& target, bool all,
                                          const RunOptions& options) {
  return guarded([&](const Environment& environment) {
    Visit visit(environment, target, options, Visit::For::Glance);
    std::vector<DatasetStatus> datasets;
    // A warehouse need not list one that the caller may not read.
    std::set<std::string> names = {target.dataset};
    if (all)
      std::ranges::move(visit.destination().list_datasets(), std::inserter(names, names.end()));
    for (const std::string& name : names) {
      if (name != *names.begin()) visit.reopen();
      DatasetStatus status{.name = name};
      try {
        status.tables = roots_in(visit, {.name = name});
      } catch (const Error& error) {
        // One that the caller may not read must not hide the others.
        if (!all || error.kind() == ErrorKind::Interrupted) throw;
        status.problem = error.reason();
      }
      if (!status.tables.empty() || !status.problem.empty()) datasets.push_back(std::move(status));
    }
    return datasets;
  });
}

}  // namespace stowline
