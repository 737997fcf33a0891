#include "prepare/select/deduplicate.hpp"

#include <arrow/record_batch.h>

#include <atomic>

#include "base/fail.hpp"
#include "engine/engine_dialect.hpp"
#include "prepare/fit/column_fitter.hpp"
#include "prepare/fit/content_hash.hpp"
#include "prepare/select/digit_order.hpp"
#include "prepare/select/row_ops.hpp"
#include "schema/dlt_ids.hpp"
#include "schema/names.hpp"

namespace stowline {
namespace {

std::vector<KeyTerm> key_terms(const LoadShape& shape) {
  return shape.versioning ? std::vector{shape.versioning->identity} : shape.primary_key;
}

std::vector<ArrayPtr> key_arrays(const LoadShape& shape, SegmentReader& reader,
                                 ColumnFitter& fitter) {
  if (shape.hashes_ids()) {
    CellBuilder hashes({});
    std::int64_t row = 0;
    for (const Fingerprint& hash : content_hashes(reader, shape))
      hashes.set(row++, {.text = hash.hex()});
    return {hashes.finish(row)};
  }
  std::vector<ArrayPtr> arrays;
  for (const KeyTerm& term : key_terms(shape)) {
    const bool is_id = term.column == link::id && shape.layout == Layout::Linked;
    arrays.push_back(is_id ? reader.field(reader.root(), link::id)
                           : fitter.fit_or_nulls(term.column));
  }
  return arrays;
}

bool has_only_digits(const arrow::Array& texts) {
  for (std::int64_t row = 0; row < texts.length(); ++row) {
    if (texts.IsValid(row) && !is_digit_string(cell_at(texts, row).text)) return false;
  }
  return true;
}

// Writes the position, op, order and key of each record that is left.
// Clears `sorts_digits` if the order has a value that is no string of digits.
void write_keys(const PrepareContext& context, const LoadShape& shape,
                const SegmentVerdicts& verdicts, std::size_t index, const Path& file,
                std::atomic<bool>& sorts_digits) {
  SegmentReader reader(context.files, context.load, index);
  ColumnFitter fitter(context.options(), shape, reader, reader.root(), verdicts);
  const DataType bigint = DataType::of(TypeName::Bigint);
  const std::vector<ArrayPtr> key = key_arrays(shape, reader, fitter);
  const std::vector<KeyTerm> terms = key_terms(shape);
  // A record that lacks its key is nobody's duplicate. If a filter may yet drop it, it is refused
  // only later.
  if (!shape.hashes_ids() && context.options().write_disposition.source_filter.empty()) {
    for (std::size_t i = 0; i < key.size(); ++i) fitter.require_values(terms[i].column, key[i]);
  }
  const auto has_key = [&](std::int64_t row) {
    for (std::size_t i = 0; i < key.size(); ++i) {
      if (key[i]->IsNull(row) && !terms[i].null_matches_null) return false;
    }
    return true;
  };
  CellBuilder positions(bigint);
  CellBuilder ops(bigint);
  for (std::int64_t row = 0; row < std::ssize(verdicts); ++row) {
    if (verdicts[row] != Verdict::Drop && has_key(row))
      positions.set(row, {.whole = Position{index, row}.packed()});
    ops.set(row, {.whole = static_cast<int>(verdicts[row])});
  }
  std::vector<NamedArray> fields = {{"pos", positions.finish(std::ssize(verdicts))},
                                    {"op", ops.finish(std::ssize(verdicts))}};
  for (std::size_t i = 0; i < key.size(); ++i) fields.push_back({fmt::format("key{}", i), key[i]});
  if (!shape.dedup_sort.empty()) fields.push_back({"sort", fitter.fit_or_nulls(shape.dedup_sort)});
  if (sorts_digits && !has_only_digits(*fields.back().array)) sorts_digits = false;
  write_parquet(context.files, file, fields);
}

// Puts the record that wins first.
std::string winners_order(const PrepareContext& context, const LoadShape& shape, bool as_numbers) {
  const TableOptions& options = context.options();
  const bool first_wins = options.compat == Compat::Dlt && shape.mode != WriteMode::Changes;
  std::string by_position = first_wins ? "pos ASC" : "pos DESC";
  if (shape.dedup_sort.empty()) return by_position;
  const char* way = shape.dedup_order == SortOrder::Descending ? "DESC" : "ASC";
  const bool nulls_win =
      is_dlt_package(options) && context.capabilities.sorts_nulls_first == shape.dedup_order;
  return as_numbers
             ? number_order_sql("sort", way, "LAST") + ", " + by_position
             : fmt::format("sort {} NULLS {}, {}", way, nulls_win ? "FIRST" : "LAST", by_position);
}

// Gives each record that shares its key: whether it wins, the op of the one that comes first, and
// whether it would win if digits were ordered as numbers.
std::string duplicates_query(const PrepareContext& context, const LoadShape& shape,
                             const std::vector<Path>& files, bool sorts_digits) {
  std::vector<std::string> key(key_terms(shape).size());
  for (std::size_t i = 0; i < key.size(); ++i) key[i] = fmt::format("key{}", i);
  const bool is_dlt = context.options().compat == Compat::Dlt;
  const std::string by_numbers =
      sorts_digits && is_dlt ? fmt::format("(PARTITION BY {} ORDER BY {})", fmt::join(key, ", "),
                                           winners_order(context, shape, /*as_numbers=*/true))
                             : "same";
  // Most loads have few duplicates, so only those are sorted.
  return fmt::format(
      "WITH keys AS NOT MATERIALIZED (SELECT *, hash({0}) AS bucket FROM {1} WHERE pos IS NOT "
      "NULL) "
      "SELECT pos, row_number() OVER same = 1, last_value(op) OVER same, row_number() OVER {3} = 1 "
      "FROM keys "
      "WHERE bucket IN (SELECT bucket FROM keys GROUP BY bucket HAVING count(*) > 1) "
      "WINDOW same AS (PARTITION BY {0} ORDER BY {2} ROWS BETWEEN UNBOUNDED PRECEDING AND "
      "UNBOUNDED FOLLOWING) "
      "QUALIFY count(*) OVER same > 1",
      fmt::join(key, ", "), EngineDialect().parquet_scan(files),
      winners_order(context, shape, sorts_digits && !is_dlt), by_numbers);
}

}  // namespace

void deduplicate(const PrepareContext& context, const LoadShape& shape, Verdicts& verdicts,
                 Findings& findings) {
  if (!is_merge(shape.mode) || (shape.primary_key.empty() && !shape.versioning) ||
      context.load.records() < 2)
    return;
  std::vector<Path> files(context.load.segments.size());
  const Column* sort = shape.root().target.columns.find(shape.dedup_sort);
  std::atomic<bool> sorts_digits =
      !shape.dedup_sort.empty() && sort != nullptr && sort->type.is(TypeName::Text);
  for_each_index(context.workers(), files.size(), [&](std::size_t index) {
    files[index] = context.scratch_file(fmt::format("keys-{}", index));
    write_keys(context, shape, verdicts.of(index), index, files[index], sorts_digits);
  });

  std::int64_t losers = 0;
  std::int64_t cancelled = 0;
  bool orders_differ = false;
  const auto judge = [&](const arrow::RecordBatch& batch) {
    const auto& columns = batch.columns();
    for (std::int64_t row = 0; row < batch.num_rows(); ++row) {
      Verdict& verdict =
          verdicts.at(Position::unpack(static_cast<std::int64_t>(cell_at(*columns[0], row).whole)));
      orders_differ |= cell_at(*columns[1], row) != cell_at(*columns[3], row);
      if (cell_at(*columns[1], row).whole == 0) {
        verdict = Verdict::Drop;
        ++losers;
      } else if (shape.mode == WriteMode::Changes) {
        verdict = net_op(static_cast<Verdict>(cell_at(*columns[2], row).whole), verdict);
        cancelled += verdict == Verdict::Drop ? 1 : 0;
      }
    }
  };
  Engine(context.engine)
      .query_batches(duplicates_query(context, shape, files, sorts_digits), judge);
  if (orders_differ) {
    findings.warnings.push_back(fmt::format(
        "under compat: dlt, dedup_sort orders the digits in {} as text, and as numbers another "
        "duplicate would win. To order them so, declare data_type: bigint",
        shape.dedup_sort));
  }
  findings.count("duplicates_dropped", losers);
  findings.count("changed_nothing", cancelled);
}

}  // namespace stowline
