#pragma once

// How the keys of a source become the names of columns and tables, and which of those an option
// means.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/table.hpp"
#include "stowline/options.hpp"

namespace stowline {

/// The columns that link rows, under dlt's names.
namespace link {
inline constexpr const char* id = "_dlt_id";
inline constexpr const char* parent_id = "_dlt_parent_id";
inline constexpr const char* root_id = "_dlt_root_id";
inline constexpr const char* list_index = "_dlt_list_idx";
inline constexpr const char* load_id = "_dlt_load_id";
}  // namespace link

/// Whether Stowline fills a column of this name itself.
bool is_reserved_column(std::string_view name, Layout layout);

/// A source key in snake case, as dlt writes it, but for keeping letters outside ASCII when
/// `compat` is none. A double underscore in the key is kept, so column names map to themselves.
std::string normalize_name(std::string_view key, Compat compat);

/// The column for a source key: normalized, or under `layout: as-is` only in lower case, since the
/// warehouses tell no columns apart by case.
std::string column_name_for(std::string_view key, const TableOptions& options);

/// What is left of a key without its case, spaces, `_`, `-` and `.`. Keys that agree in this are
/// spellings of one name, and may share a column.
std::string key_identity(std::string_view key);

/// `parent__child`, or `child` alone when there is no parent.
std::string join_names(std::string_view parent, std::string_view child);

/// The name of the table that is `suffix` below `root`; the root's own for an empty suffix.
std::string table_name(std::string_view root, std::string_view suffix);

/// Reads `[[project.]dataset.]table`, with or without backticks. What it leaves out stays empty.
TableRef parse_table_name(const std::string& given, const TableOptions& options);

/// Finds the column or nested table that an option means by a name.
class NameResolver {
 public:
  explicit NameResolver(const TableOptions& options) : options_(&options) {}

  /// The name that `rename` gives to a dotted source path, or an empty string.
  [[nodiscard]] std::string renamed(std::string_view path) const;

  /// What `spelling` may mean below the source path `within`, likeliest first. There are two
  /// readings because `a.b` is either a path or a key with a dot in it.
  [[nodiscard]] std::vector<std::string> readings(std::string_view spelling,
                                                  std::string_view within = {}) const;

  /// The first reading that `exists`, or else the likeliest.
  [[nodiscard]] std::string resolve(std::string_view spelling, std::string_view within,
                                    const std::function<bool(const std::string&)>& exists) const;

  /// The hints of the nested table whose name is the root's, two underscores and `suffix`.
  [[nodiscard]] const std::pair<std::string, NestedHints>* nested_hints(
      std::string_view suffix) const;

 private:
  const TableOptions* options_;
};

}  // namespace stowline
