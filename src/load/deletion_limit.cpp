#include "load/deletion_limit.hpp"

#include "base/fail.hpp"
#include "schema/row_allowance.hpp"

namespace stowline {
namespace {

class LossCounter {
 public:
  LossCounter(const PreparedLoad& load, Destination& destination)
      : load_(load), root_(load.root().target.ref), destination_(destination) {}

  [[nodiscard]] bool is_answered() const { return is_answered_; }

  // A version that scd2 retires is as gone to a reader as a deleted row.
  std::int64_t removed(const Steps& steps) {
    std::int64_t rows = 0;
    Predicate not_yet_counted;
    for (const Step& step : steps) {
      if (step.table() == nullptr || *step.table() != root_) continue;
      const auto* deletion = std::get_if<Delete>(&step.action);
      if (step.verb() == Verb::Drop || (deletion != nullptr && deletion->where.is_every_row())) {
        is_emptied_ = true;
        return count({root_}, active());
      }
      const auto* retirement = std::get_if<SetColumn>(&step.action);
      if (deletion == nullptr && retirement == nullptr) continue;
      require_stored_columns();
      const Predicate& where = deletion != nullptr ? deletion->where : retirement->where;
      rows += count({root_}, where && not_yet_counted);
      not_yet_counted = not_yet_counted && !where;
    }
    return rows;
  }

  std::int64_t added(const Steps& steps) {
    std::int64_t rows = 0;
    for (const Step& step : steps) {
      const auto* insert = std::get_if<InsertStaged>(&step.action);
      if (insert == nullptr || insert->table != root_) continue;
      // The step's own condition looks at rows that will be gone by then.
      const Predicate is_new =
          load_.has_ops ? text_is(row_op::column, {row_op::write, row_op::insert_if_absent})
                        : Predicate();
      rows += count({root_, true}, is_emptied_ ? is_new : insert->where);
    }
    return rows;
  }

  std::int64_t covered() {
    if (is_emptied_) return count({root_}, active());
    const Predicate range = load_.partitions ? Predicate{InPartitions{*load_.partitions}}
                                             : load_.root().scope.value_or(Predicate());
    return count({root_}, range && active());
  }

 private:
  [[nodiscard]] Predicate active() const {
    const auto& versions = load_.versioning;
    if (!versions || is_new(versions->valid_to)) return {};
    return versions->is_active();
  }

  [[nodiscard]] bool is_new(const std::string& column) const {
    return std::ranges::any_of(load_.changes, [&](const SchemaChange& change) {
      return change.table == root_ && change.action == SchemaChange::Action::AddColumn &&
             change.column.name == column;
    });
  }

  // The counts are taken before any column is added.
  void require_stored_columns() const {
    for (const Column& column : load_.root().target.columns) {
      const std::string& name = column.name;
      const bool finds_rows =
          is_in_key(load_.primary_key, name) || is_in_key(load_.merge_key, name) ||
          (load_.partitions && load_.partitions->partitioning().column == name) ||
          (load_.versioning && load_.versioning->valid_to == name) ||
          load_.root().scope.value_or(Predicate()).mentions(name);
      if (!finds_rows || !is_new(name)) continue;
      fail(ErrorKind::Data,
           "max_deleted cannot count the rows of {0} by {1}, as this load would only add that "
           "column. Leave the option out this once",
           root_.name, name);
    }
  }

  std::int64_t count(const Relation& from, const Predicate& where) {
    if (where.is_every_row())
      return from.staged ? load_.root().staged.rows : destination_.count_rows(root_);
    const Select query{.from = from,
                       .outputs = {{.function = Output::Function::Count}},
                       .where = where,
                       .purpose = "counts rows for max_deleted",
                       .is_asked_for = true};
    const std::vector<Row> rows = from.staged
                                      ? destination_.look_up(query).value_or(std::vector<Row>())
                                      : destination_.rows(query);
    is_answered_ = is_answered_ && !rows.empty();
    return rows.empty() ? 0 : rows.front().front().integer();
  }

  const PreparedLoad& load_;
  TableRef root_;
  Destination& destination_;
  bool is_emptied_ = false;
  bool is_answered_ = true;
};

}  // namespace

void check_max_deleted(const TableOptions& options, const PreparedLoad& load, const Steps& steps,
                       Destination& destination) {
  const auto allowed = RowAllowance::parse(options.max_deleted);
  if (!allowed || load.tables.empty()) return;
  LossCounter counter(load, destination);
  const std::int64_t removed = counter.removed(steps);
  if (counter.is_answered() && removed == 0) return;
  const std::int64_t added = counter.added(steps);
  if (counter.is_answered() && removed <= added) return;
  const std::int64_t covered = allowed->is_percent ? counter.covered() : 0;
  if (!counter.is_answered() || !allowed->is_passed_by(removed - added, covered)) return;
  fail(ErrorKind::Data,
       "this load would take {} row{} out of {} and put {} in. That loses {}{}, and max_deleted "
       "allows {}. Check that the input is whole, or raise the limit",
       removed, removed == 1 ? "" : "s", load.root().target.ref.name, added, removed - added,
       allowed->is_percent ? fmt::format(" of the {} that it covers", covered) : "",
       options.max_deleted);
}

}  // namespace stowline
