#include "drivers/bigquery/script.hpp"

#include <array>
#include <future>
#include <utility>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "drivers/bigquery/book_sql.hpp"
#include "drivers/bigquery/geography_columns.hpp"
#include "drivers/bigquery/sandbox.hpp"

namespace stowline {
namespace {

constexpr const char* begin_transaction = "BEGIN TRANSACTION;";
constexpr const char* commit_transaction = "COMMIT TRANSACTION;";

// The service may have failed after the commit; only the receipt can tell.
bool may_have_committed(const EndedJob& job) {
  constexpr std::array<std::string_view, 5> reasons = {
      "backendError", "internalError", "jobBackendError", "jobInternalError", "stopped"};
  return contains(reasons, job.reason());
}

}  // namespace

void fail_statement(const EndedJob& job, std::string_view what, ErrorKind kind) {
  if (job.message().find(overtaken) != std::string::npos) throw lost_race();
  refuse_bad_geography(job);
  refuse_if_unbilled(job);
  const bool is_data = job.message().find("PARSE_JSON") != std::string::npos ||
                       job.message().find("cannot round-trip") != std::string::npos;
  if (is_data)
    fail(ErrorKind::Data,
         "BigQuery cannot store a json value without changing it: {}. Declare that column as text",
         job.message());
  fail(kind, "{} failed: {} (job {})", what, job.message(), job.id());
}

void Script::add(const Step& step) {
  lines_.push_back(
      {.statement = describe_step(step, session_->dialect.statement(step)), .step = &step});
  tables_.insert(*step.table());
}

void Script::add_bookkeeping(Step::Action action, Purpose purpose) {
  const Step step{.action = std::move(action), .purpose = purpose, .bookkeeping = true};
  lines_.push_back({session_->pricer.price(step)});
  tables_.insert(*step.table());
}

void Script::add_bookkeeping(const std::string& sql, const Relation& read, const TableRef* target,
                             Purpose purpose) {
  lines_.push_back({describe_statement(sql + ';', {.purpose = purpose})});
  session_->pricer.price_reads({{.relation = read}}, lines_.back().statement);
  if (target != nullptr) tables_.insert(*target);
}

std::string Script::sql() const {
  std::string sql = fmt::format("{}\n", begin_transaction);
  for (const Line& line : lines_) sql += line.statement.sql + '\n';
  return sql + commit_transaction + '\n';
}

std::int64_t Script::price() {
  bytes_estimated_ = 0;
  for (Line& line : lines_) {
    if (line.step != nullptr) line.statement = session_->pricer.price(*line.step);
    bytes_estimated_ += line.statement.bytes_estimated.value_or(0);
  }
  return bytes_estimated_;
}

void Script::run(const std::function<void()>& once_committed) {
  bool is_committed = false;
  const auto afterwards = [&](const EndedJob& job) {
    is_committed = true;
    const auto beside =
        once_committed ? std::async(std::launch::async, once_committed) : std::future<void>();
    read_counts(job);
    if (beside.valid()) beside.wait();
  };
  EndedJob job;
  try {
    job = session_->run_query(sql(), "commit",
                              {.bytes_estimated = bytes_estimated_, .on_success = afterwards});
  } catch (const Error& error) {
    if (is_committed) {
      session_->activity.warnings.push_back(
          "the load is committed, but its rows or its bill could not be counted: " +
          error.reason());
      return;
    }
    if (error.kind() == ErrorKind::Interrupted)
      fail(error.kind(),
           "interrupted; BigQuery was asked to cancel the transaction, but may still commit it "
           "whole");
    throw Error(ErrorKind::CommitUnknown, error.reason());
  }
  if (!job.failed()) return;
  fail_statement(job, "the transaction",
                 may_have_committed(job) ? ErrorKind::CommitUnknown : ErrorKind::Destination);
}

void Script::read_counts(const EndedJob& job) {
  std::vector<EndedJob> children = session_->client->child_jobs(job);
  std::erase_if(children, [](const EndedJob& child) {
    return text_at(child.resource, "/statistics/query/statementType").ends_with("_TRANSACTION");
  });
  if (children.size() != lines_.size())
    fail(ErrorKind::Destination, "BigQuery lists {} of its {} statements", children.size(),
         lines_.size());
  for (std::size_t i = 0; i < children.size(); ++i) {
    lines_[i].statement.bytes_billed = children[i].bytes_billed();
    lines_[i].rows_changed =
        number_at(children[i].resource, "/statistics/query/numDmlAffectedRows");
  }
}

void Script::count(const Plan& plan, std::vector<std::int64_t>& changed) const {
  for (const Line& line : lines_) {
    if (line.step != nullptr) changed[line.step - plan.steps.data()] = line.rows_changed;
  }
}

void Script::report() const {
  auto& statements = session_->activity.statements;
  statements.push_back(describe_statement(begin_transaction, {.cost = Cost::Free}));
  for (const Line& line : lines_) statements.push_back(line.statement);
  statements.push_back(describe_statement(commit_transaction, {.cost = Cost::Free}));
}

}  // namespace stowline
