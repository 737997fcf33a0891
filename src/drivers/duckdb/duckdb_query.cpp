#include "drivers/duckdb/duckdb_query.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "drivers/duckdb/read_only_query.hpp"
#include "engine/engine_dialect.hpp"

namespace stowline {
namespace {

struct ReadableColumn {
  ResultColumn column;
  std::string expression;
};

// DuckDB itself spells the types that Stowline has no word for.
ReadableColumn readable(const std::string& name, const std::string& type_name) {
  const std::string column = EngineDialect().identifier(name);
  const DataType type = EngineDialect::parse_type(type_name);
  const std::string as_text = fmt::format("CAST({} AS VARCHAR)", column);
  const bool has_32_bits = type.precision == 32 && !type.is(TypeName::Decimal);
  if (type.is(TypeName::Date) || has_32_bits) return {{name, type.name}, as_text};
  if (type.foreign.empty() && EngineDialect().type(type) == type_name)
    return {{.name = name,
             .type = type.name,
             .precision = type.is(TypeName::Decimal) ? type.precision : 0,
             .scale = type.scale,
             .zoneless = type.zoneless},
            column};
  if (type_name.ends_with(']') || type_name.starts_with("STRUCT") || type_name.starts_with("MAP")) {
    return {{name, TypeName::Json}, fmt::format("CAST(to_json({}) AS VARCHAR)", column)};
  }
  const bool is_integer = type_name.ends_with("INT") || type_name == "UINTEGER";
  return {{name, is_integer ? TypeName::Decimal : TypeName::Text}, as_text};
}

void read_result(Engine& engine, ResultSink& sink) {
  std::vector<ResultColumn> columns;
  std::vector<std::string> expressions;
  engine.query("SELECT column_name, column_type FROM (DESCRIBE _stowline_result)",
               [&](const Row& row) {
                 ReadableColumn column = readable(row[0].text.value(), row[1].text.value());
                 columns.push_back(std::move(column.column));
                 expressions.push_back(std::move(column.expression));
               });
  sink.columns(columns);
  std::vector<std::optional<std::string>> values(columns.size());
  engine.query(fmt::format("SELECT {} FROM _stowline_result", fmt::join(expressions, ", ")),
               [&](const Row& row) {
                 std::ranges::transform(row, values.begin(), &Literal::text);
                 sink.row(values);
               });
}

}  // namespace

ResultReader result_reader(ResultSink& sink) {
  return [&sink](Engine& engine) { read_result(engine, sink); };
}

ResultReader result_reader(ArrowOutput& output) {
  return [&output](Engine& engine) {
    engine.query_stream("FROM _stowline_result",
                        [&](arrow::RecordBatchReader& result) { output.write_all(result); });
  };
}

void query_catalog(Engine& engine, std::string_view catalog, const std::string& dataset,
                   const std::string& sql, const ResultReader& read) {
  const EngineDialect dialect;
  try {
    engine.execute(
        fmt::format("USE {}.{}", dialect.identifier(catalog), dialect.identifier(dataset)));
    // A table, because PIVOT has no columns until it has run.
    select_into(engine, "_stowline_result", sql);
    read(engine);
  } catch (const Error& error) {
    if (error.reason().starts_with("Permission Error")) {
      fail(ErrorKind::Usage,
           "a query only reads, so a PIVOT with the word COPY in it can use no other file, unless "
           "its values are listed: ON column IN (...)");
    }
    if (!is_bad_sql(error)) throw;
    const std::string reason = without_sql_excerpt(error.reason());
    fail(ErrorKind::Usage, "{}{}", reason,
         reason.starts_with("Parser Error")
             ? "\nCheck the SQL; it must also be one statement that only reads"
             : "");
  }
}

void query_duckdb(DuckDbSettings settings, const std::string& dataset, const std::string& sql,
                  const ResultReader& read) {
  settings.read_only = true;
  DuckDbFile file(std::move(settings));
  if (!file.exists()) throw no_database_at(file.path());
  // The file keeps the name that DuckDB would give it, for views that use it, unless that clashes.
  const std::string stem = ascii_lower(file.path().stem().string());
  const EngineDialect dialect;
  file.attach(EngineDialect::catalog);
  const bool clashes =
      stem == "memory" || stem == "temp" || stem == "system" ||
      file.engine().execute("SELECT count(*) FROM duckdb_schemas() WHERE lower(schema_name) = " +
                            dialect.string(stem)) > 0;
  if (!clashes) {
    file.engine().execute("USE memory");
    file.engine().execute("DETACH " + dialect.identifier(EngineDialect::catalog));
    file.attach(stem);
  }
  query_catalog(file.engine(), clashes ? EngineDialect::catalog : stem, dataset, sql, read);
}

}  // namespace stowline
