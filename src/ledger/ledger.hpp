#pragma once

// Stowline's bookkeeping in the warehouse. docs/formats.md describes the stored form.

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "destination/destination.hpp"

namespace stowline {

/// Proof that a package's records for one root table were committed.
struct Receipt {
  std::string root_table;
  std::string trx_id;
  std::string package_id;
  std::string load_id;
  std::string write;
  std::int64_t records = 0;
  std::int64_t committed_at = 0;
  /// How new the data is: as new as the commit, but for a package that was resumed later.
  std::optional<std::int64_t> data_as_of;
};

struct Cursor {
  std::string column;
  std::string value;
  /// Fingerprints of the loaded records that have this very value.
  std::set<std::string> ties;
};

/// What one dataset's bookkeeping tables say, dlt's included.
class Ledger {
 public:
  Ledger(Destination& destination, DatasetRef dataset);

  [[nodiscard]] const DatasetRef& dataset() const { return dataset_; }

  /// The stored tables among the root, the tables recorded as nested in it, and `others`, by name.
  std::map<std::string, Table> family(const std::string& root,
                                      const std::vector<std::string>& others = {});

  /// The names of the root tables that Stowline or dlt has recorded.
  [[nodiscard]] std::set<std::string> roots() const;
  /// Whether dlt keeps versions of this table's rows, under its own row hashes.
  [[nodiscard]] bool is_dlt_scd2(const std::string& root) const { return dlt_scd2_.contains(root); }

  /// The receipts that meet a condition on the columns named as `Receipt`'s members.
  std::vector<Receipt> receipts(const Predicate& where);
  /// The newest `data_as_of` among a table's receipts.
  std::optional<std::int64_t> last_commit(const std::string& root);
  std::optional<Cursor> cursor(const std::string& root, const std::string& column);

  bool has_cursor(const std::string& root);

  /// How often a table's lineage has been recorded.
  [[nodiscard]] std::int64_t revision_of(const std::string& table) const;
  [[nodiscard]] bool has_table(const std::string& name) const { return present_.contains(name); }
  /// Whether `_stowline_tables` already says exactly this.
  [[nodiscard]] bool has_recorded(const Table& table) const;

 private:
  void read_lineages();
  void read_dlt_schemas();
  std::vector<Row> read(const std::string& table, const std::vector<std::string>& columns,
                        const Predicate& where = {});

  Destination* destination_;
  DatasetRef dataset_;
  std::set<std::string> present_;
  std::map<std::string, Lineage> recorded_;
  std::map<std::string, std::int64_t> revisions_;
  std::map<std::string, Lineage> from_dlt_;
  std::set<std::string> dlt_scd2_;
};

}  // namespace stowline
