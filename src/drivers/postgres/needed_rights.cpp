#include "drivers/postgres/needed_rights.hpp"

#include "base/fail.hpp"

namespace stowline {
namespace {

// Objects that do not exist yet have no oid, and so lack nothing. Tables are not found through
// to_regclass, which itself needs USAGE on the schema.
constexpr std::string_view missing_grants_query = R"(
WITH needed AS (
  SELECT privilege, n.oid AS schema_id, c.oid AS table_id, relowner,
         quote_ident(schema_name) AS schema, format('%I.%I', schema_name, table_name) AS name
  FROM (VALUES {}) AS given (schema_name, table_name, privilege)
  LEFT JOIN pg_namespace AS n ON nspname = schema_name
  LEFT JOIN pg_class AS c ON relnamespace = n.oid AND relname = table_name
), lacking (privilege, kind, name) AS (
  SELECT privilege, 'DATABASE', quote_ident(current_database()) FROM needed
  WHERE privilege = 'CREATE' AND schema_id IS NULL
    AND NOT has_database_privilege(current_database(), 'CREATE')
  UNION SELECT 'USAGE', 'SCHEMA', schema FROM needed
  WHERE NOT has_schema_privilege(schema_id, 'USAGE')
  UNION SELECT privilege, 'SCHEMA', schema FROM needed
  WHERE privilege = 'CREATE' AND NOT has_schema_privilege(schema_id, 'CREATE')
  UNION SELECT privilege, 'TABLE', name FROM needed
  WHERE CASE WHEN privilege NOT IN ('CREATE', 'OWNER')
             THEN NOT has_table_privilege(table_id, privilege) END
), by_object AS (
  SELECT kind, name, string_agg(privilege, ', ' ORDER BY privilege) AS privileges
  FROM lacking GROUP BY kind, name
)
SELECT format('GRANT %s ON %s %s TO %I', privileges, kind, string_agg(name, ', ' ORDER BY name),
              current_user), kind
FROM by_object GROUP BY kind, privileges
UNION SELECT format('ALTER TABLE %s OWNER TO %I', name, current_user), 'TABLE' FROM needed
WHERE privilege = 'OWNER' AND NOT pg_has_role(relowner, 'USAGE')
ORDER BY 2, 1)";

}  // namespace

void NeededRights::add(const TableRef& table, std::string_view privilege) {
  const TableRef stored = stored_in_pg(table);
  rows_.insert(fmt::format("({}, {}, {})", sql_->string(stored.dataset.name),
                           sql_->string(stored.name), sql_->string(privilege)));
}

void NeededRights::to_change(const TableRef& table, Verb verb) {
  switch (verb) {
    case Verb::Create: return add(table, "CREATE");
    case Verb::Insert: return add(table, "INSERT");
    case Verb::Update: return add(table, "UPDATE");
    case Verb::Delete: return add(table, "DELETE");
    default: return add(table, "OWNER");
  }
}

void NeededRights::to_read(const std::vector<Read>& reads) {
  for (const Read& read : reads) {
    if (!read.relation.staged) {
      to_read(read.relation.table);
    } else if (sql_->stages_in_datasets()) {
      to_change(read.relation.table, Verb::Create);
    }
  }
}

void NeededRights::refuse(PgConnection& server, const PgError& denial) const {
  server.execute("ROLLBACK");
  // The attempt has lost its locks, so nothing more may be written.
  server.execute("BEGIN READ ONLY");
  std::vector<std::string> grants;
  for (const PgRow& row : server.rows(fmt::format(missing_grants_query, fmt::join(rows_, ", "))))
    grants.push_back(row[0].value());
  if (grants.empty()) {
    fail(ErrorKind::Destination,
         "{}. The role has the rights that Stowline itself needs, so see what a policy, a trigger, "
         "a column's default or your own SQL asks for",
         denial.reason());
  }
  fail(ErrorKind::Destination, "{}. To give the role what it lacks, have an administrator run: {}",
       denial.reason(), fmt::join(grants, "; "));
}

}  // namespace stowline
