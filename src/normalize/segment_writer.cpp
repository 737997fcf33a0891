#include "normalize/segment_writer.hpp"

#include <arrow/array/array_primitive.h>
#include <arrow/buffer.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/containers.hpp"
#include "normalize/hashed_ids.hpp"
#include "package/parquet_file.hpp"
#include "schema/dlt_ids.hpp"

namespace stowline {
namespace {

template <class Number>
ArrayPtr number_array(std::vector<Number> numbers) {
  const auto size = std::ssize(numbers);
  return std::make_shared<typename arrow::CTypeTraits<Number>::ArrayType>(
      size, arrow::Buffer::FromVector(std::move(numbers)));
}

template <class Number>
ArrayPtr place_array(const std::vector<Place>& places, Number Place::* member) {
  std::vector<Number> numbers(places.size());
  std::ranges::transform(places, numbers.begin(), member);
  return number_array(std::move(numbers));
}

PackedTable describe_table(const TableBuilder& table) {
  PackedTable packed{.name = table.name};
  for (const auto& [list, first_row] : table.lists) {
    add_once(packed.parents, list->table->name);
    add_once(packed.source_paths, list->path);
  }
  for (const ColumnBuilder& column : table.columns) {
    if (column.first_row != no_row) packed.columns.push_back(column.name);
  }
  return packed;
}

std::vector<FinishedLane> finish_lanes(TableBuilder& table) {
  std::vector<LaneBuilder*> builders;
  for (LaneBuilder& builder : table.lanes) {
    const bool is_named = table.columns_by_name.at(builder.column())->first_row != no_row;
    if (!builder.empty() || (builder.is_declared() && is_named)) builders.push_back(&builder);
  }
  // A rejected record may have opened a lane ahead of its turn.
  std::ranges::stable_sort(builders, {}, &LaneBuilder::first_row);
  std::vector<FinishedLane> lanes;
  lanes.reserve(builders.size());
  for (LaneBuilder* builder : builders) lanes.push_back(builder->finish(table.rows));
  return lanes;
}

ArrayPtr null_names(const TableBuilder& table) {
  CellBuilder rows({});
  for (auto null = table.nulls.begin(); null != table.nulls.end();) {
    const std::uint32_t row = null->first;
    std::string names;
    for (; null != table.nulls.end() && null->first == row; ++null)
      names.append(null->second->name).append("\n");
    rows.set(row, {.text = names});
  }
  return rows.finish(table.rows);
}

class SegmentWriter {
 public:
  SegmentWriter(SegmentBuilder& builder, RowIds& ids) : builder_(builder), ids_(ids) {
    for (const TableBuilder& table : builder.tables()) first_ids_[&table] = ids.reserve(table.rows);
  }

  Part write(TableBuilder& table, FileSystem& files, Path file, PartUse use) {
    Part part{.table = table.name, .file = std::move(file), .rows = table.rows};
    std::vector<FinishedLane> lanes = finish_lanes(table);
    std::vector<NamedArray> fields;
    const std::uint32_t first_id = first_ids_.at(&table);
    if (builder_.rules().options().layout == Layout::Linked) {
      fields.push_back(
          {link::id, render_ids(table.rows, [&](std::uint32_t row) { return first_id + row; })});
    }
    if (table.name.empty()) {
      part.has_named = builder_.notes_names();
      add_root_fields(lanes, fields);
    } else {
      part.has_root_id = builder_.rules().needs_root_id();
      add_nested_fields(table, lanes, fields);
    }
    if (!table.nulls.empty()) fields.push_back({part_field::nulls, null_names(table)});

    add_dlt_ids(table, fields);

    std::set<std::string> named;
    for (FinishedLane& lane : lanes) {
      // A column's first lane bears its name, so a column of one kind can be stored untouched.
      const bool is_first = named.insert(lane.info.column).second;
      part.lanes.push_back(lane.move_to(fields, is_first));
    }
    const WrittenFile written = write_parquet(files, part.file, fields, use);
    part.bytes = written.bytes;
    part.checksum = written.checksum;
    return part;
  }

 private:
  template <class NumberOfRow>
  ArrayPtr render_ids(std::uint32_t rows, NumberOfRow number_of_row) const {
    std::vector<std::uint32_t> numbers(rows);
    for (std::uint32_t row = 0; row < rows; ++row) numbers[row] = number_of_row(row);
    return ids_.render(numbers);
  }

  // In dlt's own package they take the place of the usual ids. Otherwise they are spares, and of
  // no use unless every record has one.
  void add_dlt_ids(const TableBuilder& table, std::vector<NamedArray>& fields) {
    const bool are_spares = !is_dlt_package(builder_.rules().options());
    const std::vector<std::string>& given = table.dlt_ids;
    const auto has_none = [](const TableBuilder& each) { return each.dlt_ids.empty(); };
    if (!hashed_ && (!table.name.empty() || std::ranges::all_of(builder_.tables(), has_none)))
      return;
    if (builder_.rules().options().layout == Layout::AsIs) return;
    const auto field = [&](const char* name) -> ArrayPtr& {
      return find_by(fields, &NamedArray::name, name)->array;
    };
    if (table.name.empty() && (!are_spares || (given.size() == table.rows && !contains(given, ""))))
      hashed_.emplace(builder_, *field(link::id));
    if (!hashed_) return;
    if (are_spares) {
      fields.push_back({spare_link::id, hashed_->ids(table)});
      if (!table.name.empty())
        fields.push_back({spare_link::parent_id, hashed_->parent_ids(table)});
      return;
    }
    field(link::id) = hashed_->ids(table);
    if (table.name.empty()) return;
    field(link::parent_id) = hashed_->parent_ids(table);
    if (builder_.rules().needs_root_id())
      field(link::root_id) = take(hashed_->root_ids(), field(part_field::root_row));
    if (!given.empty()) fields.push_back({own_ids_field, CellBuilder({}).finish(table.rows)});
  }

  void add_root_fields(const std::vector<FinishedLane>& lanes, std::vector<NamedArray>& fields) {
    fields.push_back({part_field::source, place_array(builder_.places(), &Place::source)});
    fields.push_back({part_field::line, place_array(builder_.places(), &Place::line)});
    fields.push_back({part_field::element, place_array(builder_.places(), &Place::element)});
    if (builder_.notes_names()) {
      CellBuilder named({});
      std::int64_t row = 0;
      for (const std::string& names : builder_.named()) named.set(row++, {.text = names});
      fields.push_back({part_field::named, named.finish(row)});
    }
    for (const FinishedLane& lane : lanes) {
      if (builder_.rules().is_copied_down(lane.info.column)) copied_.push_back(lane.dense());
    }
  }

  void add_nested_fields(TableBuilder& table, std::vector<FinishedLane>& lanes,
                         std::vector<NamedArray>& fields) const {
    RowRef first{};
    fields.push_back({link::parent_id, render_ids(table.rows, [&](std::uint32_t row) {
                        const RowRef& parent = table.parents[row];
                        if (parent.table != first.table)
                          first = {parent.table, first_ids_.at(parent.table)};
                        return first.row + parent.row;
                      })});
    fields.push_back({link::list_index, number_array(table.list_indexes)});
    if (builder_.rules().needs_root_id()) {
      const std::uint32_t first_root = first_ids_.at(&builder_.tables().front());
      fields.push_back({link::root_id, render_ids(table.rows, [&](std::uint32_t row) {
                          return first_root + static_cast<std::uint32_t>(table.root_rows[row]);
                        })});
    }
    const ArrayPtr root_rows = number_array(std::move(table.root_rows));
    fields.push_back({part_field::root_row, root_rows});
    for (const Lane& lane : copied_) {
      const Lane copy = lane.inherited_by(root_rows);
      lanes.push_back({.info = copy.info,
                       .values = {.array = copy.values},
                       .spellings = {.array = copy.spellings}});
    }
  }

  SegmentBuilder& builder_;
  RowIds& ids_;
  std::unordered_map<const TableBuilder*, std::uint32_t> first_ids_;
  std::vector<Lane> copied_;
  std::optional<HashedIds> hashed_;
};

}  // namespace

WrittenSegment write_segment(SegmentBuilder& builder, RowIds& ids, FileSystem& files,
                             const Path& stem, PartUse use) {
  std::vector<TableBuilder*> tables;
  for (TableBuilder& table : builder.tables()) {
    if (table.rows > 0 || table.name.empty()) tables.push_back(&table);
  }
  // A child's name extends its parent's, so this puts parents first.
  std::ranges::sort(tables, {}, &TableBuilder::name);

  WrittenSegment written;
  SegmentWriter writer(builder, ids);
  for (TableBuilder* table : tables) {
    written.tables.push_back(describe_table(*table));
    const Path file = fmt::format("{}-{}.parquet", stem.string(), written.segment.parts.size());
    written.segment.parts.push_back(writer.write(*table, files, file, use));
  }
  return written;
}

}  // namespace stowline
