#pragma once

// What a package holds. It has a load for each root table; a load has segments of consecutive
// records; a segment has a part, one Parquet file, for each table; and a part has lanes of values.
// docs/formats.md describes the stored form.

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/file_system.hpp"
#include "schema/table.hpp"
#include "schema/value.hpp"
#include "stowline/error.hpp"
#include "stowline/options.hpp"

namespace stowline {

inline constexpr int package_format_version = 2;

/// Fields of a part that never reach a table.
namespace part_field {
inline constexpr const char* source = "_stowline_source";
inline constexpr const char* line = "_stowline_line";
inline constexpr const char* element = "_stowline_element";
/// In a nested part: the row of the segment's root part that this row belongs to.
inline constexpr const char* root_row = "_stowline_root_row";
/// In the root part of a change feed: the fields that the record names, each followed by a line
/// break. An object that is unfolded has a dot after its name, and its members follow.
inline constexpr const char* named = "_stowline_named";
}  // namespace part_field

/// The values of one kind that a part holds for one column. Keeping kinds apart is what makes a
/// package lossless before the column's type is known.
struct LaneInfo {
  std::string column;
  std::string path;  ///< The source's dotted path, for messages.
  Kind kind = Kind::Text;
  std::string field;  ///< Its name in the Parquet file.
  /// The field that holds the source's spelling where the value cannot give it back, if any.
  std::string spelling_field;
  /// A copy of the root's lane, made ahead so that the part can be stored as it is.
  bool inherited = false;
  std::int64_t values = 0;
  std::int64_t cut_timestamps = 0;
  /// Some integer is too large for a double to hold.
  bool beyond_double = false;
  /// False if no value has a NUL, or JSON's escape for one.
  bool may_have_nul = false;
  /// A type that holds every value of the lane, where the source has types. Such a lane may be
  /// all null.
  std::optional<DataType> source_type;
};

/// One Parquet file: the rows of one table in one segment.
struct Part {
  std::string table;  ///< The name below the root's, such as `lines__parts`. Empty for the root.
  Path file;
  std::int64_t rows = 0;
  std::int64_t bytes = 0;
  std::string checksum;
  bool has_root_id = false;
  bool has_named = false;
  std::vector<LaneInfo> lanes;  ///< In order of first appearance.
  /// CSV cells such as `NA` that prepare has taken for NULL. No package stores these.
  std::vector<LaneInfo> null_markers;
};

/// Consecutive records with all their nested rows, small enough to hold in memory.
struct Segment {
  std::vector<Part> parts;  ///< The root's first; parents before children.
  /// Where this segment's files start among the load's `sources`.
  std::int32_t first_source = 0;
};

/// What some CSV files with one header all show of how they write numbers and dates.
struct CsvForm {
  std::string header;  ///< A fingerprint of its names.
  /// `point` or `comma`; `mixed` where that holds for some columns only; empty where none is shown.
  std::string mark;
  /// By column: its own mark among mixed ones, or `open` where it has numbers that read two ways.
  std::map<std::string, std::string> column_marks;
  /// By column: the formats that read all its dates, with `|` between them.
  std::map<std::string, std::string> dates;
  std::vector<std::int32_t> sources;
};

struct PackedTable {
  std::string name;  ///< As `Part::table`.
  std::vector<std::string> parents;
  std::vector<std::string> source_paths;
  /// Every column that the records named, null or not, in order of first appearance.
  std::vector<std::string> columns;
};

/// A key of the source, with the column or the nested table that it gave its name to.
struct KeyOrigin {
  std::string table;   ///< As `Part::table`.
  std::string column;  ///< Empty for the list that a nested table is made of.
  std::string path;
  /// The same for keys that are only spellings of one another.
  std::string identity;
  /// The first record that has it. A package does not keep this.
  Location first;
};

/// An input file that `new_files_only` must not load again.
struct LoadedFile {
  /// Its URL, or its full path.
  std::string path;
  /// Its path below its input's start.
  std::string below;
  std::int64_t bytes = 0;
  /// Its times, which tell without opening it that it is unchanged. Empty where they cannot.
  std::string tag;
  /// Of its content. Empty for a file that is gone, whose rows go with its partition.
  std::string checksum;
  /// The checksum that the table's list had for it when the package was made, if any.
  std::string follows;
  /// Its place among the load's `sources`. None if it was not read.
  std::optional<std::int32_t> source;
};

/// The records for one root table.
struct PackedLoad {
  std::string table;
  /// What the table's own name says of its dataset. The rest is the target's.
  DatasetRef dataset;
  TableOptions options;
  /// The names of the inputs, for messages. Rows refer to them by position.
  std::vector<std::string> sources;
  std::vector<PackedTable> tables;
  std::vector<Segment> segments;
  /// The first key of each table and column.
  std::map<std::pair<std::string, std::string>, KeyOrigin> keys;
  std::int64_t rejected = 0;
  /// The full path of `rejects`, for the records that only the commit finds to be bad.
  std::string rejects_file;
  std::int64_t non_finite = 0;
  bool empty_standard_input = false;
  /// What was found out about the input, each after the name of a file.
  std::vector<std::string> assumed;
  /// What the reader warns of. The report repeats it.
  std::vector<std::string> warnings;
  /// Each CSV file that has a header and no row, with the columns that it names.
  Named<std::vector<std::string>> headers_alone;
  /// Each CSV file is among the sources of one of these.
  std::vector<CsvForm> csv_forms;
  /// The root's columns that only the names of folders gave.
  std::vector<std::string> folder_columns;
  std::vector<LoadedFile> files;
  /// Each source's path below its input's start, where those give fields.
  std::vector<std::string> source_paths;

  [[nodiscard]] std::int64_t records() const { return rows_of(""); }
  /// `name` is as `Part::table`.
  [[nodiscard]] std::int64_t rows_of(const std::string& name) const {
    return sum_of(name, &Part::rows);
  }
  [[nodiscard]] std::int64_t sum_of(const std::string& name, std::int64_t Part::* measure) const;
  /// The root's name, and those of the nested tables that have rows here.
  [[nodiscard]] std::set<std::string> table_names() const;
  /// Whether there is anything to make a table of: a record, or the schema of an empty frame.
  [[nodiscard]] bool has_columns() const { return !segments.empty(); }
  /// Takes in what another share of the same input found. Refuses a load past the limits.
  void add_tables(const std::vector<PackedTable>& more);
  /// Refuses a key whose column another key has, or under `compat: dlt` warns of it.
  void add_key(const KeyOrigin& key, Compat compat);
};

struct Manifest {
  std::string package_id;
  std::int64_t created_at = 0;
  std::vector<PackedLoad> loads;
  Path folder;  ///< Where it was read from, for messages.
};

}  // namespace stowline
