#include "normalize/veil.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include "base/text.hpp"

namespace stowline {
namespace {

using JsonCursor = simdjson::ondemand::value;

void copy_veiled(JsonCursor value, Veil* veil, std::string& out, int depth);

bool is_admitted(JsonCursor& value, const Veil* veil) {
  const std::string_view token = trimmed(value.raw_json_token());
  // A null may stand for an object.
  return veil == nullptr || veil->admits(may_hold_members(token) || token == "null");
}

void close_with(char bracket, std::string& out) {
  if (out.back() == ',') out.pop_back();
  out += bracket;
}

void copy_members(JsonCursor value, Veil* veil, std::string& out, int depth) {
  out += '{';
  for (simdjson::ondemand::field member : value.get_object()) {
    const std::string_view token = member.escaped_key();
    const std::string_view key = member.unescaped_key(/*allow_replacement=*/true);
    Veil* own = veil != nullptr ? veil->member(key) : nullptr;
    if (!is_admitted(member.value(), own)) continue;
    out.append("\"").append(token).append("\":");
    copy_veiled(member.value(), own, out, depth + 1);
    out += ',';
  }
  close_with('}', out);
}

void copy_items(JsonCursor value, Veil* veil, std::string& out, int depth) {
  out += '[';
  for (JsonCursor item : value.get_array()) {
    const char first = item.raw_json_token()[0];
    Veil* own = veil != nullptr ? &veil->element() : nullptr;
    if (own != nullptr && first != '{') own = own->bare(first == '[' ? "list" : "value");
    if (!is_admitted(item, own)) continue;
    copy_veiled(item, own, out, depth + 1);
    out += ',';
  }
  close_with(']', out);
}

void copy_veiled(JsonCursor value, Veil* veil, std::string& out, int depth) {
  constexpr int deepest = 1000;
  if (depth > deepest) throw simdjson::simdjson_error(simdjson::DEPTH_ERROR);
  const std::string_view token = trimmed(value.raw_json_token());
  if (veil != nullptr && veil->is_hashed() && token != "null") {
    std::string plain;
    if (token.starts_with('"')) {
      plain = value.get_string(/*allow_replacement=*/true).value();
    } else {
      copy_veiled(value, nullptr, plain, depth);
    }
    out += json_quoted(veil->hash(plain));
  } else if (token.starts_with('{')) {
    copy_members(value, veil, out, depth);
  } else if (token.starts_with('[')) {
    copy_items(value, veil, out, depth);
  } else if (veil != nullptr && token.starts_with('"')) {
    const auto veiled = veil->over_text(value.get_string(/*allow_replacement=*/true));
    out += veiled ? json_quoted(*veiled) : std::string(token);
  } else {
    out += token;
  }
}

std::optional<std::string> copy_document(simdjson::ondemand::parser& parser, std::string_view json,
                                         Veil* veil) {
  const simdjson::padded_string padded(json);
  try {
    simdjson::ondemand::document document = parser.iterate(padded);
    std::string out;
    copy_veiled(document.get_value(), veil, out, 0);
    return document.at_end() ? std::optional(out) : std::nullopt;
  } catch (const simdjson::simdjson_error&) {
    return std::nullopt;
  }
}

}  // namespace

bool may_hold_members(std::string_view text) {
  text = trimmed(text);
  return text.starts_with('{') || text.starts_with('[');
}

std::unique_ptr<Veil> Veil::child() const {
  auto made = std::make_unique<Veil>(*rules_);
  made->route_ = route_;
  made->path_ = path_;
  made->table_ = table_;
  made->is_selected_ = is_selected_;
  return made;
}

bool Veil::consult_rules(const std::string& parent_path) {
  using enum Reach;
  const HidingRules& rules = rules_->hiding();
  route_.stored_name = join_names(table_, column_);
  const auto at_least = rules.leads_to_renamed(path_) ? GoesThrough : Misses;
  const auto selected = is_selected_ ? Names : std::max(rules.selected(route_), at_least);
  const auto excluded = std::max(rules.excluded(route_), at_least);
  const auto hashed = rules.hashed(route_);
  is_selected_ = selected == Names;
  is_left_out_ = selected == Misses || excluded == Names;
  is_hashed_ = hashed == Names;
  const bool is_hashed_later = later_ != nullptr && later_->is_hashed_;
  rules.watch().see(path_, {.route = route_,
                            .parent = parent_path,
                            .is_hidden = is_left_out_ || is_hashed_ || is_hashed_later});
  if (is_hashed_later) return is_left_out_;
  return !is_selected_ || excluded != Misses || hashed != Misses;
}

Veil* Veil::keyed_child(Children& known, std::string_view key, bool is_selected,
                        Veil* later) const {
  if (const auto found = known.find(key); found != known.end()) return found->second.get();
  std::unique_ptr<Veil> made = child();
  made->is_selected_ = is_selected;
  made->later_ = later;
  made->path_ = path_.empty() ? std::string(key) : fmt::format("{}.{}", path_, key);
  made->column_ = rules_->column_name(column_, key, made->path_);
  made->route_ = route_.then(key, rules_->column_name("", key, made->path_));
  if (!made->consult_rules(path_)) made.reset();
  return known.emplace(key, std::move(made)).first->second.get();
}

Veil* Veil::member(std::string_view key) {
  return keyed_child(members_, key, is_selected_,
                     later_ != nullptr ? later_->member(key) : nullptr);
}

Veil* Veil::entry(std::string_view key, Veil* of_every_value) {
  return keyed_child(entries_, key, /*is_selected=*/true, of_every_value);
}

Veil& Veil::element() {
  if (!element_) {
    element_ = child();
    if (later_ != nullptr) element_->later_ = &later_->element();
    element_->table_ = join_names(table_, column_);
  }
  return *element_;
}

Veil* Veil::bare(const std::string& column) {
  const auto [entry, is_new] = bare_.try_emplace(column);
  if (!is_new) return entry->second.get();
  entry->second = child();
  entry->second->column_ = column;
  if (later_ != nullptr) entry->second->later_ = later_->bare(column);
  if (!entry->second->consult_rules(path_)) entry->second.reset();
  return entry->second.get();
}

std::optional<std::string> Veil::over_json(std::string_view json) {
  thread_local simdjson::ondemand::parser parser;
  return copy_document(parser, json, this);
}

std::optional<std::string> Veil::over_text(std::string_view text) {
  if (!may_hold_members(text)) return std::nullopt;
  // The thread's parser may be in the middle of the document that holds this text.
  simdjson::ondemand::parser parser;
  auto veiled = copy_document(parser, text, this);
  return veiled != copy_document(parser, text, nullptr) ? veiled : std::nullopt;
}

}  // namespace stowline
