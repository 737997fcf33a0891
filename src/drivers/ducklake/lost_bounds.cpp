#include "drivers/ducklake/lost_bounds.hpp"

#include <map>
#include <set>

#include "base/text.hpp"
#include "engine/engine_dialect.hpp"
#include "ledger/ledger_format.hpp"

namespace stowline {
namespace {

struct UnboundedColumns {
  std::set<std::int64_t> tables;
  /// Each as `(table_id, column_id)`.
  std::vector<std::string> keys;
};

// By the type in which their bounds compare, as the catalog holds all bounds as text.
std::map<std::string, UnboundedColumns> unbounded_columns(Engine& engine,
                                                          const std::string& metadata) {
  std::map<std::string, UnboundedColumns> by_type;
  engine.query(
      fmt::format(R"(SELECT table_id, column_id, CASE
  WHEN regexp_full_match(column_type, 'u?int\d+|decimal\([\d, ]+\)|boolean|date|time\w*')
  THEN column_type WHEN starts_with(column_type, 'float') THEN 'double' ELSE 'varchar' END
FROM {0}.ducklake_table_column_stats
JOIN {0}.ducklake_column AS c USING (table_id, column_id)
JOIN {0}.ducklake_table AS t USING (table_id)
WHERE min_value IS NULL AND max_value IS NULL AND coalesce(c.end_snapshot, t.end_snapshot) IS NULL
  AND schema_id IN (SELECT schema_id FROM {0}.ducklake_table WHERE table_name = {1}))",
                  metadata, EngineDialect().string(ledger_table::receipts)),
      [&](const Row& row) {
        UnboundedColumns& columns = by_type[row[2].text.value()];
        columns.tables.insert(row[0].integer());
        columns.keys.push_back(fmt::format("({}, {})", row[0].integer(), row[1].integer()));
      });
  return by_type;
}

}  // namespace

std::optional<std::string> restoring_lost_bounds(Engine& engine, const std::string& metadata) {
  const EngineDialect sql;
  std::vector<std::string> bounds;
  for (const auto& [type, columns] : unbounded_columns(engine, metadata)) {
    // The files of older snapshots count too, as all snapshots share the bounds.
    engine.query(
        fmt::format(R"(SELECT table_id, column_id, arg_min(min_value, TRY_CAST(min_value AS {1})),
  arg_max(max_value, TRY_CAST(max_value AS {1}))
FROM {0}.ducklake_file_column_stats
WHERE table_id IN ({2}) AND (table_id, column_id) IN ({3}) AND value_count IS DISTINCT FROM 0
GROUP BY ALL
HAVING count(*) = least(count(TRY_CAST(min_value AS {1})), count(TRY_CAST(max_value AS {1}))))",
                    metadata, type, fmt::join(columns.tables, ", "), fmt::join(columns.keys, ", ")),
        [&](const Row& row) {
          bounds.push_back(fmt::format("({}, {}, {}, {})", row[0].integer(), row[1].integer(),
                                       sql.string(row[2].text.value()),
                                       sql.string(row[3].text.value())));
        });
  }
  if (bounds.empty()) return std::nullopt;
  return fmt::format(
      R"(UPDATE {}.ducklake_table_column_stats AS kept SET min_value = low, max_value = high
FROM (VALUES {}) AS found (table_id, column_id, low, high)
WHERE kept.table_id = found.table_id AND kept.column_id = found.column_id AND min_value IS NULL)",
      metadata, fmt::join(bounds, ", "));
}

}  // namespace stowline
