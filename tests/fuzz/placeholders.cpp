// The input is a destination_scope or a source_filter.
#include "base/text.hpp"
#include "config/sql_template.hpp"
#include "fuzz.hpp"

namespace stowline::fuzz {
namespace {

std::string as_template(const SqlTemplate& parsed) {
  std::string text;
  for (const TemplatePiece& piece : parsed.pieces) {
    text += piece.is_placeholder ? '{' + piece.text + '}'
                                 : replace_all(replace_all(piece.text, "{", "{{"), "}", "}}");
  }
  return text;
}

// Reads the pieces as a warehouse will. In BigQuery a backslash escapes, and in DuckDB it does not.
void require_one_condition(const SqlTemplate& parsed, bool backslash_escapes) {
  char quote = 0;
  int depth = 0;
  for (const TemplatePiece& piece : parsed.pieces) {
    if (piece.is_placeholder) {
      require(piece.in_quotes || quote == 0, "a placeholder inside quotes is known to be");
      continue;
    }
    for (std::string_view rest = piece.text; !rest.empty(); rest.remove_prefix(1)) {
      if (quote != 0) {
        if (rest[0] == quote) quote = 0;
        if (backslash_escapes && rest[0] == '\\' && rest.size() > 1) rest.remove_prefix(1);
        continue;
      }
      if (rest[0] == '\'' || rest[0] == '"' || rest[0] == '`') quote = rest[0];
      depth += rest[0] == '(' ? 1 : rest[0] == ')' ? -1 : 0;
      const bool breaks_out =
          depth < 0 || rest[0] == ';' || rest.starts_with("--") || rest.starts_with("/*");
      require(backslash_escapes || !breaks_out, "nothing ends or hides the statement around it");
    }
  }
  require(backslash_escapes || (quote == 0 && depth == 0), "what is opened is closed");
}

}  // namespace

void placeholders(std::string_view input) {
  const SqlTemplate parsed = parse_sql_template(input);
  if (!parsed.problem.empty()) return;
  require_one_condition(parsed, /*backslash_escapes=*/false);
  require_one_condition(parsed, /*backslash_escapes=*/true);

  const std::string written = as_template(parsed);
  const bool may_have_comments =
      input.find("--") != std::string_view::npos || input.find("/*") != std::string_view::npos;
  require(may_have_comments || written == input, "only comments are dropped");
  const SqlTemplate again = parse_sql_template(written);
  require(again.problem.empty() && as_template(again) == written, "the pieces read back");

  for (const TemplatePiece& piece : parsed.pieces) {
    if (!piece.is_placeholder || !is_numeric_placeholder(piece.text)) continue;
    const Literal value =
        built_in_placeholder(piece.text, {.created_at = 1'790'000'000'123'456}).value();
    require(value.text.value().find_first_not_of("0123456789") == std::string::npos,
            "what may stand inside quotes is only digits");
  }
}

}  // namespace stowline::fuzz
