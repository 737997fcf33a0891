#include "args/table_options.hpp"

#include <CLI/CLI.hpp>
#include <yaml-cpp/yaml.h>

#include <utility>

namespace stowline::cli {
namespace {

// A later mention must not let a field back in that an earlier one keeps out.
YAML::Node with_earlier_excludes(const YAML::Node& earlier, const YAML::Node& later) {
  YAML::Node all(YAML::NodeType::Sequence);
  for (const YAML::Node& given : {earlier, later}) {
    if (given.IsSequence()) {
      for (const YAML::Node& path : given) all.push_back(YAML::Clone(path));
    } else if (given.IsDefined() && !given.IsNull()) {
      all.push_back(YAML::Clone(given));
    }
  }
  return all;
}

void merge_into(YAML::Node& into, const YAML::Node& from) {
  for (const auto& entry : from) {
    YAML::Node slot = into[entry.first.Scalar()];
    if (slot.IsMap() && entry.second.IsMap()) {
      merge_into(slot, entry.second);
    } else {
      slot = entry.second;
    }
  }
}

YAML::Node yaml_options(const std::vector<std::string>& texts) {
  YAML::Node options(YAML::NodeType::Map);
  for (const std::string& text : texts) {
    YAML::Node parsed;
    try {
      parsed = YAML::Load(text);
    } catch (const YAML::Exception& error) {
      throw Error(ErrorKind::Usage, "--option is not valid YAML: " + error.msg);
    }
    if (!parsed.IsMap())
      throw Error(ErrorKind::Usage,
                  "--option takes a name, a colon, a space and a value, such as 'root_key: false'");
    if (std::as_const(parsed)["exclude"])
      parsed["exclude"] = with_earlier_excludes(options["exclude"], parsed["exclude"]);
    merge_into(options, parsed);
  }
  return options;
}

// yaml-cpp's own writer would drop the quotes that keep "007" text.
void emit(YAML::Emitter& out, const YAML::Node& node) {
  if (node.IsMap()) {
    out << YAML::BeginMap;
    for (const auto& entry : node) {
      out << YAML::DoubleQuoted << entry.first.Scalar();
      emit(out, entry.second);
    }
    out << YAML::EndMap;
  } else if (node.IsSequence()) {
    out << YAML::BeginSeq;
    for (const auto& item : node) emit(out, item);
    out << YAML::EndSeq;
  } else if (node.IsScalar()) {
    out << (node.Tag() == "?" ? YAML::Auto : YAML::DoubleQuoted) << node.Scalar();
  } else {
    out << YAML::Null;
  }
}

void set_write_disposition(const TableFlags& flags, YAML::Node& options) {
  if (options["write_disposition"].IsScalar()) {
    const std::string disposition = options["write_disposition"].Scalar();
    options["write_disposition"] = YAML::Node(YAML::NodeType::Map);
    options["write_disposition"]["disposition"] = disposition;
  }
  YAML::Node write = options["write_disposition"];
  if (!flags.mode.empty()) write["disposition"] = flags.mode;
  if (!flags.strategy.empty()) write["strategy"] = flags.strategy;
  if (flags.replace_partitions.empty()) return;
  if (!flags.strategy.empty() && flags.strategy != "replace-partitions") {
    throw Error(ErrorKind::Usage,
                "--replace-partitions is a strategy of its own; leave out --strategy");
  }
  if (!flags.mode.empty() && flags.mode != "merge")
    throw Error(ErrorKind::Usage, "--replace-partitions is a way to merge; leave out --mode");
  write["strategy"] = "replace-partitions";
  const auto colon = flags.replace_partitions.rfind(':');
  YAML::Node partition = options["columns"][flags.replace_partitions.substr(0, colon)]["partition"];
  if (colon != std::string::npos) {
    partition = flags.replace_partitions.substr(colon + 1);
  } else if (!partition.IsDefined()) {
    partition = true;
  }
}

YAML::Node slot_for(YAML::Node& options, const std::string& option) {
  if (option == "separator" || option == "decimal_mark" || option == "header_line" ||
      option == "null_values" || option == "quoted_empty" || option == "escape")
    return options["csv"][option];
  const bool belongs_to_strategy = option == "partitions" || option == "only_partitions" ||
                                   option == "op_column" || option == "missing_fields";
  return belongs_to_strategy ? options["write_disposition"][option] : options[option];
}

YAML::Node list_item(const std::string& option, const std::string& item) {
  if (item == "null" && option.ends_with("partitions")) return YAML::Node(YAML::NodeType::Null);
  // A path that matches nothing is no error, so `a, b` would let b through in silence.
  return YAML::Node(option == "select" || option == "exclude" ? CLI::detail::trim_copy(item)
                                                              : item);
}

std::string options_text(const TableFlags& flags) {
  YAML::Node options = yaml_options(flags.yaml_options);
  try {
    set_write_disposition(flags, options);
    for (const auto& [option, text] : flags.values) slot_for(options, option) = text;
    for (const auto& [option, items] : flags.lists) {
      YAML::Node list(YAML::NodeType::Sequence);
      for (const std::string& item : items) list.push_back(list_item(option, item));
      slot_for(options, option) =
          option == "exclude" ? with_earlier_excludes(options[option], list) : list;
    }
  } catch (const YAML::Exception&) {
    throw Error(ErrorKind::Usage,
                "--option gives columns, csv or write_disposition a form that the other flags "
                "cannot add to");
  }
  if (flags.allow_partial) options["allow_partial"] = true;
  if (flags.new_files_only) options["new_files_only"] = true;
  if (flags.refresh) options["refresh"] = true;
  YAML::Emitter out;
  emit(out, options);
  return out.c_str();
}

}  // namespace

Named<TableOptions> table_from_flags(const TableFlags& flags) {
  TableOptions options = parse_table_options(options_text(flags));
  options.input.insert(options.input.end(), flags.inputs.begin(), flags.inputs.end());
  const auto name = !flags.table.empty()        ? flags.table
                    : options.input.size() == 1 ? table_name_for(options.input.front())
                                                : std::nullopt;
  if (!name)
    throw Error(ErrorKind::Usage,
                "name the table with --table; only a single file gives it a name by itself");
  return {{*name, std::move(options)}};
}

}  // namespace stowline::cli
