#include "prepare/select/dlt_records.hpp"

#include <cctype>
#include <utility>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "engine/engine_dialect.hpp"
#include "prepare/fit/staging.hpp"
#include "prepare/select/deduplicate.hpp"
#include "prepare/select/user_sql.hpp"
#include "schema/dlt_ids.hpp"
#include "schema/names.hpp"

namespace stowline {
namespace {

bool has_bare_or(std::string_view sql) {
  int depth = 0;
  char quote = 0;
  std::string word;
  for (const char c : std::string(sql) + ' ') {
    if (quote != 0) {
      quote = c == quote ? '\0' : quote;
    } else if (c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0) {
      word += c;
    } else {
      if (equals_ignoring_case(std::exchange(word, {}), "or") && depth == 0) return true;
      if (c == '\'' || c == '"' || c == '`') quote = c;
      if (c == '(' || c == ')') depth += c == '(' ? 1 : -1;
    }
  }
  return false;
}

class DltChooser {
 public:
  DltChooser(const PrepareContext& context, LoadShape& shape, Verdicts& verdicts,
             Findings& findings)
      : context_(context),
        write_(context.options().write_disposition),
        shape_(shape),
        root_(shape.root().target),
        verdicts_(verdicts),
        findings_(findings) {}

  DltMerge run() && {
    refuse_what_differs();
    if (!write_.source_filter.empty()) {
      merge_.chosen = {bind_user_sql(context_, shape_, write_.source_filter, root_.ref,
                                     constant_placeholders(context_.options()))};
    }
    if (const std::string column = std::exchange(shape_.hard_delete, {}); !column.empty()) {
      const DataType& type = root_.columns.at(column).type;
      merge_.deleted = type.is(TypeName::Bool) ? Predicate{OneOf{column, {{type, "true"}}}}
                                               : !Predicate{OneOf{column, {{type, std::nullopt}}}};
    }
    if (shape_.mode == WriteMode::DeleteInsert && !shape_.primary_key.empty()) choose_winners();
    if (shape_.mode == WriteMode::DeleteInsert && shape_.tables.size() > 1) refuse_shared_ids(0);
    if (shape_.mode == WriteMode::Upsert || shape_.mode == WriteMode::Cdc) check_against_stored();
    return std::move(merge_);
  }

 private:
  [[nodiscard]] bool has_nullable_key() const {
    return std::ranges::any_of(shape_.primary_key, &KeyTerm::null_matches_null);
  }

  void refuse_what_differs() const {
    const bool joins_scope = shape_.mode == WriteMode::Cdc || shape_.mode == WriteMode::Scd2;
    if (joins_scope && has_bare_or(write_.destination_scope)) {
      fail(ErrorKind::Data,
           "dlt joins the destination_scope of {} to its own condition with AND, which an OR in it "
           "would escape. Put the scope in parentheses",
           root_.ref.name);
    }
    if (shape_.mode == WriteMode::Cdc && has_nullable_key())
      fail(ErrorKind::Data, "cdc needs a primary_key of {} that cannot be null", root_.ref.name);
  }

  // Calls back with the position of each record that another one with its key wins against.
  template <class OnLoser>
  void find_losers(Findings& findings, OnLoser on_loser) {
    Verdicts after = verdicts_;
    deduplicate(context_, shape_, after, findings);
    for (std::size_t segment = 0; segment < context_.load.segments.size(); ++segment) {
      for (std::int64_t row = 0; row < std::ssize(after.of(segment)); ++row) {
        if (after.of(segment)[row] == verdicts_.of(segment)[row]) continue;
        ++losers_;
        on_loser(Position{segment, row});
      }
    }
  }

  // A loser's merge key deletes too, and the filter or the scope may pick it and not the winner.
  void choose_winners() {
    const bool losers_count = !shape_.merge_key.empty() || !write_.source_filter.empty() ||
                              !write_.destination_scope.empty();
    find_losers(findings_, [&](Position loser) {
      verdicts_.at(loser) = losers_count ? Verdict::Remove : Verdict::Drop;
      shape_.stages_removals = losers_count;
    });
  }

  // A table's files, unless its ids are hashed from their parents'. Its parts are all alike in
  // that.
  [[nodiscard]] std::vector<Path> parts_with_given_ids(const TableShape& table) const {
    std::vector<Path> files;
    for (const Segment& segment : context_.load.segments) {
      if (const Part* part = find_by(segment.parts, &Part::table, table.suffix))
        files.push_back(part->file);
    }
    const bool are_given =
        table.is_root() ||
        (!files.empty() &&
         contains(ParquetFile(context_.files, files.front()).field_names(), own_ids_field));
    return are_given ? files : std::vector<Path>();
  }

  // Records can bring their own ids, and dlt then takes one record's nested rows for another's.
  void refuse_shared_ids(std::int64_t expected_repeats) const {
    if (context_.load.records() == 0) return;
    Engine engine(context_.engine);
    for (const TableShape& table : shape_.tables) {
      const std::vector<Path> files = parts_with_given_ids(table);
      if (files.empty()) continue;
      std::int64_t repeats = 0;
      engine.query(fmt::format("SELECT count(*) - count(DISTINCT {}) FROM {}", link::id,
                               EngineDialect().parquet_scan(files)),
                   [&](const Row& row) { repeats = row[0].integer(); });
      if (repeats > (table.is_root() ? expected_repeats : 0))
        fail(ErrorKind::Data, "some rows of {} have the same {}", table.target.ref.name, link::id);
    }
  }

  // The positions of those `candidates` that meet `where`, and whose key is stored.
  [[nodiscard]] std::vector<Row> stored_among(const Verdicts& candidates,
                                              const Predicate& where) const {
    if (!stage_with_positions(context_, shape_, candidates)) return {};
    std::vector<KeyTerm> key = shape_.primary_key;
    if (!has_key_columns(*shape_.root().stored, key)) return {};
    for (KeyTerm& term : key) term.null_matches_null = false;
    return context_.destination
        .look_up({.from = {root_.ref, true},
                  .outputs = {{position_field}},
                  .where = where && shares_key({root_.ref}, key),
                  .purpose = "finds the records whose keys are stored"})
        .value_or(std::vector<Row>());
  }

  // dlt's MERGE inserts every record whose key is new, and is undefined for a stored one that
  // comes twice.
  void check_against_stored() {
    if (!shape_.root().stored) return;
    Verdicts losers(context_.load, Verdict::Drop);
    Findings unreported;
    find_losers(unreported, [&](Position loser) { losers.at(loser) = Verdict::Write; });
    if (losers_ > 0 && (has_nullable_key() || !stored_among(losers, {}).empty())) {
      fail(ErrorKind::Data,
           "the load has a stored key of {} more than once, and under {} dlt leaves it to the "
           "warehouse which record wins. Use delete-insert with dedup_sort",
           root_.ref.name, name_of(shape_.mode));
    }
    if (shape_.tables.size() > 1) refuse_shared_ids(losers_);
    if (shape_.mode != WriteMode::Upsert || !merge_.deleted) return;
    for (const Row& row : stored_among(verdicts_, *merge_.deleted)) {
      verdicts_.at(Position::unpack(row[0].integer())) = Verdict::Remove;
      shape_.stages_removals = true;
    }
  }

  const PrepareContext& context_;
  const WriteDisposition& write_;
  LoadShape& shape_;
  const Table& root_;
  Verdicts& verdicts_;
  Findings& findings_;
  DltMerge merge_;
  std::int64_t losers_ = 0;
};

}  // namespace

DltMerge choose_as_dlt(const PrepareContext& context, LoadShape& shape, Verdicts& verdicts,
                       Findings& findings) {
  return DltChooser(context, shape, verdicts, findings).run();
}

void check_dlt_filter(const PrepareContext& context, const LoadShape& shape,
                      const DltMerge& merge) {
  if (merge.chosen.is_every_row()) return;
  context.destination.rows({.from = {shape.root().target.ref, true},
                            .outputs = {{.function = Output::Function::Count}},
                            .where = merge.chosen,
                            .purpose = "tries the source_filter"});
}

}  // namespace stowline
