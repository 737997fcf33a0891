#include "schema/names.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/letters.hpp"
#include "base/text.hpp"

namespace stowline {
namespace {

using Code = utf8proc_int32_t;
using Codes = std::vector<Code>;

Codes decode(std::string_view text) {
  Codes codes;
  while (!text.empty()) {
    const auto [code, bytes] = first_letter(text);
    codes.push_back(code < 0 ? '?' : code);
    text.remove_prefix(bytes);
  }
  return codes;
}

std::string encode(const Codes& codes) {
  std::string text;
  for (const Code code : codes) {
    std::array<utf8proc_uint8_t, 4> bytes{};
    const auto length = utf8proc_encode_char(code, bytes.data());
    text.append(bytes.begin(), bytes.begin() + length);
  }
  return text;
}

// macOS writes `é` as two code points, and everything else as one.
Codes composed(Codes codes, Compat compat) {
  if (compat != Compat::None || codes.empty()) return codes;
  const auto length = utf8proc_normalize_utf32(codes.data(), std::ssize(codes), UTF8PROC_COMPOSE);
  if (length >= 0) codes.resize(static_cast<std::size_t>(length));
  return codes;
}

bool is_upper_code(Code code) {
  return utf8proc_category(code) == UTF8PROC_CATEGORY_LU;
}
bool is_lower_code(Code code) {
  return utf8proc_category(code) == UTF8PROC_CATEGORY_LL;
}
bool is_digit_code(Code code) {
  return utf8proc_category(code) == UTF8PROC_CATEGORY_ND;
}
bool is_space_code(Code code) {
  return (code >= '\t' && code <= '\r') || utf8proc_category(code) == UTF8PROC_CATEGORY_ZS;
}

bool belongs_in_name(Code code, Compat compat) {
  if (code == '_' || is_digit_code(code)) return true;
  const auto category = utf8proc_category(code);
  const bool letter_or_mark = category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_MC;
  return letter_or_mark && (code < 0x80 || compat == Compat::None);
}

// Signs become letters or underscores; a run of other characters becomes one underscore.
Codes reduce_alphabet(const Codes& codes, Compat compat) {
  const auto first = std::ranges::find_if_not(codes, is_space_code);
  const auto last = std::ranges::find_if_not(codes | std::views::reverse, is_space_code).base();
  Codes reduced;
  bool in_run = false;
  for (auto at = first; at < last; ++at) {
    Code code = *at;
    if (code == '+' || code == '*') code = 'x';
    if (code == '-') code = '_';
    if (code == '@') code = 'a';
    if (code == '|') code = 'l';
    const bool kept = belongs_in_name(code, compat);
    if (kept || !in_run) reduced.push_back(kept ? code : '_');
    in_run = !kept;
  }
  return reduced;
}

bool starts_word(const Codes& codes, std::size_t at) {
  if (at == 0 || !is_upper_code(codes[at]) || codes[at - 1] == '_') return false;
  return is_lower_code(codes[at - 1]) || is_digit_code(codes[at - 1]) ||
         (at + 1 < codes.size() && is_lower_code(codes[at + 1]));
}

std::string snake_case(std::string_view key, Compat compat) {
  Codes codes = reduce_alphabet(composed(decode(key), compat), compat);
  for (auto at = codes.rbegin(); at != codes.rend() && *at == '_'; ++at) *at = -1;

  Codes name;
  if (!codes.empty() && codes[0] >= 0 && is_digit_code(codes[0])) name.push_back('_');
  const auto trailing = static_cast<std::size_t>(std::erase(codes, -1));
  for (std::size_t i = 0; i < codes.size(); ++i) {
    if (codes[i] == '_' && !name.empty() && name.back() == '_') continue;
    if (starts_word(codes, i)) name.push_back('_');
    name.push_back(utf8proc_tolower(codes[i]));
  }
  // A new letter may join the accent after it, and the name must map to itself.
  return encode(composed(std::move(name), compat)).append(trailing, 'x');
}

}  // namespace

bool is_reserved_column(std::string_view name, Layout layout) {
  constexpr std::array<std::string_view, 5> links = {link::id, link::parent_id, link::root_id,
                                                     link::list_index, link::load_id};
  return (layout == Layout::Linked && contains(links, name)) || name.starts_with("_stowline");
}

std::string normalize_name(std::string_view key, Compat compat) {
  std::string name;
  for (const std::string& part : split(key, "__")) {
    const std::string piece = snake_case(part, compat);
    if (!piece.empty()) name = join_names(name, piece);
  }
  if (name.empty()) name = snake_case(key, compat);
  return name.empty() ? "_empty" : name;
}

std::string column_name_for(std::string_view key, const TableOptions& options) {
  return options.layout == Layout::AsIs && !key.empty() ? ascii_lower(key)
                                                        : normalize_name(key, options.compat);
}

std::string key_identity(std::string_view key) {
  Codes codes = composed(decode(key), Compat::None);
  std::erase_if(codes, [](Code code) {
    return is_space_code(code) || code == '_' || code == '-' || code == '.';
  });
  std::ranges::transform(codes, codes.begin(), utf8proc_tolower);
  return encode(composed(std::move(codes), Compat::None));
}

std::string join_names(std::string_view parent, std::string_view child) {
  return parent.empty() ? std::string(child) : std::string(parent).append("__").append(child);
}

std::string table_name(std::string_view root, std::string_view suffix) {
  return suffix.empty() ? std::string(root) : join_names(root, suffix);
}

TableRef parse_table_name(const std::string& given, const TableOptions& options) {
  std::vector<std::string> parts = split(replace_all(given, "`", ""), ".");
  const bool has_empty_part =
      std::ranges::any_of(parts, [](const std::string& part) { return trimmed(part).empty(); });
  // The dots of a project's domain, as in `example.com:proj`, divide nothing.
  while (parts.size() > 3 && parts[parts.size() - 3].find(':') != std::string::npos) {
    parts[1] = parts[0] + '.' + parts[1];
    parts.erase(parts.begin());
  }
  if (parts.size() > 3 || has_empty_part || std::ranges::count(given, '`') % 2 != 0) {
    fail(ErrorKind::Usage,
         "{} cannot name a table; write table, dataset.table or project.dataset.table",
         shown(given));
  }
  parts.insert(parts.begin(), 3 - parts.size(), "");
  TableRef table{
      {parts[1], parts[0]},
      options.layout == Layout::AsIs ? parts[2] : normalize_name(parts[2], options.compat)};
  if (printable(table.name) != table.name)
    fail(ErrorKind::Usage, "{} cannot name a table, as it has control characters", shown(given));
  if (is_bookkeeping_table(table)) {
    fail(ErrorKind::Usage,
         "{} cannot name a table; names that start with _dlt or _stowline are for bookkeeping",
         shown(given));
  }
  return table;
}

std::string NameResolver::renamed(std::string_view path) const {
  for (const auto& [from, to] : options_->rename) {
    if (from == path) return column_name_for(to, *options_);
  }
  return {};
}

std::vector<std::string> NameResolver::readings(std::string_view spelling,
                                                std::string_view within) const {
  if (options_->layout == Layout::AsIs) {
    const std::string given = renamed(spelling);
    return {given.empty() ? column_name_for(spelling, *options_) : given};
  }
  std::string path(within);
  std::string as_path;
  for (const std::string& key : split(spelling, ".")) {
    path += path.empty() ? key : '.' + key;
    const std::string given = renamed(path);
    as_path = given.empty() ? join_names(as_path, normalize_name(key, options_->compat)) : given;
  }
  std::vector<std::string> names = {as_path};
  if (renamed(path).empty()) add_once(names, normalize_name(spelling, options_->compat));
  if (options_->compat == Compat::Dlt) std::ranges::reverse(names);
  return names;
}

std::string NameResolver::resolve(std::string_view spelling, std::string_view within,
                                  const std::function<bool(const std::string&)>& exists) const {
  const auto names = readings(spelling, within);
  const auto found = std::ranges::find_if(names, exists);
  return found == names.end() ? names.front() : *found;
}

const std::pair<std::string, NestedHints>* NameResolver::nested_hints(
    std::string_view suffix) const {
  for (const auto& hints : options_->nested_hints) {
    if (contains(readings(hints.first), suffix)) return &hints;
    // A renamed list below another keeps its parent table's name in front.
    const auto dot = hints.first.rfind('.');
    const std::string given = renamed(hints.first);
    if (dot != std::string::npos && !given.empty() &&
        join_names(readings(hints.first.substr(0, dot)).front(), given) == suffix) {
      return &hints;
    }
  }
  return nullptr;
}

}  // namespace stowline
