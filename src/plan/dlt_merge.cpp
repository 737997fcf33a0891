#include "plan/dlt_merge.hpp"

#include <span>

#include "base/fail.hpp"

namespace stowline {
namespace {

class DltMergeWriter {
 public:
  DltMergeWriter(const PreparedLoad& load, const DltMerge& merge, TreeWriter& tree)
      : load_(load),
        merge_(merge),
        tree_(tree),
        root_(load.root()),
        nested_(std::span(load.tables).subspan(1)),
        stored_{.table = root_.target.ref},
        staged_{.table = root_.target.ref, .staged = true},
        live_(merge.deleted ? merge.chosen && !*merge.deleted : merge.chosen) {}

  // A duplicate that lost is staged to be removed: its keys still delete.
  void delete_insert() {
    const bool has_keys = !load_.primary_key.empty() || !load_.merge_key.empty();
    if (!has_keys && !root_.scope && !merge_.deleted && !nested_.empty() &&
        !merge_.chosen.is_every_row())
      fail(ErrorKind::Data, "dlt cannot filter the nested rows of {}, which has no key", name());
    if (root_.scope) {
      delete_trees(tree_.in_scope());
    } else {
      for (const auto* key : {&load_.primary_key, &load_.merge_key}) {
        if (!key->empty()) delete_trees(tree_.with_staged_key(*key, merge_.chosen), /*by_id=*/true);
      }
    }
    tree_.insert_root({.where = live_, .access = Access::None});
    if (!load_.primary_key.empty() || merge_.deleted) require_one_link();
    for (const PreparedTable& table : nested_)
      insert(table, below(table, live_), Access::None, Purpose::None);
  }

  // A deleted record whose key is not stored is inserted, without its nested rows.
  void upsert() { merge_by_key(/*inserted=*/merge_.chosen); }

  void cdc() {
    RowFilter absent = covered(Purpose::Snapshot);
    absent.where = absent.where && !shares_key(staged_, load_.primary_key, merge_.chosen);
    delete_trees(absent);
    merge_by_key(/*inserted=*/live_);
  }

  // A list that has grown below a stored key gains its new items.
  void insert_only() {
    RowFilter is_new = tree_.staged_without_stored_key(load_.primary_key);
    is_new.where = live_ && is_new.where;
    tree_.insert_root(is_new);
    for (const PreparedTable& table : nested_) insert_new_ids(table, {}, Purpose::KeysAnywhere);
  }

  // A version that comes back has its old id, and shares the nested rows that are stored under it.
  void scd2() {
    const Versioning& versions = load_.versioning.value();
    RowFilter is_new{.where = merge_.chosen, .access = Access::None};
    if (root_.stored) {
      const Predicate is_active{OneOf{versions.valid_to, {versions.active}}};
      const RowFilter retired = covered(Purpose::ActiveVersions);
      tree_.add(SetColumn{.table = stored_.table,
                          .column = versions.valid_to,
                          .value = versions.boundary,
                          .where = retired.predicate() && is_active &&
                                   !shares_key(staged_, {versions.identity}, merge_.chosen)},
                retired.access, retired.purpose);
      is_new = {.where = merge_.chosen && !shares_key(stored_, {versions.identity}, is_active),
                .purpose = Purpose::NewVersions};
    }
    tree_.insert_root(is_new);
    const Predicate chosen = merge_.chosen.is_every_row()
                                 ? Predicate()
                                 : links_to(link::root_id, staged_, merge_.chosen);
    for (const PreparedTable& table : nested_) insert_new_ids(table, chosen, Purpose::NewVersions);
  }

 private:
  [[nodiscard]] const std::string& name() const { return root_.target.ref.name; }

  // dlt never goes from a row to its root through the tables between them.
  [[nodiscard]] const char* link_to_root(const PreparedTable& table) const {
    if (table.target.columns.has(link::root_id)) return link::root_id;
    if (table.target.lineage.parents == std::vector{name()} &&
        table.target.columns.has(link::parent_id))
      return link::parent_id;
    fail(ErrorKind::Data,
         "No `root_key` column (e.g. `_dlt_root_id`) in table {}, so its rows cannot be merged "
         "with their root",
         table.target.ref.name);
  }

  // dlt's delete-insert uses the last table's link for them all.
  void require_one_link() const {
    for (const PreparedTable& table : nested_) {
      if (std::string_view(link_to_root(table)) == link_to_root(nested_.back())) continue;
      fail(ErrorKind::Data, "only some of the nested tables of {} have {}", name(), link::root_id);
    }
  }

  // The nested rows of those staged roots.
  [[nodiscard]] Predicate below(const PreparedTable& table, const Predicate& roots) const {
    return roots.is_every_row() ? Predicate() : links_to(link_to_root(table), staged_, roots);
  }

  // dlt joins the values of a compound key as text, so that (1, 23) is also (12, 3).
  [[nodiscard]] Predicate has_staged_merge_key() const {
    UserSql sql;
    std::string staged_terms;
    for (const KeyTerm& term : load_.merge_key) {
      const bool is_first = staged_terms.empty();
      sql.pieces.insert(sql.pieces.end(), {std::string(is_first ? "CONCAT(" : ", "),
                                           UserSql::ThisRow(), '.' + term.column});
      staged_terms += (is_first ? "_stowline_keys." : ", _stowline_keys.") + term.column;
    }
    sql.pieces.insert(sql.pieces.end(), {") IN (SELECT CONCAT(" + staged_terms + ") FROM ", staged_,
                                         std::string(" AS _stowline_keys")});
    if (const auto* filter = std::get_if<UserSql>(&merge_.chosen.node)) {
      sql.pieces.emplace_back(std::string(" WHERE "));
      sql.pieces.insert(sql.pieces.end(), filter->pieces.begin(), filter->pieces.end());
    }
    sql.pieces.emplace_back(std::string(")"));
    return {std::move(sql)};
  }

  // The stored roots that the load is a snapshot of.
  [[nodiscard]] RowFilter covered(Purpose of_whole_table) const {
    if (root_.scope) return tree_.in_scope();
    if (load_.merge_key.empty()) return {.purpose = of_whole_table};
    if (load_.merge_key.size() == 1) return tree_.with_staged_key(load_.merge_key, merge_.chosen);
    return {.where = has_staged_merge_key(), .purpose = Purpose::KeysAnywhere};
  }

  // With `by_id`, a root also goes if it only has the id of one that does.
  void delete_trees(RowFilter roots, bool by_id = false) {
    for (const PreparedTable& table : nested_) {
      const Predicate linked = links_to(link_to_root(table), stored_, roots.predicate());
      if (table.stored && root_.stored && !roots.matches_nothing())
        tree_.add(Delete{table.target.ref, linked}, Access::Scan, Purpose::ThroughRoot);
    }
    if (by_id && !nested_.empty()) roots.where = links_to(link::id, stored_, roots.predicate());
    tree_.delete_root(roots);
  }

  void insert(const PreparedTable& table, Predicate where, Access access, Purpose purpose) {
    if (table.staged.rows == 0) return;
    tree_.add(InsertStaged{table.target.ref, table.staged.written_columns(), std::move(where)},
              access, purpose);
  }

  void insert_new_ids(const PreparedTable& table, const Predicate& where, Purpose purpose) {
    if (!table.stored) return insert(table, where, Access::None, Purpose::None);
    insert(table, where && !shares_key({table.target.ref}, {{link::id}}), Access::Scan, purpose);
  }

  // Every column of dlt's schema is set, if only to null. One that a user has added keeps its
  // value.
  void update(const PreparedTable& table, const std::vector<KeyTerm>& key, Predicate staged_where) {
    std::vector<std::string> columns;
    for (const StagedColumn& column : table.staged.columns) {
      const Column* target = table.target.columns.find(column.name);
      if (target != nullptr && (column.written || target->declared) && !is_in_key(key, column.name))
        columns.push_back(column.name);
    }
    if (!table.stored || table.staged.rows == 0 || columns.empty()) return;
    Predicate differs;
    if (const auto compared = merge_.compared.find(table.target.ref.name);
        compared != merge_.compared.end() && !compared->second.empty()) {
      std::vector<KeyTerm> whole = key;
      for (const std::string& column : compared->second)
        whole.push_back({.column = column, .null_matches_null = true});
      differs = !shares_key({table.target.ref, true}, std::move(whole), staged_where);
    }
    tree_.add(UpdateFromStaged{.table = table.target.ref,
                               .columns = std::move(columns),
                               .key = key,
                               .staged_where = std::move(staged_where),
                               .where = std::move(differs)},
              Access::Scan, Purpose::UpdatedKeys);
  }

  void merge_by_key(const Predicate& inserted) {
    if (merge_.starts_empty || !root_.stored) {
      insert(root_, inserted, Access::None, Purpose::None);
    } else {
      merge_roots(inserted);
    }
    for (const PreparedTable& table : nested_) merge_by_id(table);
  }

  void merge_roots(const Predicate& inserted) {
    update(root_, load_.primary_key, live_);
    if (merge_.deleted)
      tree_.delete_root(tree_.with_staged_key(load_.primary_key, merge_.chosen && *merge_.deleted));
    // The update may have moved a row out of the partitions where its key was found.
    tree_.insert_root({.where = inserted && !shares_key(stored_, load_.primary_key),
                       .purpose = Purpose::KeysAnywhere});
  }

  void merge_by_id(const PreparedTable& table) {
    const char* to_root = link_to_root(table);
    const TableRef& ref = table.target.ref;
    if (table.stored) {
      const Predicate is_gone =
          table.staged.rows > 0 ? !shares_key({ref, true}, {{link::id}}) : Predicate();
      tree_.add(Delete{ref, links_to(to_root, staged_, merge_.chosen) && is_gone}, Access::Scan,
                Purpose::ThroughRoot);
    }
    if (table.stored && merge_.deleted) {
      tree_.add(Delete{ref, links_to(to_root, staged_, merge_.chosen && *merge_.deleted)},
                Access::Scan, Purpose::ThroughRoot);
    }
    update(table, {{link::id}}, below(table, live_));
    insert_new_ids(table, below(table, live_), Purpose::KeysAnywhere);
  }

  const PreparedLoad& load_;
  const DltMerge& merge_;
  TreeWriter& tree_;
  const PreparedTable& root_;
  std::span<const PreparedTable> nested_;
  Relation stored_;
  Relation staged_;
  /// The staged roots that are chosen and not deleted.
  Predicate live_;
};

}  // namespace

void plan_dlt_merge(const PreparedLoad& load, const DltMerge& merge, TreeWriter& tree) {
  DltMergeWriter writer(load, merge, tree);
  switch (load.mode) {
    case WriteMode::Upsert: return writer.upsert();
    case WriteMode::Cdc: return writer.cdc();
    case WriteMode::InsertOnly: return writer.insert_only();
    case WriteMode::Scd2: return writer.scd2();
    default: return writer.delete_insert();
  }
}

}  // namespace stowline
