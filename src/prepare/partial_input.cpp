#include "prepare/partial_input.hpp"

#include "base/fail.hpp"
#include "schema/row_allowance.hpp"

namespace stowline {

void check_max_rejects(const PackedLoad& load, std::int64_t rejected) {
  const auto allowed = RowAllowance::parse(load.options.max_rejects);
  const std::int64_t records = load.records() + load.rejected;
  if (!allowed || !allowed->is_passed_by(rejected, records)) return;
  fail(ErrorKind::Data,
       "{} of the {} records for {} {} rejected, and max_rejects allows {}. Mend the records that "
       "{} lists, or raise the limit",
       rejected, records, load.table, rejected == 1 ? "was" : "were", load.options.max_rejects,
       printable(load.rejects_file));
}

std::optional<std::string> check_partial_input(const PackedLoad& load, std::int64_t rejected) {
  const TableOptions& options = load.options;
  if (options.allow_partial || !absence_deletes(options)) return std::nullopt;
  const bool only_cursor = rejected == 0 && !load.empty_standard_input;
  if (only_cursor && (!options.incremental || options.refresh)) return std::nullopt;
  const std::string cause =
      only_cursor ? "a cursor leaves out the records that were loaded before"
      : rejected > 0
          ? fmt::format("{} of the records {} rejected", rejected, rejected == 1 ? "was" : "were")
          : "standard input had no records, as happens when the command before it fails";
  std::string risk = fmt::format("{}, and {} takes what the load lacks out of {}", cause,
                                 way_of_deleting(options), load.table);
  if (only_cursor && options.compat == Compat::Dlt) return risk;
  fail(ErrorKind::Data, "{}. If that is meant, set allow_partial: true", risk);
}

// A record that is discarded is as absent as one that never came.
void check_discarded_records(const PackedLoad& load, std::int64_t count, Findings& findings) {
  const TableOptions& options = load.options;
  if (count == 0 || options.allow_partial || !absence_deletes(options)) return;
  const std::string risk = fmt::format(
      "schema_contract discards {} of the records, and {} takes what the load lacks out of {}",
      count, way_of_deleting(options), load.table);
  if (options.compat != Compat::Dlt)
    fail(ErrorKind::Data, "{}. If that is meant, set allow_partial: true", risk);
  findings.warnings.push_back(risk);
}

// An export that failed often leaves an empty file, which cannot be told from one that is meant.
std::optional<std::string> check_empty_input(const PackedLoad& load, const PreparedLoad& prepared) {
  if ((prepared.mode != WriteMode::Replace && !prepared.refreshes) || load.records() > 0 ||
      prepared.tables.empty() || !prepared.tables.front().stored)
    return std::nullopt;
  return fmt::format("{} has no records, so {} leaves {} empty",
                     load.sources.size() == 1 ? printable(load.sources.front()) : "the input",
                     way_of_deleting(load.options), load.table);
}

}  // namespace stowline
