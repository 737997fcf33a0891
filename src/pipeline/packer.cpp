#include "pipeline/packer.hpp"

#include "base/clock.hpp"
#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "config/validate.hpp"
#include "normalize/normalize.hpp"
#include "pipeline/targets.hpp"
#include "read/input_files.hpp"

namespace stowline {
namespace {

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
    TableInput input{parse_table_name(given, options), &options, expand_inputs(options.input)};
    if (input.files.empty()) fail(ErrorKind::Usage, "table {} needs an input", input.table.name);
    if (find_by(inputs, &TableInput::table, input.table) != nullptr)
      fail(ErrorKind::Usage, "two tables are both named {}; rename one", input.table.name);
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
    const ShapeRules rules(input.table.name, *input.options, input.stored_json_columns);
    manifest.loads.push_back(normalize(input.files, rules, files,
                                       folder / fmt::format("part-{}", manifest.loads.size()),
                                       {budget.workers(), budget.chunk_bytes(), !options.dry_run}));
    manifest.loads.back().dataset = input.table.dataset;
  }
  return manifest;
}

std::optional<std::string> table_name_for(const std::string& input) {
  if (!is_single_file(input)) return std::nullopt;
  return replace_all(replace_all(file_stem(input), ".", "_"), "`", "_");
}

}  // namespace stowline
