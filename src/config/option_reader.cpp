#include "config/option_reader.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <utility>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "config/option_fields.hpp"
#include "config/validate.hpp"
#include "schema/numbers.hpp"

namespace stowline {
namespace {

// JSON is read by yaml-cpp, which keeps the lines and the digits that a JSON parser drops. It
// cannot read an escaped surrogate pair, so those are decoded first, and tabs become spaces.
std::string json_as_yaml(std::string_view json) {
  std::string yaml;
  for (std::size_t at = 0; at < json.size(); ++at) {
    if (json[at] != '\\') {
      yaml += json[at] == '\t' ? ' ' : json[at];
      continue;
    }
    const auto decoded = nlohmann::json::parse(fmt::format("\"{}\"", json.substr(at, 12)), nullptr,
                                               /*allow_exceptions=*/false);
    const std::string text = decoded.is_string() ? decoded.get<std::string>() : "";
    const bool is_pair = static_cast<unsigned char>(text[0]) >= 0xF0;  // Four bytes of UTF-8.
    yaml += is_pair ? std::string_view(text) : json.substr(at, 2);
    at += is_pair ? 11 : 1;
  }
  return yaml;
}

// One value of the document, on its way into one field.
class Decoder {
 public:
  Decoder(const OptionReader& reader, const YAML::Node& node, std::string_view option)
      : reader_(&reader), node_(node), option_(option) {}

  void into(std::string& out) const { out = text(); }

  void into(bool& out) const {
    if (!YAML::convert<bool>::decode(YAML::Node(text()), out)) refuse("true or false");
  }

  template <class Number>
    requires std::signed_integral<Number> || std::floating_point<Number>
  void into(Number& out) const {
    const auto number = parse_all_as<Number>(text());
    if (!number) refuse(std::floating_point<Number> ? "a number" : "a whole number");
    out = *number;
  }

  template <class Choice>
    requires std::is_enum_v<Choice>
  void into(Choice& out) const {
    const auto words = choices(out);
    const auto found = std::ranges::find(words, text());
    if (found == words.end()) refuse(fmt::format("one of {}", fmt::join(words, ", ")));
    out = static_cast<Choice>(found - words.begin());
  }

  template <class T>
  void into(std::optional<T>& out) const {
    into(out.emplace());
  }

  template <class T>
  void into(std::vector<T>& out) const {
    if (!node_.IsSequence()) return into(out.emplace_back());
    // It would read as no selection, which lets every field through.
    if (option_ == "select" && node_.size() == 0) refuse("at least one path");
    for (const auto& item : node_) child(item, option_).into(out.emplace_back());
  }

  template <class T>
  void into(Named<T>& out) const {
    reader_->entries(node_, option_, {}, [&](const std::string& key, const YAML::Node& value) {
      child(value, key).into(out.emplace_back(key, T()).second);
    });
  }

  void into(Constant& out) const {
    if (node_.IsNull()) return;
    if (node_.IsMap()) {
      reader_->entries(node_, option_, {"type", "value"},
                       [&](const std::string& key, const YAML::Node& value) {
                         if (key == "type") child(value, key).into(out.type);
                         if (key == "value" && !value.IsNull()) child(value, key).into(out.text);
                       });
      return;
    }
    const std::string written = text();
    out.text = written;
    const bool quoted = node_.Tag() == "!";
    if (quoted) return;
    if (const auto number = classify_number(written)) {
      out.type = number->kind == Kind::Integer ? TypeName::Bigint : TypeName::Decimal;
    } else if (written == "true" || written == "false") {
      out.type = TypeName::Bool;
    }
  }

  void into(Placeholder& out) const {
    if (node_.IsSequence()) return into(out.emplace<std::vector<Constant>>());
    if (!node_.IsMap() || keys().contains("type")) return into(out.emplace<Constant>());
    const auto words = choices(Aggregate());
    if (keys().size() != 1)
      refuse("a constant, a list, {distinct: column}, {min: column} or {max: column}");
    reader_->entries(node_, option_, {words.begin(), words.end()},
                     [&](const std::string& key, const YAML::Node& value) {
                       auto& derived = out.emplace<Derived>();
                       child(YAML::Node(key), option_).into(derived.aggregate);
                       child(value, key).into(derived.column);
                     });
  }

  void into(std::optional<PartitionHint>& out) const {
    bool on = false;
    if (node_.IsScalar() && YAML::convert<bool>::decode(node_, on)) {
      if (on) out = Granularity::Day;
    } else if (node_.IsScalar()) {
      into(out.emplace().emplace<Granularity>());
    } else if (const auto given = keys();
               given.contains("start") || given.contains("end") || given.contains("interval")) {
      if (given.size() < 3) refuse("all of start, end and interval");
      fields(out.emplace().emplace<IntegerRange>());
    } else {
      reader_->entries(node_, option_, {"granularity"},
                       [&](const std::string& key, const YAML::Node& value) {
                         child(value, key).into(out.emplace().emplace<Granularity>());
                       });
    }
  }

  void into(WriteDisposition& out) const {
    if (node_.IsScalar()) return into(out.disposition);
    fields(out);
    if (out.strategy && !keys().contains("disposition")) out.disposition = Disposition::Merge;
  }

  void into(SchemaContract& out) const {
    if (!node_.IsScalar()) return fields(out);
    for_each_field(out, [&](std::string_view /*name*/, ContractMode& mode) { into(mode); });
  }

  void into(ColumnHint& out) const { fields(out); }
  void into(NestedHints& out) const { fields(out); }
  void into(Incremental& out) const { fields(out); }
  void into(CsvOptions& out) const { fields(out); }
  void into(TableOptions& out) const { fields(out); }

 private:
  template <class Options>
  void fields(Options& out) const {
    std::vector<std::string_view> known;
    for_each_field(out, [&](std::string_view name, auto& /*field*/) { known.push_back(name); });
    reader_->entries(node_, option_, known, [&](const std::string& key, const YAML::Node& value) {
      for_each_field(out, [&](std::string_view name, auto& field) {
        if (name == key && !value.IsNull()) child(value, name).into(field);
      });
    });
  }

  // With those that it merges in, which the node's own look-up misses.
  [[nodiscard]] std::set<std::string> keys() const {
    std::set<std::string> all;
    reader_->entries(node_, option_, {},
                     [&](const std::string& key, const YAML::Node& /*value*/) { all.insert(key); });
    return all;
  }

  [[nodiscard]] Decoder child(const YAML::Node& node, std::string_view option) const {
    return {*reader_, node, option};
  }
  [[nodiscard]] std::string text() const { return reader_->text(node_, option_); }

  [[noreturn]] void refuse(std::string_view wanted) const {
    fail_at(ErrorKind::Usage, reader_->place(node_), "{} takes {}{}", option_, wanted,
            node_.IsScalar() ? ", not " + shown(node_.Scalar()) : "");
  }

  const OptionReader* reader_;
  YAML::Node node_;
  std::string_view option_;
};

// What an editor does not show, on or just above the line at which the parser gave up.
std::string invisible_fault(const std::string& text, int line) {
  const std::vector<std::string> lines = split(text, "\n");
  for (int i = std::max(line - 1, 0); i <= line && i < std::ssize(lines); ++i) {
    const std::string& written = lines[i];
    if (written.find('\t') < written.find_first_not_of(" \t"))
      return fmt::format(". Line {} is indented with a tab; use spaces", i + 1);
    if (written.find("\u00A0") != std::string::npos)
      return fmt::format(". Line {} has a no-break space; use a plain one", i + 1);
  }
  return {};
}

// The nearest key of this name at or below `node`.
std::optional<YAML::Node> find_key(const YAML::Node& node, std::string_view name) {
  if (!node.IsMap()) return std::nullopt;
  for (const auto& entry : node) {
    if (entry.first.Scalar() == name) return entry.first;
  }
  for (const auto& entry : node) {
    if (auto found = find_key(entry.second, name)) return found;
  }
  return std::nullopt;
}

}  // namespace

YAML::Node OptionReader::parse(const std::string& text) const {
  try {
    const auto documents =
        YAML::LoadAll(trimmed(text).starts_with('{') ? json_as_yaml(text) : text);
    for (std::size_t i = 1; i < documents.size(); ++i) {
      if (documents[i].IsNull()) continue;
      fail_at(ErrorKind::Usage, place(documents[i]),
              "a second document starts here; keep one in a file. To load data, use: stowline load "
              "FILE --into DEST");
    }
    return documents.empty() ? YAML::Node() : documents.front();
  } catch (const YAML::Exception& error) {
    fail_at(ErrorKind::Usage, {file_, file_.empty() ? 0 : error.mark.line + 1},
            "this is not valid YAML or JSON: {}{}", error.msg,
            invisible_fault(text, error.mark.line));
  }
}

TableOptions OptionReader::table_options(const YAML::Node& node) const {
  TableOptions options;
  Decoder(*this, node, "a table").into(options);
  validate(options,
           [&](std::string_view option) { return place(find_key(node, option).value_or(node)); });
  return options;
}

Named<Placeholder> OptionReader::placeholders(const YAML::Node& node) const {
  Named<Placeholder> values;
  Decoder(*this, node, "extra_placeholders").into(values);
  return values;
}

std::string OptionReader::text(const YAML::Node& node, std::string_view option) const {
  if (node.IsNull() && option == "null_values")
    fail_at(ErrorKind::Usage, place(node), R"(null_values takes text; write "NULL" in quotes)");
  if (!node.IsScalar()) {
    fail_at(ErrorKind::Usage, place(node),
            "{} takes a single value; put quotes around text that starts with a bracket", option);
  }
  return file_.empty() ? node.Scalar() : expand_variables(node);
}

void OptionReader::entries(const YAML::Node& node, std::string_view option,
                           const std::vector<std::string_view>& known, const Entry& entry) const {
  if (node.IsNull()) return;
  if (!node.IsMap())
    fail_at(ErrorKind::Usage, place(node), "{} takes a mapping of names to values", option);
  std::set<std::string> seen;
  const auto visit = [&](const YAML::Node& name, const YAML::Node& value) {
    const std::string key = name.IsNull() ? "null" : text(name, "a name");
    if (!known.empty() && !contains(known, key)) {
      const auto meant = likely_meant(key, known);
      fail_at(ErrorKind::Usage, place(name), "unknown option {}; {}", shown(key),
              meant ? fmt::format("the nearest known one is {}", *meant)
                    : fmt::format("{} takes {}", option, fmt::join(known, ", ")));
    }
    if (!seen.insert(key).second) return false;
    entry(key, value);
    return true;
  };
  for (const auto& pair : node) {
    if (pair.first.Scalar() != "<<" && !visit(pair.first, pair.second)) {
      fail_at(ErrorKind::Usage, place(pair.first), "{} is given twice; keep one",
              shown(pair.first.Scalar()));
    }
  }
  // YAML's merge key brings in the entries that the mapping does not have itself. The mapping
  // that it names may have a merge key too.
  std::vector<YAML::Node> chain = {node};
  while (const YAML::Node merged = std::as_const(chain.back())["<<"]) {
    if (!merged.IsMap()) fail_at(ErrorKind::Usage, place(chain.back()), "<< takes one mapping");
    if (std::ranges::any_of(chain, [&](const YAML::Node& each) { return each.is(merged); }))
      fail_at(ErrorKind::Usage, place(merged), "<< merges a mapping into itself");
    for (const auto& pair : merged) {
      if (pair.first.Scalar() != "<<") visit(pair.first, pair.second);
    }
    chain.push_back(merged);
  }
}

Location OptionReader::place(const YAML::Node& node) const {
  return {file_, file_.empty() ? 0 : node.Mark().line + 1};
}

std::string OptionReader::expand_variables(const YAML::Node& node) const {
  std::string expanded;
  std::string_view rest = node.Scalar();
  for (auto at = rest.find("${"); at != std::string_view::npos; at = rest.find("${")) {
    expanded += rest.substr(0, at);
    rest.remove_prefix(at + 2);
    if (at > 0 && expanded.ends_with('$')) {
      expanded += '{';
      continue;
    }
    const auto end = rest.find('}');
    const std::string name(rest.substr(0, end));
    const char* value = end == std::string_view::npos ? nullptr : std::getenv(name.c_str());
    if (value == nullptr) {
      fail_at(ErrorKind::Usage, place(node),
              "the environment variable {} is not set; set it, or write $${{ for a literal ${{",
              shown(name));
    }
    expanded += value;
    rest.remove_prefix(end + 1);
  }
  return expanded.append(rest);
}

TableOptions parse_table_options(const std::string& text) {
  const OptionReader reader;
  return reader.table_options(reader.parse(text));
}

}  // namespace stowline
