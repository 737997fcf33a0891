// `stowline query` on PostgreSQL. The server itself keeps it from writing.

#include "base/fail.hpp"
#include "drivers/postgres/pg_destination.hpp"
#include "drivers/postgres/pg_transaction.hpp"
#include "drivers/postgres/pg_types.hpp"

namespace stowline {
namespace {

// A sum or an average has no declared scale, so the first rows must show one.
int scale_in(const std::vector<PgRow>& rows, std::size_t column) {
  std::size_t most = 0;
  for (const PgRow& row : rows) {
    const std::string text = row[column].value_or("");
    if (const auto point = text.find('.'); point != std::string::npos)
      most = std::max(most, text.size() - point - 1);
  }
  return std::min(static_cast<int>(most), max_decimal_digits);
}

std::vector<ResultColumn> result_columns(const PgColumns& columns, const std::vector<PgRow>& rows) {
  std::vector<ResultColumn> result;
  for (const PgColumn& column : columns) {
    DataType type = type_of_pg(column).value_or(DataType());
    if (column.type == pg_oid::numeric && column.modifier < 0)
      type.scale = scale_in(rows, result.size());
    result.push_back({.name = column.name,
                      .type = type.name,
                      .precision = type.is(TypeName::Decimal) ? type.precision : 0,
                      .scale = type.scale,
                      .zoneless = type.zoneless});
  }
  return result;
}

}  // namespace

void query_postgres(const OpenRequest& request, const std::string& sql, ResultSink& sink) {
  PgConnection server(request.address, request.engine.workers.stop);
  // It is never committed.
  begin_pg_transaction(server, request, "READ ONLY");
  const PgDialect dialect;
  server.execute(fmt::format(
      "SELECT set_config('search_path', concat_ws(', ', {}, nullif(current_setting('search_path'), "
      "'')), true)",
      dialect.string(dialect.identifier(request.target.dataset))));
  bool has_begun = false;
  try {
    // COPY, DO and SET pass in such a transaction, and give no columns.
    if (server.describe(sql).empty())
      fail(ErrorKind::Usage, "query takes one statement that only reads");
    server.stream(sql, [&](const PgColumns& columns, const std::vector<PgRow>& rows) {
      if (!std::exchange(has_begun, true)) sink.columns(result_columns(columns, rows));
      for (PgRow row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i)
          row[i] = canonical_text(columns[i], std::move(row[i]));
        sink.row(row);
      }
    });
  } catch (const PgError& error) {
    if (error.is(pg_state::no_privilege)) {
      fail(ErrorKind::Destination,
           "{}. The role needs USAGE on each schema and SELECT on each table that the query reads",
           error.reason());
    }
    constexpr std::string_view would_write = "25006";
    if (error.kind() != ErrorKind::Data && !error.is(would_write)) throw;
    throw Error(ErrorKind::Usage, error.reason());
  }
}

}  // namespace stowline
