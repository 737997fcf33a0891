#include "formats/json/json_splitter.hpp"

#include <simdjson.h>

#include <utility>

#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "formats/json/json_extent.hpp"
#include "formats/json/json_numbers.hpp"
#include "formats/json/line_lists.hpp"
#include "formats/json/surrogates.hpp"
#include "io/input_files.hpp"
#include "schema/numbers.hpp"

namespace stowline {

JsonSplitter::JsonSplitter(std::unique_ptr<ByteStream> text, std::string name,
                           std::string_view records_path, bool one_per_line)
    : window_(std::move(text)),
      name_(std::move(name)),
      records_path_(records_path.starts_with("$.") ? records_path.substr(2) : records_path),
      one_per_line_(one_per_line && records_path.empty()) {}

std::optional<RawRecord> JsonSplitter::next() {
  window_.consume(std::exchange(handed_out_, 0));
  while (true) {
    if (in_list_) {
      if (auto element = next_element()) return element;
      find_records(/*at_first_member=*/false);
      continue;
    }
    if (in_line_list_) {
      if (auto element = next_on_line()) return element;
    }
    const int token = window_.peek_token();
    if (token == TextWindow::end_of_text) return std::nullopt;
    if (token == 0xEF && window_.text().size() < 3 && window_.grow()) continue;
    if (window_.text().starts_with("\xEF\xBB\xBF")) {
      // Files joined with `cat` keep their byte order marks.
      window_.consume(3);
    } else if (!records_path_.empty()) {
      expect('{', "an object, because records_path is set");
      open_objects_ = {0};
      found_records_ = false;
      other_keys_.clear();
      find_records(/*at_first_member=*/true);
    } else if (token == '[' && !in_lines_ && !one_per_line_) {
      window_.consume(1);
      in_list_ = at_first_element_ = true;
    } else if (token == '[' && at_line_list()) {
      window_.consume(1);
      in_line_list_ = true;
    } else {
      return next_document();
    }
  }
}

std::optional<RawRecord> JsonSplitter::next_element() {
  if (window_.peek_token() == ']') {
    window_.consume(1);
    in_list_ = false;
    return std::nullopt;
  }
  if (!std::exchange(at_first_element_, false)) expect(',', "a comma or the ] that ends the list");
  const int token = window_.peek_token();
  if (token == TextWindow::end_of_text || token == ']' || token == ',') expect('{', "a record");
  const JsonExtent extent = measure_json_value(window_);
  if (extent.end == JsonExtent::End::TooLong) refuse_long_record();
  if (is_cut_off(extent)) refuse_cut_file();
  return cut(extent.size, ++elements_);
}

bool JsonSplitter::at_line_list() {
  const auto line = line_length(limits::record_bytes);
  return line && is_line_list(window_.text().substr(0, *line));
}

std::optional<RawRecord> JsonSplitter::next_on_line() {
  if (window_.peek_token() == ',') window_.consume(1);
  if (window_.peek_token() != ']') return cut(list_element_size(window_.text()), ++elements_);
  window_.consume(1);
  in_line_list_ = false;
  return std::nullopt;
}

RawRecord JsonSplitter::next_document() {
  const bool is_object = window_.text()[0] == '{';
  if (is_object && !one_per_line_) {
    // Most lines are whole records, and finding a line's end is far quicker than a bracket's.
    constexpr std::size_t longest_likely_line = 1 << 20;
    const auto line = in_lines_ ? line_length(longest_likely_line) : std::nullopt;
    if (line && trimmed(window_.text().substr(0, *line)).ends_with('}')) return cut(*line, 0);

    const JsonExtent extent = measure_json_value(window_);
    if (extent.end == JsonExtent::End::TooLong) refuse_long_record();
    const std::string_view text = window_.text().substr(0, extent.size);
    const auto line_end = text.find('\n');
    if (extent.end == JsonExtent::End::Closed) {
      in_lines_ = line_end == std::string_view::npos && line_length(extent.size + 2).has_value();
      return cut(extent.size, 0);
    }
    const bool is_indented_document =
        !in_lines_ && line_end != std::string_view::npos && text.substr(line_end + 1, 1) != "{";
    if (!in_lines_ && is_cut_off(extent)) {
      // Otherwise it is one line of JSON Lines, and so only a bad record.
      const std::string ending = format_ending(name_);
      const bool has_lines = trimmed(text).find('\n') != std::string_view::npos;
      const bool is_named_lines = ending == ".jsonl" || ending == ".ndjson";
      if (ending == ".json" || (has_lines ? is_indented_document
                                          : !is_named_lines && line_end == std::string_view::npos))
        refuse_cut_file();
    }
    if (is_indented_document) return cut(extent.size, 0);
  }
  const auto line = line_length(limits::record_bytes);
  if (!line) refuse_long_record();
  return cut(*line, 0);
}

std::optional<std::size_t> JsonSplitter::line_length(std::size_t most) {
  std::size_t searched = 0;
  do {
    const std::string_view text = window_.text().substr(0, most + 1);
    const auto end = text.find('\n', searched);
    if (end != std::string_view::npos) return end;
    searched = text.size();
    if (searched > most) return std::nullopt;
  } while (window_.grow());
  return searched;
}

RawRecord JsonSplitter::cut(std::size_t size, std::int64_t element) {
  handed_out_ = size;
  return {.text = window_.text().substr(0, size), .line = window_.line(), .element = element};
}

// Walks the objects around the records until their list opens or the document ends.
void JsonSplitter::find_records(bool at_first_member) {
  if (open_objects_.empty()) return;
  while (!open_objects_.empty() && !in_list_) {
    const auto key = next_key(std::exchange(at_first_member, false));
    if (!key) {
      open_objects_.pop_back();
      continue;
    }
    const std::string_view wanted = std::string_view(records_path_).substr(open_objects_.back());
    if (wanted == *key) {
      enter_path_value();
    } else if (wanted.starts_with(*key + '.') && window_.peek_token() == '{') {
      window_.consume(1);
      open_objects_.push_back(open_objects_.back() + key->size() + 1);
      at_first_member = true;
    } else {
      constexpr std::size_t most_keys_shown = 12;
      if (other_keys_.size() < most_keys_shown)
        other_keys_.push_back(shown(records_path_.substr(0, open_objects_.back()) + *key));
      skip_value(static_cast<int>(open_objects_.size()));
    }
  }
  if (!found_records_) {
    refuse(fmt::format(
        "this document has no list at records_path {}; it has {}", shown(records_path_),
        other_keys_.empty() ? "no fields" : fmt::to_string(fmt::join(other_keys_, ", "))));
  }
}

void JsonSplitter::enter_path_value() {
  if (const int token = window_.peek_token(); token != '[' && token != TextWindow::end_of_text) {
    refuse(fmt::format("records_path needs a list at {}, and the document has {}",
                       shown(records_path_), excerpt(window_.text().substr(0, 20))));
  }
  expect('[', "a list");
  found_records_ = in_list_ = at_first_element_ = true;
}

std::optional<std::string> JsonSplitter::next_key(bool first) {
  if (window_.peek_token() == '}') {
    window_.consume(1);
    return std::nullopt;
  }
  if (!first) expect(',', "a comma or a }");
  if (window_.peek_token() != '"') expect('"', "a key in double quotes");
  std::string key = take_scalar();
  expect(':', "a colon");
  return key;
}

void JsonSplitter::skip_value(int depth) {
  if (depth > limits::nesting)
    refuse(fmt::format("the JSON is nested more than {} deep", limits::nesting));
  const int token = window_.peek_token();
  if (token == '{') {
    window_.consume(1);
    for (bool first = true; next_key(first); first = false) skip_value(depth + 1);
  } else if (token == '[') {
    window_.consume(1);
    for (bool first = true; window_.peek_token() != ']'; first = false) {
      if (!first) expect(',', "a comma or a ]");
      skip_value(depth + 1);
    }
    window_.consume(1);
  } else {
    if (token == TextWindow::end_of_text) expect('"', "a value");
    take_scalar();
  }
}

// Consumes a string, a number or a word, and returns a string's content.
std::string JsonSplitter::take_scalar() {
  const JsonExtent extent = measure_json_value(window_);
  if (extent.end == JsonExtent::End::TooLong) refuse_long_record();
  const std::string_view written = window_.text().substr(0, extent.size);
  const auto mended = without_half_surrogates(written);
  const std::string_view token = mended ? *mended : written;
  std::string_view content;
  thread_local simdjson::dom::parser parser;
  const bool valid =
      token[0] == '"' ? parser.parse(token.data(), token.size()).get(content) == simdjson::SUCCESS
                      : token == "true" || token == "false" || token == "null" ||
                            is_non_finite(token) || classify_number(token);
  if (!valid) refuse(fmt::format("broken JSON: {} is not a whole value", excerpt(token)));
  window_.consume(extent.size);
  return std::string(content);
}

void JsonSplitter::expect(char token, std::string_view wanted) {
  const int found = window_.peek_token();
  if (found == token) return window_.consume(1);
  if (found == TextWindow::end_of_text) {
    refuse(fmt::format("broken JSON: the file ends where it needs {}; it was probably cut off",
                       wanted));
  }
  refuse(fmt::format("broken JSON: expected {}, and found {}", wanted,
                     excerpt(window_.text().substr(0, 20))));
}

void JsonSplitter::refuse(std::string_view reason) const {
  fail_at(ErrorKind::Data, {name_, window_.line()}, "{}", reason);
}

bool JsonSplitter::is_cut_off(const JsonExtent& extent) const {
  return extent.end == JsonExtent::End::Broken && extent.size == window_.text().size();
}

void JsonSplitter::refuse_cut_file() const {
  refuse("broken JSON: the file ends inside the record that starts here; it was probably cut off");
}

void JsonSplitter::refuse_long_record() const {
  refuse(
      fmt::format("a record is larger than the limit of {} MiB. If it is a document that holds the "
                  "records, name their list with records_path",
                  limits::record_bytes >> 20U));
}

}  // namespace stowline
