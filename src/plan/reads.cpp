#include "plan/reads.hpp"

#include "base/containers.hpp"
#include "schema/names.hpp"

namespace stowline {
namespace {

class ReadCollector {
 public:
  std::vector<Read> reads;

  void add(const Relation& relation, const std::vector<std::string>& columns,
           const Predicate& where) {
    Read read{relation, {columns.begin(), columns.end()}, {}};
    bool reads_all = columns.empty();
    visit(where, read, reads_all, /*prunes=*/true);
    if (reads_all) read.columns.clear();
    reads.push_back(std::move(read));
  }

 private:
  void visit(const Predicate& predicate, Read& read, bool& reads_all, bool prunes) {
    std::visit(
        Overloaded{
            [&](const AllOf& all) {
              for (const Predicate& operand : all.operands) visit(operand, read, reads_all, prunes);
            },
            [&](const Not& negation) { visit(*negation.operand, read, reads_all, false); },
            [&](const UserSql& sql) {
              reads_all = true;
              const std::size_t before = reads.size();
              for (const UserSql::Piece& piece : sql.pieces) {
                if (const auto* relation = std::get_if<Relation>(&piece)) add(*relation, {}, {});
              }
              if (prunes && reads.size() == before) read.pruning = read.pruning && predicate;
            },
            [&](const InPartitions& in) {
              read.columns.insert(in.partitions.partitioning().column);
              if (prunes) read.pruning = read.pruning && predicate;
            },
            [&](const OneOf& one_of) { read.columns.insert(one_of.column); },
            [&](const ChangesAsDouble& changes) { read.columns.insert(changes.column.name); },
            [&](const SharesKey& shares) {
              const auto key = key_columns(shares.key);
              read.columns.insert(key.begin(), key.end());
              add(shares.other, key, *shares.where);
            },
            [&](const LinksTo& links) {
              read.columns.insert(links.column);
              add(links.other, {link::id}, *links.where);
            }},
        predicate.node);
  }
};

}  // namespace

std::vector<Read> reads_of(const Step& step) {
  ReadCollector collector;
  std::visit(
      Overloaded{[&](const Delete& remove) { collector.add({remove.table}, {}, remove.where); },
                 [&](const SetColumn& set) { collector.add({set.table}, {}, set.where); },
                 [&](const InsertStaged& insert) {
                   collector.add({insert.table, true}, insert.columns, insert.where);
                 },
                 [&](const UpdateFromStaged& update) {
                   collector.add({update.table}, {}, update.where);
                   collector.add({update.from.value_or(update.table), true}, {},
                                 update.staged_where);
                 },
                 [](const auto&) {}},
      step.action);
  return std::move(collector.reads);
}

std::vector<Read> reads_of(const Select& query) {
  std::vector<std::string> columns;
  for (const Output& output : query.outputs) {
    if (!output.column.empty()) columns.push_back(output.column);
  }
  ReadCollector collector;
  collector.add(query.from, columns, query.where);
  return std::move(collector.reads);
}

std::set<TableRef> staged_tables(const std::vector<Read>& reads) {
  std::set<TableRef> tables;
  for (const Read& read : reads) {
    if (read.relation.staged) tables.insert(read.relation.table);
  }
  return tables;
}

}  // namespace stowline
