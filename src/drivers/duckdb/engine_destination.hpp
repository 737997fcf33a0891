#pragma once

// The part of a destination that is the same for every catalog that the embedded engine attaches:
// reading it, and the SQL for a plan's steps.

#include <map>

#include "destination/destination.hpp"
#include "drivers/duckdb/dataset_catalog.hpp"
#include "engine/engine_dialect.hpp"

namespace stowline {

class EngineDestination : public Destination {
 public:
  [[nodiscard]] const Dialect& dialect() const override { return sql_; }
  void explain(const Plan& plan) override;
  std::vector<Table> inspect(const std::vector<TableRef>& tables) override;
  std::optional<std::vector<TableRef>> list_tables(const DatasetRef& dataset) override;
  std::vector<std::string> list_datasets() override;
  void select(const Select& query, const RowHandler& on_row) override;
  std::vector<std::int64_t> commit(const Plan& plan) override {
    return commit_asking(plan, [] {});
  }

 protected:
  /// The warehouse is its default catalog, if `is_attached`.
  virtual Engine& engine() = 0;
  [[nodiscard]] virtual bool is_attached() const = 0;
  /// Is shown each query and each step's statement beforehand, with its values written out.
  virtual void get_ready_for(const std::string& /*statement*/) {}

  /// As it was first read, since `forget_catalogs`.
  const DatasetCatalog& catalog_of(const DatasetRef& dataset);
  void forget_catalogs() { catalogs_.clear(); }
  /// Call it outside the transaction, which any error would end.
  std::string statement_for(const Step& step);
  /// Runs a step's statement, and returns the rows that it changed.
  std::int64_t run_statement(const Step& step, const std::string& statement);

  EngineDialect sql_;

 private:
  std::string quicker_of(std::string written_out, std::string joined);

  EngineDialect joining_{EngineDialect::LongLists::Joined};
  std::map<std::string, DatasetCatalog> catalogs_;
};

/// Whether what the user has made by hand refuses a step, so that trying again cannot help.
bool breaks_users_rule(const Error& error);

}  // namespace stowline
