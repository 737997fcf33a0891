#pragma once

// dlt's schema, as its normalize step uses and extends it. Whatever is not known to be harmless is
// refused as a data error, so that dlt loads the package itself.

#include <map>
#include <regex>
#include <set>
#include <string>
#include <vector>

#include "dlt/hints.hpp"
#include "stowline/dlt.hpp"

namespace stowline {

struct JobColumn {
  std::string name;
  JobHints hints;
  /// None until the column is complete, which is dlt's word for having a type.
  std::optional<CoercionTarget> target;

  [[nodiscard]] bool is_nullable() const { return hint_in(hints, "nullable") != false; }
};

/// A column that the package adds to the schema.
struct GainedColumn {
  std::string name;
  PyType type = PyType::Text;
  std::string variant_of;
};

struct JobTable {
  std::string name;
  std::string parent;
  JobHints hints;
  std::map<std::string, JobColumn> columns;
  /// The names of `columns`, in dlt's order.
  std::vector<std::string> order;

  std::vector<GainedColumn> gained;
  /// What a contract has discarded so far.
  bool is_discarded = false;
  std::map<std::string, ContractMode> discarded_columns;

  /// Null unless the column is complete.
  [[nodiscard]] const CoercionTarget* target_of(const std::string& column) const;
  /// Whether no column is complete.
  [[nodiscard]] bool is_new() const;
  [[nodiscard]] bool has_seen_data() const;
  /// The columns with a hint, complete or not.
  [[nodiscard]] std::vector<std::string> columns_with(const std::string& hint) const;
};

/// Threads may share one while none of them changes it or its tables.
class JobSchema {
 public:
  JobSchema(const std::string& json, DltExtract extract);

  /// Reads a root table and those nested in it. Other tables may have any hints.
  JobTable& open_root(const std::string& name);
  /// An opened table, or a new one, which is not in dlt's schema until it gains a column.
  JobTable& nested_table(const std::string& name, const std::string& parent);
  [[nodiscard]] JobTable& table(const std::string& name) { return tables_.at(name); }
  /// The root first, and parents before children.
  [[nodiscard]] std::vector<const JobTable*> family(const std::string& root) const;

  /// What a column of this name and type would be, with the hints that it has or would get.
  [[nodiscard]] JobColumn completed(const JobTable& table, const std::string& name,
                                    PyType type) const;
  void add_column(JobTable& table, const GainedColumn& column) const;
  void require_short(const std::string& name) const;

  [[nodiscard]] std::optional<PyType> preferred_type(const std::string& column) const;
  [[nodiscard]] bool has_default_hint(const std::string& hint, const std::string& column) const;
  [[nodiscard]] const std::vector<std::string>& detections() const { return detections_; }
  [[nodiscard]] SchemaContract contract_of(const JobTable& table) const;
  /// The root's columns that every nested row gets, by the names that they have there.
  [[nodiscard]] std::map<std::string, std::string> propagation(const std::string& root) const;
  /// The setting of that name of dlt's JSON normalizer.
  [[nodiscard]] const JobHints& normalizer_setting(const std::string& name) const;

 private:
  void read_settings();
  void open_table(const std::string& name);
  [[nodiscard]] CoercionTarget target_for(const JobColumn& column) const;

  JobHints document_;
  DltExtract extract_;
  std::vector<std::string> detections_;
  std::vector<std::pair<std::regex, PyType>> preferred_types_;
  std::map<std::string, std::vector<std::regex>> default_hints_;
  std::map<std::string, JobTable> tables_;
};

}  // namespace stowline
