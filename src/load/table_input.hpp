#pragma once

// What a load knows of each root table before it reads a record: its name, options and files, and
// what the warehouse already has.

#include <deque>

#include "io/input_files.hpp"
#include "ledger/file_list.hpp"
#include "normalize/shape_rules.hpp"
#include "package/manifest.hpp"

namespace stowline {

/// What a first look at the warehouse has shown of a root table.
struct Sight {
  /// Unknown if there was no look, or it failed.
  std::optional<std::int64_t> receipts;
  JsonColumns json_columns;
  std::optional<Literal> cursor;
  /// The files that it has had, if the load needs to know.
  FileList files;
  bool is_applied = false;
  /// The look failed, so the json columns are yet to be found out.
  bool is_blind = false;
};

/// One root table's input, checked and ready to be read.
struct TableInput {
  /// With the dataset that its name gives, if any.
  TableRef table;
  TableOptions options;
  std::vector<InputFile> files;
  Sight sight;
  /// For the table of a pipeline's state: the version that the new state follows.
  std::string state_version;
  /// What the package says of its files, for the table's list of them.
  std::vector<LoadedFile> listed;
  /// For the report: what was left out of the input.
  std::vector<std::string> assumed;
  std::vector<std::string> warnings;

  [[nodiscard]] bool reads_standard_input() const {
    return std::ranges::any_of(files, &InputFile::is_standard_input);
  }
};

/// They never move, so that a normalizer can point at their options.
using TableInputs = std::deque<TableInput>;

/// Adds a table. Bad options, names and patterns are refused before anything is read.
TableInput& add_input(TableInputs& inputs, const std::string& name, const TableOptions& options);
/// The same for tables that must all have files.
TableInputs resolve_inputs(const Named<TableOptions>& tables);
std::vector<TableInput*> each_of(TableInputs& inputs);

/// Adds to a load that was read what is known of its input as a whole.
void add_what_was_listed(const TableInput& input, PackedLoad& load);

}  // namespace stowline
