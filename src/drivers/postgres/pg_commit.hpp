#pragma once

// Carries out a plan in the attempt's transaction, or says what that would run.

#include "destination/driver.hpp"
#include "drivers/postgres/merge_indexes.hpp"
#include "drivers/postgres/pg_stager.hpp"
#include "drivers/postgres/user_objects.hpp"

namespace stowline {

/// An open transaction, with what has been read and sent in it.
struct PgSession {
  PgSession(const OpenRequest& request, PgDialect& sql, LocalRows& rows);

  PgConnection server;
  PgCatalog catalog;
  PgUploads uploads;
};

class PgCommit {
 public:
  /// All must outlive it. With no session, it can only explain.
  PgCommit(PgSession* session, const PgDialect& sql, const Plan& plan,
           const std::vector<MergeIndex>& indexes);

  [[nodiscard]] std::vector<StatementReport> explain() const;
  /// All but the COMMIT itself. Returns the rows that each step changed.
  std::vector<std::int64_t> run(const OpenRequest& request, LocalRows& rows);

 private:
  [[nodiscard]] const InsertStaged* as_copy(const Step& step) const;
  /// Empty where nothing need be done.
  [[nodiscard]] std::string statement(const Step& step) const;
  /// What the steps other than COPYs read.
  [[nodiscard]] std::vector<Read> reads_by_sql() const;
  [[nodiscard]] std::set<TableRef> altered_tables() const;
  std::int64_t run_step(const Step& step, LocalRows& rows);
  std::int64_t write_rows(const Step& step, LocalRows& rows);
  [[noreturn]] void fail_step(const Step& step, const PgError& error);
  [[noreturn]] void fail_for_rights(const PgError& denial) const;

  PgSession* session_;
  const PgDialect& sql_;
  const Plan& plan_;
  const std::vector<MergeIndex>& indexes_;
  /// Tables that the plan drops and creates. One that would get the very same columns is only
  /// emptied, which keeps its views and lets its readers go on.
  std::set<TableRef> remade_;
  std::set<TableRef> only_emptied_;
  std::map<TableRef, Belongings> belongings_;
};

}  // namespace stowline
