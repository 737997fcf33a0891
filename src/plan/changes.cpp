#include "base/fail.hpp"
#include "plan/strategies.hpp"

namespace stowline {
namespace {

// The rows of a list that an update leaves must still follow their root's copied columns.
void carry_copies_down(const PreparedLoad& load, const PreparedTable& table, TreeWriter& tree) {
  const Table& target = table.target;
  const TableRef& root = load.root().target.ref;
  if (target.lineage.copied.empty()) return;
  const bool has_root_ids = target.is_filled(link::root_id);
  if (!has_root_ids && target.lineage.parents != std::vector{root.name}) {
    fail(ErrorKind::Data,
         "the feed changes {}, which is copied down, and some rows of {} have no _dlt_root_id to "
         "find them by. Use missing_fields: clear",
         fmt::join(target.lineage.copied, " or "), target.ref.name);
  }
  tree.add(UpdateFromStaged{.table = target.ref,
                            .columns = target.lineage.copied,
                            .key = {{.column = has_root_ids ? link::root_id : link::parent_id}},
                            .staged_where = text_is(folded::moved, {"y"}),
                            .from = root},
           Access::Scan, Purpose::UpdatedKeys);
}

void replace_named_lists(const PreparedLoad& load, const FoldedFeed& feed, TreeWriter& tree) {
  tree.require_deletable();
  for (std::size_t i = load.tables.size(); i-- > 1;) {
    const RowFilter roots = tree.with_staged_key(load.primary_key, text_is(folded::list(i), {"y"}));
    if (feed.replaced.contains(i) && load.tables[i].stored && !roots.matches_nothing())
      tree.delete_from_nested(load.tables[i], roots);
  }
  for (std::size_t i = 1; feed.moves_copies && i < load.tables.size(); ++i) {
    if (load.tables[i].stored) carry_copies_down(load, load.tables[i], tree);
  }
}

}  // namespace

// Each key is staged once, with its net op, so the steps below never meet each other's rows.
void plan_changes(const PreparedLoad& load, TreeWriter& tree) {
  using namespace row_op;
  if (load.resets) {
    tree.require_deletable();
    tree.delete_everything(Purpose::Reset);
    return tree.insert_all();
  }

  const auto& key = load.primary_key;
  RowFilter inserted = tree.staged_without_stored_key(key);
  inserted.where = text_is(column, {write, insert_if_absent}) && inserted.where;
  const RowFilter touched =
      tree.with_staged_key(key, text_is(column, {write, update_if_present, remove}));
  load.folded ? replace_named_lists(load, *load.folded, tree) : tree.delete_nested(touched);
  tree.insert_nested(inserted);
  if (!load.root().stored || touched.matches_nothing()) return tree.insert_root(inserted);

  const TableRef& root = load.root().target.ref;
  const Predicate near = touched.near();
  const Predicate updates = text_is(column, {write, update_if_present});
  tree.insert_nested({.where = updates && shares_key({root}, key, near),
                      .access = touched.access,
                      .purpose = Purpose::UpdatedKeys});
  // Keys are given up before others are taken, for the sake of a user's UNIQUE index.
  tree.delete_root(tree.with_staged_key(key, text_is(column, {remove})));
  // The update may move a row out of the partitions where its key is sought.
  const bool inserts_first = load.has_link_columns && !near.is_every_row();
  if (inserts_first) tree.insert_root(inserted);

  // An updated row takes the staged `_dlt_id`, which is the one that its new nested rows name.
  std::vector<std::string> columns = load.root().staged.written_columns();
  std::erase_if(columns, [&](const std::string& name) { return is_in_key(key, name); });
  const Predicate is_older = inserts_first ? !text_is(link::load_id, {load.load_id}) : Predicate();
  // With nothing but a key, there is nothing to update.
  if (!columns.empty())
    tree.add(UpdateFromStaged{.table = root,
                              .columns = columns,
                              .key = key,
                              .staged_where = updates,
                              .where = near && is_older,
                              .mask = load.folded ? folded::mask : "",
                              .mask_positions = load.folded.value_or(FoldedFeed()).mask_positions},
             touched.access, touched.purpose);
  // Without a load id to tell new rows from old, they come last too, and their keys are sought
  // everywhere.
  if (!inserts_first) {
    tree.insert_root(
        {.where = text_is(column, {write, insert_if_absent}) && !shares_key({root}, key),
         .purpose = Purpose::KeysAnywhere});
  }
}

}  // namespace stowline
