// Loads two days of orders into FOLDER/shop.duckdb, and then replaces one of them.

#include <stowline/stowline.hpp>

#include <filesystem>
#include <fstream>
#include <iostream>

namespace {

stowline::Report load_orders(const std::filesystem::path& folder, const char* json_lines) {
  const auto input = folder / "orders.jsonl";
  std::ofstream(input) << json_lines;

  stowline::TableOptions orders;
  orders.input = {input.string()};
  orders.columns = {{"day", {.partition = stowline::Granularity::Day}}};
  orders.write_disposition = {.disposition = stowline::Disposition::Merge,
                              .strategy = stowline::Strategy::ReplacePartitions};
  return stowline::run(
      {.target = {(folder / "shop.duckdb").string()}, .tables = {{"orders", orders}}});
}

}  // namespace

int main(int argc, char** argv) try {
  const std::filesystem::path folder = argc > 1 ? argv[1] : ".";
  std::filesystem::create_directories(folder);
  load_orders(folder, R"({"day": "2026-10-01", "lines": [{"sku": "A"}]}
                         {"day": "2026-10-02", "lines": [{"sku": "B"}, {"sku": "C"}]})");
  const auto report = load_orders(folder, R"({"day": "2026-10-02", "lines": [{"sku": "D"}]})");
  for (const auto& table : report.tables) {
    std::cout << table.name << ": " << table.rows_deleted << " deleted, " << table.rows_inserted
              << " inserted\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
