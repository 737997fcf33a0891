#pragma once

// Takes apart the SQL of `destination_scope` and `source_filter` at its `{placeholders}`, and gives
// the values of those that are built in.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schema/data_type.hpp"

namespace stowline {

struct TemplatePiece {
  std::string text;  ///< SQL, or a placeholder's name.
  bool is_placeholder = false;
  /// Of a placeholder: it stands inside quotes, or may in some dialect.
  bool in_quotes = false;
};

struct SqlTemplate {
  std::vector<TemplatePiece> pieces;
  /// Why the text is not one whole condition. Empty when it is.
  std::string problem;
};

/// Comments are dropped, so that no value can end one, and none can hide the SQL that follows.
SqlTemplate parse_sql_template(std::string_view sql);

/// What the built-in placeholders say about a load.
struct LoadFacts {
  std::string load_id;
  std::string table_name;
  std::int64_t created_at = 0;
  std::int64_t boundary = 0;
};

/// The value of a built-in placeholder other than `table` and `staging_table`.
std::optional<Literal> built_in_placeholder(std::string_view name, const LoadFacts& facts);

bool is_table_placeholder(std::string_view name);
bool is_built_in_placeholder(std::string_view name);
bool is_numeric_placeholder(std::string_view name);

}  // namespace stowline
