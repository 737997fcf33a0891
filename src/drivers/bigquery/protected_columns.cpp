#include "drivers/bigquery/protected_columns.hpp"

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "drivers/bigquery/resources.hpp"
#include "drivers/bigquery/schema_phase.hpp"
#include "drivers/bigquery/table_governance.hpp"

namespace stowline {
namespace {

// The stored columns that have tags only on fields inside them, which a `Column` does not show.
std::vector<std::string> protected_structs(Session& session, const TableRef& table) {
  std::vector<std::string> names;
  const JsonValue* stored = session.catalog.resource(table);
  if (stored == nullptr) return names;
  for (const JsonValue& field : fields_of(*stored)) {
    if (policy_tags_of(field).empty() && is_protected(field))
      names.push_back(ascii_lower(text_at(field, "/name")));
  }
  return names;
}

std::vector<std::string> protected_columns_of(Session& session, const Plan& plan,
                                              const Table& target) {
  std::vector<std::string> names;
  if (!recreated_tables(plan).contains(target.ref)) names = protected_structs(session, target.ref);
  for (const Column& column : target.columns) {
    if (!column.policy_tags.empty()) names.push_back(column.name);
  }
  return names;
}

void warn_of_untagged_staging(Session& session, const Plan& plan) {
  const std::set<TableRef> staged = staged_tables_of(plan);
  std::vector<std::string> exposed;
  for (const Table& target : plan.tables) {
    if (!staged.contains(target.ref)) continue;
    for (const std::string& name : protected_columns_of(session, plan, target)) {
      const auto* column =
          find_by(session.stager.rows(target.ref).columns, &StagedColumn::name, name);
      if (column != nullptr && !column->constant) exposed.push_back(target.ref.name + '.' + name);
    }
  }
  if (exposed.empty()) return;
  add_once(session.activity.warnings,
           fmt::format("a policy tag protects {}, but not the staging table, where any reader of "
                       "the dataset can see the values during the load, and for 7 days after a "
                       "crash. Stage in a private dataset with staging_dataset_name_layout",
                       fmt::join(exposed, ", ")));
}

}  // namespace

void warn_of_exposed_columns(Session& session, const Plan& plan) {
  if (session.request.commit == CommitMode::Atomic &&
      session.request.settings.staging_dataset_name_layout.empty())
    warn_of_untagged_staging(session, plan);
  for (const TableRef& table : recreated_tables(plan)) {
    for (const std::string& name : protected_structs(session, table)) {
      add_once(session.activity.warnings,
               fmt::format("recreate drops the policy tags of the fields inside {}.{}. Set them "
                           "again afterwards",
                           table.name, name));
    }
  }
}

void require_right_to_copy(Session& session, const Plan& plan, const TableRef& staging,
                           const TableRef& table) {
  const std::vector<std::string> names =
      protected_columns_of(session, plan, *find_by(plan.tables, &Table::ref, table));
  if (names.empty()) return;
  Select query{.from = {staging}};
  for (const std::string& name : names) query.outputs.push_back({name});
  const Reply reply = session.client->dry_run(query_configuration(session.dialect.query(query)));
  if (reply.status() != 403) return;
  fail(ErrorKind::Destination,
       "this load copies a table into {}, and a policy tag protects {}, so it needs the role "
       "Fine-Grained Reader on that tag. Grant it, or write by SQL, with commit: atomic and no "
       "recreate. No table was touched. BigQuery says: {}",
       table.name, fmt::join(names, ", "), reply.message());
}

}  // namespace stowline
