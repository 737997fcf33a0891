#include "args/table_flags.hpp"

namespace stowline::cli {
namespace {

/// A flag that sets the table option of its own name.
struct TableFlag {
  std::string group;
  std::string option;
  std::string type;  ///< As help shows it. A list's ends in `,...`.
  std::string help;
  std::vector<std::string> choices;
};

const std::vector<TableFlag>& named_table_flags() {
  static const std::vector<TableFlag> flags = {
      {"Writing", "partitions", "VALUE,...",
       "More partitions to replace, even if the input has no rows for them"},
      {"Writing", "only_partitions", "VALUE,...",
       "The only partitions to replace; rows outside them are refused"},
      {"Writing", "primary_key", "COLUMN,...", "Columns that identify a record"},
      {"Writing", "merge_key", "COLUMN,...",
       "Columns whose values name the stored rows to replace"},
      {"Writing", "op_column", "COLUMN", "The column that holds a change feed's ops"},
      {"Writing",
       "missing_fields",
       "RULE",
       "keep or clear what a change feed's update does not name",
       {"keep", "clear"}},
      {"Writing", "max_deleted", "N[%]",
       "Refuse the load if the table would lose more root rows than this"},
      {"Writing", "watermark_column", "COLUMN",
       "Stamp the trx id on each root row, and skip a table that has it"},
      {"Reading",
       "format",
       "FORMAT",
       "json, jsonl, csv, tsv, parquet or arrow (default: told from the file)",
       {"json", "jsonl", "csv", "tsv", "parquet", "arrow"}},
      {"Reading", "records_path", "PATH",
       "Dotted path of the list of records inside each document"},
      {"Reading", "separator", "CHARACTER",
       "What stands between CSV cells (default: told from the file)"},
      {"Reading",
       "decimal_mark",
       "MARK",
       "point or comma, in CSV numbers (default: told from the file)",
       {"point", "comma"}},
      {"Reading", "header_line", "N",
       "The CSV line that names the columns; 0 if none does (default: told from the file)"},
      {"Reading", "null_values", "TEXT,...",
       "The CSV cells that are NULL, in place of the usual markers"},
      {"Reading",
       "quoted_empty",
       "RULE",
       "What \"\" is in CSV: null (default) or text",
       {"null", "text"}},
      {"Reading",
       "escape",
       "RULE",
       "none (default), or backslash for the CSV of MySQL and Postgres",
       {"none", "backslash"}},
      {"Reading", "encoding", "NAME", "The text's encoding, by any name that iconv knows"},
      {"Reading",
       "folder_columns",
       "BOOL",
       "Whether folders such as day=2026-10-01 give columns (default: true)",
       {"true", "false"}},
      {"Reading", "file_column", "COLUMN", "Store each record's file in this column"},
      {"Reading",
       "changed_files",
       "RULE",
       "With --new-files-only, for a loaded file that has changed: refuse (default), load or skip",
       {"refuse", "load", "skip"}},
      {"Reading", "rejects", "FILE", "Append unreadable records to this file, and load the rest"},
      {"Reading", "max_rejects", "N[%]", "Refuse the load if more records than this are rejected"},
      {"Reading", "select", "PATH,...",
       "Read only these fields; * stands for any characters in a name"},
      {"Reading", "exclude", "PATH,...", "Read all but these fields"},
      {"Tables",
       "layout",
       "LAYOUT",
       "linked (default), or as-is: write Parquet or Arrow input unchanged, as one table",
       {"linked", "as-is"}},
      {"Tables", "propagate", "COLUMN,...", "Root columns to copy into every nested table"},
      {"Tables", "max_table_nesting", "N",
       "Keep objects and lists below this level whole, as JSON"},
      {"Tables", "schema_evolution", "RULE", "update (default) or strict", {"update", "strict"}},
      {"Tables",
       "type_conflict",
       "RULE",
       "variant (default), widen, fail, or reject the record",
       {"variant", "widen", "fail", "reject"}},
      {"Tables",
       "schema_contract",
       "MODE",
       "For new tables, columns and types: evolve (default), freeze, discard_row or discard_value",
       {"evolve", "freeze", "discard_row", "discard_value"}},
      {"Tables",
       "evolution_engine",
       "ENGINE",
       "native adds and relaxes columns; iceberg adds and widens them",
       {"native", "iceberg"}},
      {"Tables",
       "compat",
       "WITH",
       "none (default), or dlt: make the tables that dlt would",
       {"none", "dlt"}}};
  return flags;
}

void add_table_flag(CLI::App& command, const TableFlag& flag, TableFlags& flags) {
  const std::string name = flag_for(flag.option);
  const auto keep_value = [&](const std::string& text) {
    flags.values.emplace_back(flag.option, text);
  };
  const auto keep_list = [&](const std::vector<std::string>& items) {
    flags.lists.emplace_back(flag.option, items);
  };
  CLI::Option* option =
      flag.type.ends_with(",...")
          ? command.add_option_function<std::vector<std::string>>(name, keep_list, flag.help)
                ->delimiter(',')
                ->allow_extra_args(false)
          : command.add_option_function<std::string>(name, keep_value, flag.help);
  option->type_name(flag.type)->group(flag.group);
  if (!flag.choices.empty()) option->check(one_of(flag.choices));
}

}  // namespace

void add_table_flags(CLI::App& command, TableFlags& flags) {
  command
      .add_option("INPUT", flags.inputs,
                  "Files, folders, patterns, or gs:// and s3:// addresses; - is standard input")
      ->required()
      ->type_name("FILE");
  command
      .add_option(
          "--table", flags.table,
          "Root table, as [[project.]dataset.]table (default: the name of a single input file)")
      ->type_name("NAME");
  command
      .add_option("--option", flags.yaml_options,
                  "Any table option as in a pipeline file, such as 'root_key: false'")
      ->allow_extra_args(false)
      ->type_name("YAML");
  command.add_option("--mode", flags.mode, "append (default), replace or merge")
      ->check(one_of({"append", "replace", "merge"}))
      ->type_name("MODE")
      ->group("Writing");
  command
      .add_option("--strategy", flags.strategy,
                  "How to merge: delete-insert (default), upsert, insert-only, scd2, cdc, "
                  "replace-partitions or changes")
      ->check(one_of({"delete-insert", "upsert", "insert-only", "scd2", "cdc", "replace-partitions",
                      "changes"}))
      ->type_name("NAME")
      ->group("Writing");
  command
      .add_option("--replace-partitions", flags.replace_partitions,
                  "Replace the days of this column that the input holds, in every nested table; or "
                  ":hour, :month, :year")
      ->type_name("COLUMN[:UNIT]")
      ->group("Writing");
  for (const TableFlag& flag : named_table_flags()) add_table_flag(command, flag, flags);
  command
      .add_flag("--new-files-only", flags.new_files_only,
                "Load each file once, however often it is listed")
      ->group("Reading");
  add_refresh(command, flags.refresh)->group("Writing");
  command
      .add_flag("--allow-partial", flags.allow_partial,
                "Go on with partial input where absence deletes")
      ->group("Writing");
}

}  // namespace stowline::cli
