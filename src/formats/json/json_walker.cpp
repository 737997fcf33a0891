#include "formats/json/json_walker.hpp"

#include <simdjson.h>

#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "formats/json/dlt_marks.hpp"
#include "formats/json/json_numbers.hpp"
#include "formats/json/marked_values.hpp"
#include "formats/json/record_ids.hpp"
#include "formats/json/surrogates.hpp"
#include "io/text_window.hpp"
#include "schema/dlt_ids.hpp"
#include "schema/numbers.hpp"

namespace stowline {
namespace {

namespace ondemand = simdjson::ondemand;

struct SyntaxError {
  simdjson::error_code code;
};

template <class T>
simdjson_inline T must(simdjson::simdjson_result<T>&& result) {
  if (result.error() != simdjson::SUCCESS) [[unlikely]]
    throw SyntaxError{result.error()};
  return std::move(result).value_unsafe();
}

std::string_view explain(simdjson::error_code code) {
  switch (code) {
    case simdjson::UTF8_ERROR: return "it is not valid UTF-8";
    case simdjson::UNCLOSED_STRING: return "a string is never closed";
    case simdjson::UNESCAPED_CHARS:
      return "a string holds a raw line break, tab or control character";
    case simdjson::STRING_ERROR: return "a string has a bad escape";
    case simdjson::INCOMPLETE_ARRAY_OR_OBJECT:
      return "an object or list is not closed where the record ends";
    case simdjson::TRAILING_CONTENT: return "there is text after the record";
    default: return "a comma, colon, quote or bracket is missing or out of place";
  }
}

std::string_view bare_token(ondemand::value& value) {
  std::string_view token = value.raw_json_token();
  while (!token.empty() && is_json_space(token.back())) token.remove_suffix(1);
  return token;
}

bool has_members(ondemand::value& value) {
  const char first = value.raw_json_token()[0];
  return first == '{' || first == '[';
}

}  // namespace

class JsonWalker::Parser {
 public:
  std::int64_t non_finite = 0;
  std::int64_t mended = 0;
  std::string type_mark;

  std::string_view add_record(std::string_view text, const Place& place, SegmentBuilder& segment) {
    if (place.element == 0 && !text.starts_with('{')) {
      throw BadRecord{
          fmt::format("broken JSON: a record must be an object, and this is {}", excerpt(text))};
    }
    try {
      return read_record(text, place, segment);
    } catch (const BadRecord&) {
      const auto whole = without_half_surrogates(text);
      if (!whole) throw;
      return read_mended(text, *whole, place, segment);
    }
  }

 private:
  // What it returns or throws points into `text`, whose length the mended copy has.
  std::string_view read_mended(std::string_view text, const simdjson::padded_string& copy,
                               const Place& place, SegmentBuilder& segment) {
    try {
      const std::string_view rest = read_record(copy, place, segment);
      ++mended;
      return text.substr(text.size() - rest.size());
    } catch (const BadRecord& bad) {
      throw BadRecord{bad.reason,
                      bad.at != nullptr ? text.data() + (bad.at - copy.data()) : nullptr};
    }
  }

  std::string_view read_record(std::string_view text, const Place& place, SegmentBuilder& segment) {
    const std::int64_t non_finite_before = non_finite;
    segment_ = &segment;
    is_dlt_ = is_dlt_package(segment.rules().options());
    Field& record = segment.begin_record(place);
    try {
      return text.starts_with('{') ? read_document(text, record) : read_bare_element(text, record);
    } catch (const BadRecord&) {
      segment.abandon_record();
      non_finite = non_finite_before;
      throw;
    }
  }

  std::string_view read_document(std::string_view text, Field& record) {
    const auto read = [&] { read_object(must(document_.get_object()), record, 1); };
    // The typed values of the pipe are not spelled as dlt's are, and would get other hashes.
    if (!is_dlt_ && !(segment_->rules().hashes_records() && type_mark.empty()))
      return parse(text, read);
    ids_.begin_record();
    const std::string_view rest = parse(text, read);
    ids_.end_record(text, *segment_);
    return rest;
  }

  // A list of scalars, or of lists, gives rows with a `value` field, as in dlt.
  std::string_view read_bare_element(std::string_view text, Field& record) {
    const simdjson::padded_string wrapped(fmt::format("{{\"value\":{}}}", text));
    try {
      if (!read_document(wrapped, record).empty())
        throw BadRecord{"broken JSON: there is text after the record"};
    } catch (const BadRecord& bad) {
      throw BadRecord{bad.reason};
    }
    return {};
  }

  template <class Read>
  std::string_view parse(std::string_view text, const Read& read) {
    bool started = false;
    try {
      document_ =
          must(parser_.iterate(text.data(), text.size(), text.size() + simdjson::SIMDJSON_PADDING));
      started = true;
      read();
      if (document_.at_end()) return {};
      const std::string_view rest =
          text.substr(static_cast<std::size_t>(must(document_.current_location()) - text.data()));
      if (!rest.starts_with('{')) throw SyntaxError{simdjson::TRAILING_CONTENT};
      return rest;
    } catch (const SyntaxError& error) {
      const char* at = nullptr;
      if (!started || document_.current_location().get(at) != simdjson::SUCCESS) at = nullptr;
      const bool located = at != nullptr && at > text.data() && at < text.data() + text.size();
      const std::string_view near =
          located ? text.substr(static_cast<std::size_t>(at - text.data()), 24) : text;
      throw BadRecord{fmt::format("broken JSON: {}, {} {}", explain(error.code),
                                  located ? "near" : "in", excerpt(near)),
                      at};
    }
  }

  static void require_depth(int depth, const Field& field) {
    if (depth <= limits::nesting) return;
    throw BadRecord{
        fmt::format("{} is nested deeper than the limit of {}. Keep it whole with "
                    "max_table_nesting or a json column",
                    shown(field.path), limits::nesting)};
  }

  void read_object(ondemand::object object, Field& field, int depth) {
    require_depth(depth, field);
    Field** likely = &field.likely_first;
    for (auto result : object) {
      ondemand::field member = must(std::move(result));
      const std::string_view token = member.escaped_key();
      if (*likely == nullptr || (*likely)->token != token) {
        const auto known = field.members.find(token);
        *likely = known != field.members.end()
                      ? known->second
                      : &segment_->add_member(field, token, must(member.unescaped_key(false)));
      }
      Field& target = **likely;
      likely = &target.likely_next;
      if (target.veil != nullptr && !target.admits(has_members(member.value()))) [[unlikely]]
        continue;
      if (target.feeds_id && !ids_.note(target, member.value())) [[unlikely]]
        continue;
      segment_->name(target, segment_->notes_names() && member.value().raw_json_token()[0] == '{');
      read_value(member.value(), target, depth);
    }
  }

  void read_list(ondemand::array list, Field& field, int depth) {
    require_depth(depth, field);
    std::int64_t index = 0;
    for (auto result : list) {
      ondemand::value item = must(std::move(result));
      if (field.veil != nullptr && !field.admits(has_members(item) || bare_token(item) == "null"))
          [[unlikely]]
        continue;
      Field& element = segment_->begin_element(field, index++);
      const char first = item.raw_json_token()[0];
      if (first == '{') {
        read_object(must(item.get_object()), element, depth + 1);
      } else {
        Field& bare = first == '[' ? segment_->list_of(element) : segment_->scalar_of(element);
        if (bare.admits(first == '[')) read_value(item, bare, depth);
      }
    }
  }

  void read_value(ondemand::value& value, Field& field, int depth) {
    if (field.is_hashed() && !has_members(value)) [[unlikely]]
      return read_hashed(value, field);
    const char first = value.raw_json_token()[0];
    if (first == '"') {
      const std::string_view text = must(value.get_string());
      if (is_dlt_) return set_dlt_string(*segment_, field, text, bytes_);
      return is_marked(text) ? segment_->set(field, marked_value(text, field))
                             : segment_->set_string(field, text);
    }
    if (first != '{' && first != '[') {
      const auto scalar = read_word(value, field);
      if (!scalar && is_dlt_) return set_dlt_null(*segment_, field);
      return scalar ? segment_->set(field, *scalar) : segment_->set_null(field);
    }
    if (field.keep_whole) {
      whole_.clear();
      copy_value(value, field, depth);
      return segment_->set_cell(field, {.kind = Kind::Json, .text = whole_});
    }
    if (first == '{') return read_object(must(value.get_object()), field, depth + 1);
    read_list(must(value.get_array()), field, depth + 1);
  }

  void read_hashed(ondemand::value& value, Field& field) {
    std::string_view text = bare_token(value);
    if (text.starts_with('"')) {
      text = must(value.get_string());
      if (is_marked(text)) text.remove_prefix(std::min(type_mark.size() + 1, text.size()));
    } else if (!read_word(value, field)) {
      return segment_->set_null(field);
    }
    segment_->set_cell(field, {.text = text});
  }

  [[nodiscard]] bool is_marked(std::string_view text) const {
    return !type_mark.empty() && text.starts_with(type_mark);
  }

  Value marked_value(std::string_view text, const Field& field) {
    text.remove_prefix(type_mark.size());
    if (const auto value = read_marked_value(text, bytes_)) return *value;
    throw BadRecord{fmt::format(
        "the field {} has {}, which no column of its type holds. Mend it, or send it as text",
        shown(field.path), shown(text.substr(text.empty() ? 0 : 1)))};
  }

  // Numbers are read from their text, because simdjson's doubles would lose digits and spelling.
  std::optional<Value> read_word(ondemand::value& value, const Field& field) {
    const std::string_view token = bare_token(value);
    if (auto number = classify_number(token)) return number;
    if (token == "true" || token == "false")
      return Value{.kind = Kind::Bool, .integer = token[0] == 't' ? 1 : 0};
    if (is_non_finite(token)) {
      ++non_finite;
    } else if (token != "null") {
      throw BadRecord{fmt::format("broken JSON: {} has {}, which is not a value", shown(field.path),
                                  excerpt(token)),
                      &token.front()};
    }
    return std::nullopt;
  }

  // Checks a value that is kept whole, and copies it without its white space.
  void copy_value(ondemand::value& value, const Field& field, int depth) {
    constexpr int deepest_json_column = 500;
    if (depth > deepest_json_column) {
      throw BadRecord{fmt::format("{} is nested deeper than the limit of {} for a json column",
                                  shown(field.path), deepest_json_column)};
    }
    const std::string_view token = bare_token(value);
    if (token[0] == '{') {
      whole_ += '{';
      for (auto result : must(value.get_object())) {
        ondemand::field member = must(std::move(result));
        whole_.append("\"").append(member.escaped_key()).append("\":");
        must(member.unescaped_key(false));
        copy_value(member.value(), field, depth + 1);
        whole_ += ',';
      }
      close_whole('}');
    } else if (token[0] == '[') {
      whole_ += '[';
      for (auto result : must(value.get_array())) {
        ondemand::value item = must(std::move(result));
        copy_value(item, field, depth + 1);
        whole_ += ',';
      }
      close_whole(']');
    } else if (token[0] == '"') {
      const std::string_view text = must(value.get_string());
      if (is_dlt_) return append_dlt_string(whole_, token, text, field);
      const bool has_type = is_marked(text) && text.size() > type_mark.size();
      has_type ? whole_ += json_quoted(text.substr(type_mark.size() + 1)) : whole_ += token;
    } else {
      whole_ += read_word(value, field) ? token : "null";
    }
  }

  void close_whole(char bracket) {
    if (whole_.back() == ',') whole_.pop_back();
    whole_ += bracket;
  }

  ondemand::parser parser_;
  ondemand::document document_;
  SegmentBuilder* segment_ = nullptr;
  bool is_dlt_ = false;
  RecordIds ids_;
  std::string whole_;
  std::string bytes_;
};

JsonWalker::JsonWalker() : parser_(std::make_unique<Parser>()) {}
JsonWalker::~JsonWalker() = default;

std::string_view JsonWalker::add_record(std::string_view text, const Place& place,
                                        SegmentBuilder& segment) {
  return parser_->add_record(text, place, segment);
}

void JsonWalker::set_type_mark(const std::string& mark) {
  parser_->type_mark = mark;
}

std::int64_t JsonWalker::mended() const {
  return parser_->mended;
}

std::int64_t JsonWalker::non_finite() const {
  return parser_->non_finite;
}

}  // namespace stowline
