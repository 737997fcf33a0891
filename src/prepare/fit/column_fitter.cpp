#include "prepare/fit/column_fitter.hpp"

#include <span>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"

namespace stowline {

bool is_other_sort(const TableOptions& options, const Value& value, const Column& column) {
  return options.layout == Layout::AsIs && !column.declared &&
         (value.kind == Kind::Nested ||
          (value.kind == Kind::Binary) != column.type.is(TypeName::Binary));
}

std::string describe_misfit(const LaneInfo& lane, const Value& value, const TableShape& table,
                            const Column& column) {
  return fmt::format("the field {} has {}, which does not fit {}.{} ({})", shown(lane.path),
                     describe(value), table.target.ref.name, column.name, column.type.describe());
}

std::optional<Column> variant_that_fits(const TableShape& table, const Columns& columns,
                                        const Column& column, const Value& value) {
  std::string scratch;
  for (Column& variant : variant_columns(column.name, value.kind)) {
    // Big integers share the variant's name with decimals, and every part must give it one type.
    if (variant.type.is(TypeName::Decimal) && table.with_decimals.contains(column.name))
      variant.type = natural_type(Kind::Decimal);
    if (const Column* existing = columns.find(variant.name)) variant = *existing;
    if (convert(value, variant, scratch)) return std::move(variant);
  }
  return std::nullopt;
}

ColumnFitter::ColumnFitter(const TableOptions& options, const LoadShape& shape,
                           SegmentReader& reader, const Part& part, const SegmentVerdicts& roots)
    : options_(&options),
      shape_(&shape),
      table_(&shape.table(part.table)),
      reader_(&reader),
      part_(&part) {
  if (table_->is_root()) {
    verdicts_ = roots;
    return;
  }
  const arrow::Array& root_rows = *reader.field(part, part_field::root_row);
  verdicts_.resize(static_cast<std::size_t>(part.rows));
  for (std::int64_t row = 0; row < part.rows; ++row) {
    const Verdict root = roots.at(static_cast<std::size_t>(cell_at(root_rows, row).whole));
    verdicts_[row] =
        root == Verdict::Drop || root == Verdict::Remove ? Verdict::Drop : Verdict::Write;
  }
}

std::vector<Lane> ColumnFitter::sources(const std::string& name) {
  std::vector<Lane> lanes;
  if (!table_->is_root() && contains(table_->target.lineage.copied, name)) {
    for (const Lane& lane : reader_->own_lanes(reader_->root(), name)) {
      lanes.push_back(lane.inherited_by(reader_->field(*part_, part_field::root_row)));
    }
  }
  for (Lane& lane : reader_->own_lanes(*part_, name)) lanes.push_back(std::move(lane));
  return lanes;
}

bool ColumnFitter::passes_untouched(const std::string& name) {
  const auto is_its = [&](const LaneInfo& lane) { return lane.column == name; };
  if (overflow_.contains(name) || table_->required.contains(name) ||
      contains(table_->target.lineage.copied, name) ||
      std::ranges::count_if(part_->lanes, is_its) != 1)
    return false;
  const LaneInfo& lane = *std::ranges::find_if(part_->lanes, is_its);
  if (lane.inherited || lane.field != name ||
      !is_stored_as_is(lane.kind, table_->target.columns.at(name)))
    return false;
  findings_.count("timestamps_cut", lane.cut_timestamps);
  return true;
}

ArrayPtr ColumnFitter::fit(const std::string& name) {
  const std::vector<Lane> lanes = sources(name);
  const auto overflow = overflow_.find(name);
  if (lanes.empty() && overflow == overflow_.end()) return nullptr;
  const Column& column =
      overflow != overflow_.end() ? overflow->second.column : table_->target.columns.at(name);
  const bool has_own_and_copy = !table_->is_root() &&
                                contains(table_->target.lineage.copied, name) && !lanes.empty() &&
                                !lanes.back().info.inherited;
  if (has_own_and_copy) {
    for (std::int64_t row = 0; row < part_->rows; ++row) check_copy(column, lanes, row);
  }
  const auto needs_no_work = [&](const LaneInfo& lane) {
    return lane.kind == Kind::Nested ? warehouse_can_cast(lane, column)
                                     : is_stored_as_is(lane.kind, column);
  };
  if (lanes.size() == 1 && overflow == overflow_.end() && needs_no_work(lanes[0].info)) {
    findings_.count("timestamps_cut", lanes[0].info.cut_timestamps);
    return lanes[0].values;
  }
  kept_lanes_.insert(kept_lanes_.end(), lanes.begin(), lanes.end());
  return convert_all(column, lanes);
}

ArrayPtr ColumnFitter::fit_or_nulls(const std::string& name) {
  if (ArrayPtr values = fit(name)) return values;
  const Column* column = table_->target.columns.find(name);
  return CellBuilder(column != nullptr ? column->type : DataType()).finish(part_->rows);
}

ArrayPtr ColumnFitter::convert_all(const Column& column, const std::vector<Lane>& lanes) {
  std::span<const std::pair<std::int64_t, Value>> arrivals;
  if (const auto overflow = overflow_.find(column.name); overflow != overflow_.end())
    arrivals = overflow->second.values;
  CellBuilder builder(column.type);
  std::string scratch;
  std::int64_t cut = 0;
  std::int64_t rounded = 0;
  for (std::int64_t row = 0; row < part_->rows; ++row) {
    if (verdicts_[row] == Verdict::Drop) continue;
    const auto lane = std::ranges::find_if(lanes, [&](const Lane& each) { return each.has(row); });
    const bool arrives = !arrivals.empty() && arrivals.front().first == row;
    if (lane == lanes.end() && !arrives) continue;
    if (lane != lanes.end() && arrives) {
      fail_at(ErrorKind::Data, reader_->locate(*part_, row),
              "the field {} has {}, and {} needs the same column {} as its variant. Move the field "
              "with rename",
              shown(lane->info.path), describe(lane->at(row)), describe(arrivals.front().second),
              column.name);
    }
    const Value value = arrives ? arrivals.front().second : lane->at(row);
    const auto converted =
        is_other_sort(*options_, value, column) ? std::nullopt : convert(value, column, scratch);
    if (arrives) arrivals = arrivals.subspan(1);
    if (!converted) {
      set_aside(column, *lane, row);
      continue;
    }
    builder.set(row, converted->cell);
    const bool is_own = arrives || !lane->info.inherited;
    cut += converted->cut && is_own ? 1 : 0;
    rounded += converted->rounded && is_own ? 1 : 0;
  }
  findings_.count("timestamps_cut", cut);
  findings_.count("doubles_rounded", rounded);
  return builder.finish(part_->rows);
}

void ColumnFitter::set_aside(const Column& column, const Lane& lane, std::int64_t row) {
  const Value value = lane.at(row);
  const auto misfit = [&] { return describe_misfit(lane.info, value, *table_, column); };
  const auto refuse = [&](std::string_view advice) {
    const bool may_be_spelling = value.kind == Kind::Text && (column.type.is(TypeName::Date) ||
                                                              column.type.is(TypeName::Timestamp));
    fail_at(ErrorKind::Data, reader_->locate(*part_, row), "{}{}{}", misfit(), advice,
            may_be_spelling ? ". If dates are written another way, say how with a format hint, "
                              "such as format: \"%d/%m/%Y\""
                            : "");
  };
  if (column.type.is(TypeName::Geography)) {
    refuse(
        ". Write it as WKT, such as POINT(-122.35 47.62), or as a GeoJSON geometry with no Feature "
        "around it");
  }
  if (value.kind == Kind::Ambiguous) {
    refuse(
        column.type.is(TypeName::Date) || column.type.is(TypeName::Timestamp)
            ? ", as it reads two ways. Say which with a format hint, such as format: \"%d/%m/%Y\""
            : ", as it reads two ways. Say which with csv: {decimal_mark: point} or comma");
  }
  if (options_->layout == Layout::AsIs) {
    refuse(
        fmt::format(", and is of type {}. Cast the column first{}, or rebuild the table with "
                    "{{disposition: replace, recreate: true}}",
                    lane.info.source_type.value_or(natural_type(value.kind)).describe(),
                    is_number(value.kind) && conflict_rule(*options_) == TypeConflict::Fail
                        ? ", let it widen with type_conflict: widen or evolution_engine: iceberg"
                        : ""));
  }
  if (const auto role = table_->exact.find(column.name); role != table_->exact.end()) {
    refuse(
        fmt::format(", and a {} can have no variant. Mend the value, or declare another data_type",
                    role->second));
  }
  if (conflict_rule(*options_) == TypeConflict::Fail ||
      conflict_rule(*options_) == TypeConflict::Reject)
    refuse(options_->evolution_engine
               ? ". Mend the value, or let it widen with evolution_engine: iceberg"
               : ". Mend the value, or use type_conflict: variant or widen");
  if (conflict_rule(*options_) == TypeConflict::Widen)
    refuse(fmt::format(
        ", and no wider type holds all the values. Mend the value, or use type_conflict: variant{}",
        options_->evolution_engine ? " in place of evolution_engine" : ""));

  const auto variant = variant_that_fits(*table_, table_->target.columns, column, value);
  if (!variant) {
    return refuse(
        ", nor its variant columns, which have other types than their names say. Rename those "
        "columns");
  }
  const auto [entry, is_first] = overflow_.try_emplace(variant->name);
  Overflow& overflow = entry->second;
  if (is_first) {
    overflow.column = *variant;
    overflow.example = fmt::format("{}: {}", reader_->locate(*part_, row).describe(), misfit());
  }
  overflow.values.emplace_back(row, value);
  findings_.count("variant_values", lane.info.inherited ? 0 : 1);
}

// A nested row's own value must be the one that the root's would put in its place.
void ColumnFitter::check_copy(const Column& column, const std::vector<Lane>& lanes,
                              std::int64_t row) {
  if (verdicts_[row] == Verdict::Drop) return;
  const auto own = std::ranges::find_if(
      lanes, [&](const Lane& lane) { return !lane.info.inherited && lane.has(row); });
  if (own == lanes.end()) return;
  const auto root = std::ranges::find_if(
      lanes, [&](const Lane& lane) { return lane.info.inherited && lane.has(row); });
  const auto& partitioning = shape_->root().target.lineage.partitioning;
  if (root == lanes.end() && (!partitioning || partitioning->column != column.name))
    return add_once(kept_own_values_, column.name);
  if (root != lanes.end()) {
    std::string own_scratch;
    std::string root_scratch;
    if (spelling_of(own->at(row), own_scratch) == spelling_of(root->at(row), root_scratch)) return;
    const auto own_cell = convert(own->at(row), column, own_scratch);
    const auto root_cell = convert(root->at(row), column, root_scratch);
    if (own_cell && root_cell && own_cell->cell == root_cell->cell) return;
  }
  fail_at(ErrorKind::Data, reader_->locate(*part_, row),
          "the field {} has {}, which copying down the record's {} ({}) would overwrite. Keep it "
          "with rename: {{{}: another_name}}",
          shown(own->info.path), describe(own->at(row)), column.name,
          root == lanes.end() ? "null" : describe(root->at(row)), printable(own->info.path));
}

bool ColumnFitter::must_have_value(const std::string& name, Verdict verdict) const {
  if (verdict == Verdict::Remove)
    return is_in_key(shape_->primary_key.empty() ? shape_->merge_key : shape_->primary_key, name);
  // An update leaves alone the columns that the load does not name.
  if (verdict == Verdict::UpdateIfPresent)
    return table_->named.contains(name) || is_in_key(shape_->primary_key, name);
  return verdict != Verdict::Drop;
}

void ColumnFitter::require_values(const std::string& name, const ArrayPtr& values) {
  const auto reason = table_->required.find(name);
  if (reason == table_->required.end() || (values && values->null_count() == 0)) return;
  for (std::int64_t row = 0; row < part_->rows; ++row) {
    if ((values && values->IsValid(row)) || !must_have_value(name, verdicts_[row])) continue;
    const auto meant = likely_meant(name, {table_->named.begin(), table_->named.end()});
    const std::string guess =
        table_->named.contains(name) || table_->named.empty()
            ? ""
            : fmt::format(" (no record has that field{}{})", meant ? "; the nearest is " : "",
                          meant.value_or(""));
    fail_at(ErrorKind::Data, reader_->locate(*part_, row), "{}.{} is null or missing{}, but {}",
            table_->target.ref.name, name, guess, reason->second);
  }
}

ArrayPtr fit_root_column(const TableOptions& options, const LoadShape& shape, SegmentReader& reader,
                         const SegmentVerdicts& verdicts, const std::string& name) {
  return ColumnFitter(options, shape, reader, reader.root(), verdicts).fit_or_nulls(name);
}

}  // namespace stowline
