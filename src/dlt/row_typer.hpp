#pragma once

// Goes through one part's rows as dlt's normalizer would: types new columns by their first values,
// coerces the others, and applies the contract. Columns that plainly need none of that are not
// read.

#include <map>
#include <string>
#include <vector>

#include "dlt/job_schema.hpp"
#include "normalize/lane_builder.hpp"

namespace stowline {

/// Thrown by a typer that may only read the schema, when a row would change it.
struct SchemaMustGrow {};

struct TypingRules {
  const JobSchema& schema;
  JobTable& table;
  /// The link columns that the table's rows have, in dlt's order.
  std::vector<std::string> links;
  /// For the rows of a Parquet job, which the warehouse casts: its columns of lists and structs.
  const std::set<std::string>* frame_nested = nullptr;
  bool may_grow = false;
};

/// The type that dlt gives to a column such as `_dlt_id`.
PyType link_column_type(std::string_view name);

/// Whether every value of a column's only lane is stored as it is.
bool is_plainly_fit(const LaneInfo& lane, const TypingRules& rules);

/// One thread uses it, for one part.
class RowTyper {
 public:
  /// `lanes` are those that are not plainly fit. New columns of one row are added in their order.
  RowTyper(TypingRules rules, std::vector<Lane> lanes);

  /// Rows must rise. Returns whether the contract keeps this one.
  bool add_row(std::int64_t row);
  /// Whether a lane holds just what its column is to hold.
  [[nodiscard]] bool is_unchanged(std::size_t lane) const;
  /// One lane for each column whose own lane is not unchanged, or that had none.
  std::vector<Lane> finish(std::int64_t rows);

 private:
  struct Source {
    Lane lane;
    const CoercionTarget* target = nullptr;
    LaneBuilder* output = nullptr;
    bool is_changed = false;
    // The current row's value, and its column if that is a variant.
    std::optional<Value> value;
    std::string variant;
    std::string decoded;
    std::string coerced;
  };

  [[nodiscard]] bool names_discarded_column(std::int64_t row) const;
  void type_value(Source& source, const Value& packed);
  void type_frame_value(Source& source, const Value& packed) const;
  void check_null(const std::string& column) const;
  Coerced coerce_into(const std::string& column, const PyValue& value, Source& source);
  void store(Source& source, std::int64_t row);

  TypingRules rules_;
  std::vector<Source> sources_;
  bool has_links_ = false;
  std::vector<GainedColumn> wanted_;
  std::map<std::string, LaneBuilder> outputs_;
  /// The newest row of each output that more than one lane may fill.
  std::map<std::string, std::int64_t> filled_;
};

}  // namespace stowline
