#include "config/sql_template.hpp"

#include <array>
#include <chrono>

#include "schema/calendar.hpp"

namespace stowline {
namespace {

class TemplateParser {
 public:
  explicit TemplateParser(std::string_view sql) : rest_(sql) {}

  SqlTemplate parse() && {
    while (!rest_.empty() && result_.problem.empty()) step();
    if (result_.problem.empty() && quote_ != 0)
      result_.problem = "has a quote that is never closed";
    if (result_.problem.empty() && depth_ != 0) result_.problem = "has unbalanced parentheses";
    return std::move(result_);
  }

 private:
  void step() {
    // The dialects disagree on where these strings end, so what follows may be inside one.
    for (const std::string_view start : {"\\'", "\\\"", "\\`", "'''", R"(""")"})
      is_unsure_ = is_unsure_ || rest_.starts_with(start);
    if (rest_.starts_with("{{") || rest_.starts_with("}}")) {
      rest_.remove_prefix(1);
      copy();
    } else if (rest_[0] == '{') {
      placeholder();
    } else if (rest_[0] == '}') {
      result_.problem = "has a } with no {; write }} for a literal brace";
    } else if (quote_ != 0) {
      if (rest_[0] == quote_) quote_ = 0;
      copy();
    } else if (rest_.starts_with("--")) {
      rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    } else if (rest_.starts_with("/*")) {
      const auto end = rest_.find("*/", 2);
      if (end == std::string_view::npos) result_.problem = "has a comment that is never closed";
      rest_.remove_prefix(end == std::string_view::npos ? rest_.size() : end + 2);
      sql() += ' ';
    } else {
      unquoted(rest_[0]);
      copy();
    }
  }

  void unquoted(char c) {
    if (c == '\'' || c == '"' || c == '`') quote_ = c;
    // One starts a string in some dialects, and the other a comment.
    if (c == '$' || c == '#') is_unsure_ = true;
    if (c == '(') ++depth_;
    if (c == ')' && --depth_ < 0) result_.problem = "has unbalanced parentheses";
    if (c == ';') result_.problem = "must be one condition, with no semicolon";
  }

  void placeholder() {
    const auto end = rest_.find('}');
    if (end == std::string_view::npos) {
      result_.problem = "has a { with no }; write {{ for a literal brace";
      return;
    }
    result_.pieces.push_back({.text = std::string(rest_.substr(1, end - 1)),
                              .is_placeholder = true,
                              .in_quotes = quote_ != 0 || is_unsure_});
    rest_.remove_prefix(end + 1);
  }

  std::string& sql() {
    if (result_.pieces.empty() || result_.pieces.back().is_placeholder)
      result_.pieces.emplace_back();
    return result_.pieces.back().text;
  }

  void copy() {
    sql() += rest_[0];
    rest_.remove_prefix(1);
  }

  std::string_view rest_;
  SqlTemplate result_;
  char quote_ = 0;
  bool is_unsure_ = false;
  int depth_ = 0;
};

// The parts of a moment in UTC, under the names that dlt gives them.
std::optional<Literal> date_part(std::string_view name, std::int64_t micros) {
  namespace chrono = std::chrono;
  constexpr std::array<std::string_view, 7> weekdays = {
      "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};
  const chrono::sys_days day{chrono::days(micros / micros_per_day)};
  const chrono::year_month_day date(day);
  const unsigned month = static_cast<unsigned>(date.month());
  const unsigned weekday = chrono::weekday(day).iso_encoding() - 1;
  const std::int64_t seconds = micros % micros_per_day / micros_per_second;
  const std::int64_t fraction = micros % micros_per_second;
  const auto word = [](std::string_view text) { return Literal::of_text(std::string(text)); };

  if (name == "YYYY" || name == "Y") return Literal::of_integer(static_cast<int>(date.year()));
  if (name == "YY") return Literal::of_integer(static_cast<int>(date.year()) % 100);
  if (name == "Q") return Literal::of_integer((month + 2) / 3);
  if (name == "MMMM") return word(month_names.at(month - 1));
  if (name == "MMM") return word(month_names.at(month - 1).substr(0, 3));
  if (name == "MM" || name == "M") return Literal::of_integer(month);
  if (name == "DD" || name == "D") return Literal::of_integer(static_cast<unsigned>(date.day()));
  if (name == "dddd") return word(weekdays.at(weekday));
  if (name == "ddd" || name == "dd") return word(weekdays.at(weekday).substr(0, name.size()));
  if (name == "d") return Literal::of_integer((weekday + 1) % 7);
  if (name == "HH" || name == "H") return Literal::of_integer(seconds / 3600);
  if (name == "mm" || name == "m") return Literal::of_integer(seconds / 60 % 60);
  if (name == "ss" || name == "s") return Literal::of_integer(seconds % 60);
  if (name == "SSSS") return Literal::of_integer(fraction / 100);
  if (name == "SSS") return Literal::of_integer(fraction / 1'000);
  if (name == "SS") return Literal::of_integer(fraction / 10'000);
  if (name == "S") return Literal::of_integer(fraction / 100'000);
  return std::nullopt;
}

}  // namespace

SqlTemplate parse_sql_template(std::string_view sql) {
  return TemplateParser(sql).parse();
}

std::optional<Literal> built_in_placeholder(std::string_view name, const LoadFacts& facts) {
  if (name == "load_id") return Literal::of_text(facts.load_id);
  if (name == "table_name") return Literal::of_text(facts.table_name);
  if (name == "load_package_timestamp")
    return Literal::of_integer(facts.created_at / micros_per_second);
  if (name == "load_package_timestamp_ms") return Literal::of_integer(facts.created_at / 1000);
  if (name == "boundary_timestamp") return Literal::of_timestamp(facts.boundary);
  if (name == "curr_date") {
    return Literal{DataType::of(TypeName::Date), format_date(facts.created_at / micros_per_day)};
  }
  return date_part(name, facts.created_at);
}

bool is_table_placeholder(std::string_view name) {
  return name == "table" || name == "staging_table";
}

bool is_built_in_placeholder(std::string_view name) {
  return is_table_placeholder(name) || built_in_placeholder(name, {}).has_value();
}

bool is_numeric_placeholder(std::string_view name) {
  const auto value = built_in_placeholder(name, {});
  return value && value->type.is(TypeName::Bigint);
}

}  // namespace stowline
