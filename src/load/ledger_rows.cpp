#include "load/ledger_rows.hpp"

#include <fmt/format.h>

#include <functional>

#include "package/parquet_file.hpp"

namespace stowline {
namespace {

struct LedgerRows {
  std::size_t count = 0;
  std::size_t most_in_a_file = 0;
  /// A row's cells, for the columns that are no constants. They must last until the next call.
  std::function<std::vector<Cell>(std::size_t)> cells_of;
};

void add_ledger_rows(FileSystem& files, const std::string& stem, const LedgerRows& all,
                     StagedTable& staged) {
  for (std::size_t first = 0; first < all.count; first += all.most_in_a_file) {
    const auto rows = static_cast<std::int64_t>(std::min(all.most_in_a_file, all.count - first));
    std::vector<CellBuilder> columns;
    std::vector<NamedArray> fields;
    for (const StagedColumn& column : staged.columns) {
      if (column.constant) continue;
      columns.emplace_back(column.type);
      fields.push_back({.name = column.name});
    }
    for (std::int64_t row = 0; row < rows; ++row) {
      const std::vector<Cell> cells = all.cells_of(first + row);
      for (std::size_t i = 0; i < columns.size(); ++i) columns[i].set(row, cells.at(i));
    }
    for (std::size_t i = 0; i < columns.size(); ++i) fields[i].array = columns[i].finish(rows);
    staged.files.emplace_back(fmt::format("{}-{}.parquet", stem, first));
    staged.rows += rows;
    write_parquet(files, staged.files.back(), fields);
  }
}

}  // namespace

void add_cursor_rows(FileSystem& files, const Path& stem, const std::string& root,
                     const Cursor& cursor, StagedTable& staged) {
  constexpr std::size_t file_bytes = 8 << 20;
  const std::size_t row_bytes = root.size() + cursor.column.size() + cursor.value.size() + 64;
  std::string tie;
  const auto cells_of = [&](std::size_t row) -> std::vector<Cell> {
    tie = cursor.ties[row].hex();
    return {{.text = root}, {.text = cursor.column}, {.text = cursor.value}, {.text = tie}};
  };
  add_ledger_rows(files, stem.string() + "-cursor",
                  {.count = cursor.ties.size(),
                   .most_in_a_file = (file_bytes / row_bytes) + 1,
                   .cells_of = cells_of},
                  staged);
}

void add_file_rows(FileSystem& files, const Path& stem, const std::string& root, std::int64_t turn,
                   const std::vector<const LoadedFile*>& loaded, StagedTable& staged) {
  const auto cells_of = [&](std::size_t row) -> std::vector<Cell> {
    const LoadedFile& file = *loaded[row];
    return {{.text = root},        {.text = file.path}, {.text = file.below},
            {.whole = file.bytes}, {.text = file.tag},  {.text = file.checksum},
            {.whole = turn}};
  };
  add_ledger_rows(files, stem.string() + "-files",
                  {.count = loaded.size(), .most_in_a_file = 20'000, .cells_of = cells_of}, staged);
}

}  // namespace stowline
