#include "load/table_input.hpp"

#include <set>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "config/validate.hpp"
#include "io/folder_rules.hpp"
#include "normalize/veil.hpp"
#include "schema/names.hpp"
#include "stowline/pipeline.hpp"

namespace stowline {
namespace {

void warn_of_hashed_folders(TableInput& input) {
  if (!hides_fields(input.options) || !input.options.folder_columns) return;
  const ShapeRules rules(input.table.name, input.options, {});
  Veil record(rules);
  std::set<std::string> warned;
  for (const InputFile& file : input.files) {
    for (const auto& [key, text] : folder_values(file.below)) {
      const Veil* veil = record.member(key);
      if (veil == nullptr || !veil->is_hashed() || !warned.insert(key).second) continue;
      input.warnings.push_back(
          fmt::format("the column {} is hashed, but its plain values are in the files' paths, "
                      "which reports and the history keep. Give the folders other names",
                      shown(key)));
    }
  }
}

}  // namespace

TableInput& add_input(TableInputs& inputs, const std::string& name, const TableOptions& options) {
  validate(options);
  if (options.format == InputFormat::Dlt) {
    fail(ErrorKind::Usage,
         "format: dlt is for the packages that dlt extracts, which need its schema. Use "
         "stowline.pipeline, or the command dlt-normalize");
  }
  static_cast<void>(HidingRules(options));
  if (options.rejects.empty() &&
      (options.type_conflict == TypeConflict::Reject || !options.max_rejects.empty())) {
    fail(ErrorKind::Usage, "{} needs a place for the records; name one with rejects: FILE",
         options.max_rejects.empty() ? "type_conflict: reject" : "max_rejects");
  }
  TableInput input{.table = parse_table_name(name, options), .options = options};
  input.files = expand_inputs(options.input, &input.assumed);
  if (find_by(inputs, &TableInput::table, input.table) != nullptr)
    fail(ErrorKind::Usage, "two tables are both named {}; rename one", input.table.name);
  if (input.reads_standard_input() &&
      std::ranges::any_of(inputs, &TableInput::reads_standard_input))
    fail(ErrorKind::Usage, "only one table can read standard input");
  const auto is_rejects_file = [&](const InputFile& file) {
    std::error_code missing;
    return std::filesystem::equivalent(file.name, options.rejects, missing);
  };
  if (!options.rejects.empty() && std::ranges::any_of(input.files, is_rejects_file)) {
    fail(ErrorKind::Usage, "the rejects file {} is among the input; put it elsewhere",
         shown(options.rejects));
  }
  if (is_url(options.rejects)) fail(ErrorKind::Usage, "rejects takes a local file, not a URL");
  warn_of_hashed_folders(input);
  return inputs.emplace_back(std::move(input));
}

TableInputs resolve_inputs(const Named<TableOptions>& tables) {
  if (tables.empty()) fail(ErrorKind::Usage, "there are no tables to load");
  TableInputs inputs;
  for (const auto& [name, options] : tables) {
    const TableInput& input = add_input(inputs, name, options);
    if (input.files.empty()) fail(ErrorKind::Usage, "table {} needs an input", input.table.name);
  }
  return inputs;
}

std::vector<TableInput*> each_of(TableInputs& inputs) {
  std::vector<TableInput*> all;
  for (TableInput& input : inputs) all.push_back(&input);
  return all;
}

void add_what_was_listed(const TableInput& input, PackedLoad& load) {
  load.dataset = input.table.dataset;
  load.files = input.listed;
  load.assumed.insert(load.assumed.begin(), input.assumed.begin(), input.assumed.end());
  load.warnings.insert(load.warnings.begin(), input.warnings.begin(), input.warnings.end());
}

std::optional<std::string> table_name_for(const std::string& input) {
  if (!is_single_file(input)) return std::nullopt;
  return replace_all(replace_all(file_stem(input), ".", "_"), "`", "_");
}

}  // namespace stowline
