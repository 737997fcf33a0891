#include "drivers/postgres/user_objects.hpp"

#include <set>

#include "base/fail.hpp"
#include "drivers/postgres/merge_indexes.hpp"

namespace stowline {
namespace {

constexpr const char* grantee_name =
    "CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END";

void refuse_what_cannot_be_carried(PgConnection& server, const std::string& oid,
                                   const std::string& table) {
  const auto found = server.rows(fmt::format(
      "SELECT 'the policy ' || polname FROM pg_policy WHERE polrelid = {0} "
      "UNION ALL SELECT 'the rule ' || rulename FROM pg_rewrite WHERE ev_class = {0} "
      "UNION ALL SELECT 'its place in the publication ' || pubname FROM pg_publication_rel "
      "JOIN pg_publication AS p ON p.oid = prpubid WHERE prrelid = {0} "
      "UNION ALL SELECT 'its row security' FROM pg_class WHERE oid = {0} AND relrowsecurity "
      "UNION ALL SELECT 'its partitioning' FROM pg_class WHERE oid = {0} "
      "AND (relkind = 'p' OR relispartition)",
      oid));
  if (found.empty()) return;
  fail(ErrorKind::Data,
       "to make {} anew would lose {}. Replace it without recreate, or drop the table yourself",
       table, found[0][0].value());
}

}  // namespace

void refuse_cascades(PgConnection& server, const PgDialect& sql, const Plan& plan) {
  std::set<std::string> losing_rows;
  for (const Step& step : plan.steps) {
    if (!step.bookkeeping && (step.verb() == Verb::Delete || step.verb() == Verb::Drop))
      losing_rows.insert(sql.oid_of(*step.table()));
  }
  if (losing_rows.empty()) return;
  std::vector<std::string> nested = {"0"};
  for (const Table& table : plan.tables) {
    if (table.is_nested()) nested.push_back(fmt::format("coalesce({}, 0)", sql.oid_of(table.ref)));
  }
  const auto found = server.rows(fmt::format(
      "SELECT conname, conrelid::regclass, confrelid::regclass FROM pg_constraint WHERE contype = "
      "'f' AND confdeltype IN ('c', 'n', 'd') AND confrelid IN ({}) AND conrelid NOT IN ({})",
      fmt::join(losing_rows, ", "), fmt::join(nested, ", ")));
  if (found.empty()) return;
  fail(ErrorKind::Data,
       "this load deletes rows of {2}, even those that it puts back, and the foreign key {0} would "
       "carry that into {1}. Make that key ON DELETE NO ACTION DEFERRABLE",
       found[0][0].value(), found[0][1].value(), found[0][2].value());
}

Belongings::Belongings(PgConnection& server, const PgDialect& sql, TableRef table)
    : table_(std::move(table)) {
  const std::string oid = sql.oid_of(table_);
  refuse_what_cannot_be_carried(server, oid, table_.name);
  items_ = server.rows(fmt::format(
      "SELECT 'the constraint ' || conname, format('ALTER TABLE %s ADD CONSTRAINT %I %s', "
      "conrelid::regclass, conname, pg_get_constraintdef(oid)), (contype = 'f')::int "
      "FROM pg_constraint WHERE conrelid = {0} AND contype IN ('p', 'u', 'c', 'f', 'x') "
      "UNION ALL SELECT 'the index ' || relname, pg_get_indexdef(c.oid), 0 FROM pg_index "
      "JOIN pg_class AS c ON c.oid = indexrelid WHERE indrelid = {0} "
      "AND NOT starts_with(relname, {1}) "
      "AND NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = {0} AND conindid = c.oid) "
      "UNION ALL SELECT 'the trigger ' || tgname, pg_get_triggerdef(oid), 2 FROM pg_trigger "
      "WHERE tgrelid = {0} AND NOT tgisinternal "
      "UNION ALL SELECT 'the trigger ' || tgname, format('ALTER TABLE %s DISABLE TRIGGER %I', "
      "tgrelid::regclass, tgname), 3 FROM pg_trigger WHERE tgrelid = {0} AND tgenabled = 'D' "
      "AND NOT tgisinternal "
      "UNION ALL SELECT 'the owner ' || relowner::regrole, format('ALTER TABLE %s OWNER TO %s', "
      "oid::regclass, relowner::regrole), 4 FROM pg_class WHERE oid = {0} "
      "UNION ALL SELECT 'the grant to ' || {2}, format('GRANT %s %s ON %s TO %s %s', "
      "privilege_type, columns, {0}, {2}, CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END), 5 "
      "FROM (SELECT relacl, '' FROM pg_class WHERE oid = {0} UNION ALL SELECT attacl, "
      "format('(%I)', attname) FROM pg_attribute WHERE attrelid = {0} AND NOT attisdropped) "
      "AS granted (acl, columns), aclexplode(acl) ORDER BY 3",
      oid, sql.string(merge_index_prefix), grantee_name));
}

void Belongings::restore(PgConnection& server, const PgDialect& sql) const {
  // Default privileges have just given what may have been taken from the old table.
  for (const PgRow& row : server.rows(
           fmt::format("SELECT DISTINCT {} FROM pg_class, aclexplode(relacl) WHERE oid = {} AND "
                       "grantee <> relowner",
                       grantee_name, sql.oid_of(table_))))
    server.execute(fmt::format("REVOKE ALL ON {} FROM {}", sql.relation({table_}), row[0].value()));
  for (const PgRow& item : items_) {
    try {
      // One that dlt's hints ask for has been made already.
      server.attempt({pg_state::duplicate_table}, [&] { server.execute(item[1].value()); });
    } catch (const PgError& error) {
      if (error.kind() != ErrorKind::Data) throw;
      fail(ErrorKind::Data,
           "{} does not suit {} as recreate would make it: {}. Remove it, or replace without "
           "recreate",
           item[0].value(), table_.name, error.fields().message);
    }
  }
}

std::string explain_refusal(PgConnection& server, const PgDialect& sql, const TableRef& table,
                            const PgError& error) {
  const auto& [state, message, context, constraint] = error.fields();
  server.execute("ROLLBACK");
  const auto triggers = server.rows(
      fmt::format("SELECT tgname FROM pg_trigger JOIN pg_proc AS p ON p.oid = tgfoid WHERE tgrelid "
                  "= {} AND NOT tgisinternal AND strpos({}, proname || '(') > 0",
                  sql.oid_of(table), sql.string(context)));
  if (!triggers.empty())
    return fmt::format("{}. That comes from the trigger {}; mend the data, or change the trigger",
                       message, triggers[0][0].value());
  if (state.starts_with("2B") || state.starts_with("0A"))
    return message + ". Drop what depends on it, try again, and then make that anew";
  if (state.starts_with("23") && !constraint.empty()) {
    return fmt::format(
        "{}. Mend the data, or drop {}{}", message, constraint,
        state == "23503" ? ", or make it DEFERRABLE if the load puts the key back" : "");
  }
  // The line is one of COPY's, and not of the user's file.
  constexpr std::string_view before_column = ", column ";
  const auto column =
      context.starts_with("COPY ") ? context.find(before_column) : std::string::npos;
  if (column == std::string::npos) return message;
  return fmt::format("{}, in the column {}. Mend the value, or alter the column", message,
                     context.substr(column + before_column.size()));
}

}  // namespace stowline
