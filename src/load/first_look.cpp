#include "load/first_look.hpp"

#include "ledger/ledger_format.hpp"
#include "load/already_applied.hpp"
#include "load/new_files.hpp"
#include "load/stored_column.hpp"

namespace stowline {
namespace {

std::optional<Literal> cursor_of(const RootHistory& history, const Table& root,
                                 const TableOptions& options, NameLimit limit) {
  if (!options.incremental || restarts_cursor(options)) return std::nullopt;
  const auto [name, column] =
      find_stored_column(root, options.incremental->cursor_path, options, limit);
  if (column == nullptr || !history.cursors.contains(name)) return std::nullopt;
  return Literal{.type = column->type, .text = history.cursors.at(name)};
}

}  // namespace

FirstLook::FirstLook(const Environment& environment, const Warehouse& warehouse,
                     const RunOptions& options, const Path& scratch, const std::string& package_id)
    : environment_(environment),
      warehouse_(warehouse),
      request_(warehouse.request(Budget(options).engine(scratch), options)),
      receipts_(receipts_named(options.trx_id, {package_id})) {
  request_.memory = std::make_shared<std::any>();
}

void FirstLook::look_at(const std::vector<TableInput*>& inputs) {
  std::map<DatasetRef, std::set<std::string>> roots;
  for (const TableInput* input : inputs)
    roots[warehouse_.dataset(input->table.dataset)].insert(input->table.name);
  std::unique_ptr<Destination> destination;
  for (const auto& [dataset, names] : roots) {
    const auto seen = snapshots_.find(dataset);
    const auto is_covered = [&](const std::string& name) { return seen->second.covers(name); };
    if (seen != snapshots_.end() && std::ranges::all_of(names, is_covered)) continue;
    if (!destination) destination = environment_.open(request_);
    take(*destination, dataset, names);
  }
  for (TableInput* input : inputs) {
    input->sight = sight_of(*input);
    const std::string& root = input->table.name;
    const Snapshot& snapshot = snapshots_.at(warehouse_.dataset(input->table.dataset));
    // A list of files speaks of rows, so it goes with its table.
    if (input->files.empty() || input->sight.is_applied || !looks_at_file_list(input->options) ||
        !snapshot.has_table(ledger_table::files) || !snapshot.family(root).contains(root))
      continue;
    if (!destination) destination = environment_.open(request_);
    input->sight.files = FileList(*destination, snapshot, root);
  }
}

const Snapshot& FirstLook::take(Destination& destination, const DatasetRef& dataset,
                                const std::set<std::string>& roots) {
  using enum SnapshotRequest::Breadth;
  // A sender that has opened two tables may open hundreds, each of which would open the warehouse.
  const SnapshotRequest request{.dataset = dataset,
                                .names = warehouse_.capabilities().sql.names,
                                .roots = roots,
                                .tables = roots,
                                .breadth = snapshots_.contains(dataset) ? Listed : Named,
                                .receipts = receipts_};
  return snapshots_.insert_or_assign(dataset, Snapshot(destination, request)).first->second;
}

Sight FirstLook::sight_of(const TableInput& input) const {
  const std::string& root = input.table.name;
  const Snapshot& snapshot = snapshots_.at(warehouse_.dataset(input.table.dataset));
  // Leaving a pipe unread would fail the command that feeds it.
  Sight sight{.receipts = snapshot.history(root).receipts,
              .is_applied = !input.reads_standard_input() && !snapshot.receipts(root).empty()};
  if (input.options.write_disposition.recreate) return sight;
  const NameLimit limit = warehouse_.capabilities().sql.names;
  const auto family = snapshot.family(root);
  sight.json_columns = JsonColumns(family, limit);
  if (const auto stored = family.find(root); stored != family.end())
    sight.cursor = cursor_of(snapshot.history(root), stored->second, input.options, limit);
  return sight;
}

PipelineState FirstLook::state(const std::string& table, const std::string& pipeline) {
  const auto destination = environment_.open(request_);
  return starting_state(*destination, take(*destination, warehouse_.dataset(), {table}), table,
                        pipeline);
}

}  // namespace stowline
