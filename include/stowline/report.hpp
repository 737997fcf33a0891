#pragma once

// What a load did, or in a dry run would do. These are plain values.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stowline/error.hpp"
#include "stowline/options.hpp"

namespace stowline {

enum class Outcome : std::uint8_t {
  Loaded,
  AlreadyApplied,  ///< A receipt or a watermark showed that there was nothing to write.
  Planned,         ///< A dry run.
  Packed,
};

/// What happened to one table, root or nested. A dry run counts only the rows staged.
struct TableReport {
  std::string dataset;
  std::string name;
  std::string root;
  std::int64_t rows_staged = 0;
  std::int64_t rows_inserted = 0;
  std::int64_t rows_deleted = 0;
  std::int64_t rows_updated = 0;
};

/// What happened to the records of one root table.
struct RootReport {
  std::string dataset;
  std::string name;
  Outcome outcome = Outcome::Loaded;
  std::string write;  ///< `append`, `replace` or the merge strategy.
  /// Counts of records and values, such as `records_read` and `duplicates_dropped`.
  Named<std::int64_t> counts;
  /// The first value of each partition replaced. The null partition has none.
  std::vector<std::optional<std::string>> partitions_replaced;
  Named<Placeholder> placeholders;
  std::optional<std::string> cursor;
  /// Fields that were null throughout, and so made no column, as `table.column`.
  std::vector<std::string> null_fields;
  /// What was found out about the input, such as `orders.csv: the separator is ";"`.
  std::vector<std::string> assumed;
  /// The load replaces all the rows, whatever `write` says.
  bool refresh = false;
};

struct SchemaChangeReport {
  /// `create_table`, `drop_table`, `add_column`, `widen_column` or `relax_column`.
  std::string change;
  std::string dataset;
  std::string table;
  std::string column;
  std::string type;
};

/// What a statement does, for programs. Its `action`, `access`, `reason` and `cost` put this in
/// words.
struct StatementIntent {
  enum class Verb : std::uint8_t {
    None,
    Create,
    Alter,
    Drop,
    Delete,
    Insert,
    Update,
    Select,
    Copy,
    Patch
  };
  /// How it finds the stored rows that it reads or changes.
  enum class Access : std::uint8_t { None, Partitions, Scope, Scan };
  /// Which rows it is after, or what else it is there for. Releases may add to these.
  enum class Purpose : std::uint8_t {
    None,
    Describe,
    Replace,
    Reset,
    Snapshot,
    Scope,
    OwnScope,
    Partitions,
    KeysInPartitions,
    KeysAnywhere,
    MovedKeys,
    UpdatedKeys,
    ThroughRoot,
    ThroughParents,
    ActiveVersions,
    NewVersions,
    Lock,
    Guard,
    PlainJob,      ///< A call to the warehouse that is no SQL.
    ReplacingJob,  ///< One that copies over stored rows.
  };
  enum class Cost : std::uint8_t { None, Free, Billed, Pruned, Scan };

  Verb verb = Verb::None;
  Access access = Access::None;
  Purpose purpose = Purpose::None;
  Cost cost = Cost::None;
};

/// The verb as a statement's `action` has it.
[[nodiscard]] constexpr std::string_view verb_name(StatementIntent::Verb verb) {
  constexpr std::array names = {"",       "create", "alter",  "drop", "delete",
                                "insert", "update", "select", "copy", "patch"};
  return names.at(static_cast<std::size_t>(verb));
}

struct StatementReport {
  std::string sql;
  std::string table;   ///< Empty for bookkeeping and transaction control.
  std::string action;  ///< `create`, `alter`, `drop`, `delete`, `insert`, `update` or empty.
  /// How the statement finds stored rows: `none`, `partitions`, `scope` or `scan`.
  std::string access;
  std::string reason;
  /// On BigQuery: `free`, `billed` (for staged rows or bookkeeping), `pruned` or `scan`.
  std::string cost;
  std::optional<std::int64_t> bytes_estimated;
  std::optional<std::int64_t> bytes_billed;
  /// The estimate lacks some of what is read: BigQuery was not asked, or a column is protected.
  bool is_lower_bound = false;
  std::string dataset;  ///< Of `table`.
  StatementIntent intent{};
};

/// What BigQuery bills for a load, on demand.
struct Bill {
  std::int64_t bytes = 0;
  double dollars = 0;
  bool is_estimate = false;
  bool is_lower_bound = false;
  std::string warehouse{};  ///< Who bills it.
};

struct Report {
  Outcome outcome = Outcome::Loaded;
  std::string load_id;
  std::string trx_id;
  std::string destination;
  std::string package;  ///< The folder that `pack` wrote.
  double seconds = 0;
  std::vector<RootReport> roots;
  std::vector<TableReport> tables;
  std::vector<SchemaChangeReport> schema_changes;
  std::vector<StatementReport> statements;  ///< Filled by a dry run, and on BigQuery.
  std::vector<std::string> warnings;
  std::optional<Bill> bill;
};

/// The JSON report, as docs/command-line.md describes it.
[[nodiscard]] std::string to_json(const Report& report);
[[nodiscard]] std::string to_json(const Error& error);

}  // namespace stowline
