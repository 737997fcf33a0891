#include "pipeline/packer.hpp"

#include "base/clock.hpp"
#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "config/validate.hpp"
#include "normalize/normalize.hpp"
#include "read/input_files.hpp"

namespace stowline {
namespace {

std::string root_table_name(const std::string& given, Compat compat) {
  if (trimmed(given).empty() || given.find_first_of(".`") != std::string::npos) {
    fail(ErrorKind::Usage,
         "{} cannot name a table; give a plain name, and the dataset apart from it", shown(given));
  }
  std::string name = normalize_name(given, compat);
  if (name.starts_with("_dlt") || name.starts_with("_stowline")) {
    fail(ErrorKind::Usage,
         "{} cannot name a table; names that start with _dlt or _stowline are for bookkeeping",
         shown(given));
  }
  return name;
}

bool is_same_file(const Path& left, const Path& right) {
  std::error_code missing;
  return std::filesystem::equivalent(left, right, missing);
}

}  // namespace

std::vector<TableInput> resolve_inputs(const Named<TableOptions>& tables) {
  if (tables.empty()) fail(ErrorKind::Usage, "there are no tables to load");
  std::vector<TableInput> inputs;
  int readers_of_standard_input = 0;
  for (const auto& [given, options] : tables) {
    validate(options);
    TableInput input{root_table_name(given, options.compat), &options,
                     expand_inputs(options.input)};
    if (input.files.empty()) fail(ErrorKind::Usage, "table {} needs an input", input.name);
    if (find_by(inputs, &TableInput::name, input.name) != nullptr)
      fail(ErrorKind::Usage, "two tables are both named {}; rename one", input.name);
    if (contains(input.files, standard_input) && ++readers_of_standard_input > 1)
      fail(ErrorKind::Usage, "only one table can read standard input");
    if (!options.rejects.empty() && std::ranges::any_of(input.files, [&](const std::string& file) {
          return is_same_file(file, options.rejects);
        })) {
      fail(ErrorKind::Usage, "the rejects file {} is among the input; put it elsewhere",
           shown(options.rejects));
    }
    inputs.push_back(std::move(input));
  }
  return inputs;
}

Manifest pack_inputs(FileSystem& files, const std::vector<TableInput>& inputs, const Path& folder,
                     const std::string& package_id, const RunOptions& options) {
  const Budget budget(options);
  Manifest manifest{.package_id = package_id, .created_at = now_micros()};
  for (const TableInput& input : inputs) {
    if (input.is_applied) continue;
    const ShapeRules rules(input.name, *input.options, input.stored_json_columns);
    manifest.loads.push_back(normalize(input.files, rules, files,
                                       folder / fmt::format("part-{}", manifest.loads.size()),
                                       {budget.workers(), budget.chunk_bytes(), !options.dry_run}));
  }
  return manifest;
}

std::optional<std::string> table_name_for(const std::string& input) {
  if (!is_single_file(input)) return std::nullopt;
  return replace_all(replace_all(file_stem(input), ".", "_"), "`", "_");
}

}  // namespace stowline
