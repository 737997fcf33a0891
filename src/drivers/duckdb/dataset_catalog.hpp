#pragma once

// The tables and views of one dataset in a DuckDB file, as they were at one moment.
//
// DuckDB goes through every column in the file to answer a question about one table, so a load of
// many tables asks once and keeps the answer.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/engine.hpp"
#include "schema/table.hpp"

namespace stowline {

class DatasetCatalog {
 public:
  /// Reads the dataset from the engine's default database.
  DatasetCatalog(Engine& engine, const DatasetRef& dataset);

  /// The table of that name in any case, with its columns and no lineage. Refuses a view.
  [[nodiscard]] std::optional<Table> find(const TableRef& table) const;
  /// Whether each of a stored table's columns has exactly the type that `find` gives it.
  [[nodiscard]] bool has_own_types(const TableRef& table) const;
  /// The tables as they are spelt in the file, and no view.
  [[nodiscard]] std::vector<std::string> table_names() const;

 private:
  struct ListedColumn {
    std::string name;
    std::string type;
    bool nullable = true;
    bool has_default = false;
    std::string comment;
  };
  struct Listed {
    std::string name;
    bool is_view = false;
    std::string comment;
    std::vector<ListedColumn> columns;
  };

  /// By name in lower case.
  std::map<std::string, Listed> listed_;
};

/// The schemas of the engine's default database that hold a table.
std::vector<std::string> datasets_in(Engine& engine);

}  // namespace stowline
