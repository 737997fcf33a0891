#include "arguments.hpp"

#include <CLI/CLI.hpp>

namespace stowline::cli {
namespace {

void add_work_dir(CLI::App& command, Arguments& arguments) {
  command
      .add_option("--work-dir", arguments.run.work_dir,
                  "Folder for packages (default: $XDG_STATE_HOME/stowline)")
      ->type_name("DIR");
}

void add_lock_timeout(CLI::App& command, Arguments& arguments) {
  command
      .add_option_function<double>(
          "--lock-timeout",
          [&](double seconds) {
            arguments.run.lock_timeout = std::chrono::duration_cast<std::chrono::milliseconds>(
                std::chrono::duration<double>(seconds));
          },
          "How long to wait for a DuckDB file that is in use (default: 30)")
      ->check(CLI::Range(0.0, 1e9).description(""))
      ->type_name("SECONDS");
}

void add_resources(CLI::App& command, Arguments& arguments) {
  command.add_option("--threads", arguments.run.threads, "Threads to use (default: every core)")
      ->check(CLI::Range(1, 4096).description(""))
      ->type_name("N");
  command
      .add_option("--memory", arguments.run.memory, "Memory to stay within, such as 512MB or 2GB")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description(""))
      ->check([](const std::string& bytes) {
        return std::stod(bytes) < (1 << 20) ? "give a size with its unit, such as 512MB" : "";
      })
      ->type_name("SIZE");
  add_work_dir(command, arguments);
}

void add_json(CLI::App& command, Arguments& arguments) {
  command.add_flag("--json", arguments.json, "Print the report as JSON on standard output");
}

void add_cap(CLI::App& command, Arguments& arguments) {
  command
      .add_option("--max-bytes-billed", arguments.run.max_bytes_billed,
                  "Refuse if BigQuery would bill more than this in all, such as 10GB")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description(""))
      ->type_name("SIZE");
}

void add_run_options(CLI::App& command, Arguments& arguments) {
  add_cap(command, arguments);
  add_resources(command, arguments);
  add_lock_timeout(command, arguments);
  add_json(command, arguments);
  auto* dry_run = command.add_flag("--dry-run", arguments.run.dry_run,
                                   "Show the plan and its SQL, and write nothing");
  command
      .add_flag("--offline", arguments.run.offline,
                "With --dry-run: contact nothing, and plan as if the tables existed")
      ->needs(dry_run);
}

void add_trx_id(CLI::App& command, Arguments& arguments) {
  // An empty id is most often an unset shell variable, and would quietly turn the guarantee off.
  command
      .add_option("--trx-id", arguments.run.trx_id,
                  "Name this load, so that a rerun cannot apply it twice")
      ->check([](const std::string& id) { return id.empty() ? "it cannot be empty" : ""; })
      ->type_name("ID");
}

void add_dataset(CLI::App& command, Arguments& arguments) {
  command
      .add_option("--dataset", arguments.target.dataset,
                  "Schema that holds the tables (default: main)")
      ->type_name("NAME");
}

void add_bigquery_settings(CLI::App& command, BigQuerySettings& settings) {
  const auto add = [&](const char* flag, auto& setting, const char* type, const char* help) {
    command.add_option(flag, setting, help)->type_name(type)->group("BigQuery");
  };
  add("--location", settings.location, "NAME", "Where a new dataset is created, such as EU");
  add("--credentials", settings.credentials, "FILE",
      "Key file (default: Application Default Credentials)");
  add("--quota-project", settings.quota_project, "PROJECT", "Project whose quota the calls use");
  add("--staging", settings.staging, "URL", "Upload through Cloud Storage, at gs://bucket/folder");
  add("--endpoint", settings.endpoint, "URL", "Another address of BigQuery's API");
  add("--storage-endpoint", settings.storage_endpoint, "URL",
      "Another address of Cloud Storage's API");
  add("--ca-file", settings.ca_file, "FILE",
      "Certificate authorities to trust (default: the system's)");
  add("--retry-delay", settings.retry_delay, "SECONDS",
      "First wait before a call is repeated (default: 1)");
  add("--retry-timeout", settings.retry_timeout, "SECONDS",
      "How long a failing call is repeated (default: 600)");
  add("--upload-chunk-size", settings.upload_chunk_size, "BYTES",
      "Bytes in each request of an upload (default: 16 MiB)");
  add("--dollars-per-tib", settings.dollars_per_tib, "PRICE",
      "On-demand price for the report (default: 6.25)");
}

void add_target(CLI::App& command, Arguments& arguments) {
  command.add_option("--into", arguments.target.destination, "DuckDB file, or bigquery://PROJECT")
      ->required()
      ->type_name("DEST");
  add_dataset(command, arguments);
  add_trx_id(command, arguments);
  command
      .add_option_function<std::string>(
          "--commit",
          [&](const std::string& mode) {
            arguments.target.commit = mode == "free" ? CommitMode::Free : CommitMode::Atomic;
          },
          "atomic (default), or free: by load and copy jobs alone")
      ->check(CLI::IsMember({"atomic", "free"}).description(""))
      ->type_name("MODE")
      ->group("BigQuery");
  add_bigquery_settings(command, arguments.target.bigquery);
}

void add_table_flags(CLI::App& command, TableFlags& flags) {
  const auto flag_for = [](std::string option) {
    std::ranges::replace(option, '_', '-');
    return "--" + option;
  };
  const std::string group = "Table options";
  const auto value = [&](const std::string& option, const char* type, const char* help) {
    command
        .add_option_function<std::string>(
            flag_for(option),
            [&flags, option](const std::string& text) { flags.values.emplace_back(option, text); },
            help)
        ->type_name(type)
        ->group(group);
  };
  const auto list = [&](const std::string& option, const char* type, const char* help) {
    command
        .add_option_function<std::vector<std::string>>(
            flag_for(option),
            [&flags, option](const std::vector<std::string>& items) {
              flags.lists.emplace_back(option, items);
            },
            help)
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name(type)
        ->group(group);
  };
  command.add_option("input", flags.inputs, "Files, folders or patterns; - is standard input")
      ->required()
      ->type_name("");
  command
      .add_option(
          "--table", flags.table,
          "Root table, as [[project.]dataset.]table (default: the name of a single input file)")
      ->type_name("NAME");
  command.add_option("--mode", flags.mode, "append (default), replace or merge")
      ->type_name("MODE")
      ->group(group);
  command
      .add_option("--strategy", flags.strategy,
                  "How to merge: delete-insert (default), upsert, insert-only, scd2, cdc, "
                  "replace-partitions or changes")
      ->type_name("NAME")
      ->group(group);
  command
      .add_option("--replace-partitions", flags.replace_partitions,
                  "Replace the days of this column that the input holds, in every nested table; or "
                  ":hour, :month, :year")
      ->type_name("COLUMN[:UNIT]")
      ->group(group);
  list("partitions", "VALUE,...",
       "More partitions to replace, even if the input has no rows for them");
  list("only_partitions", "VALUE,...",
       "The only partitions to replace; rows outside them are refused");
  list("primary_key", "COLUMN,...", "Columns that identify a record");
  list("merge_key", "COLUMN,...", "Columns whose values name the stored rows to replace");
  value("op_column", "COLUMN", "The column that holds a change feed's ops");
  list("propagate", "COLUMN,...", "Root columns to copy into every nested table");
  value("records_path", "PATH", "Dotted path of the list of records inside each document");
  value("format", "FORMAT",
        "json, jsonl, csv, tsv, parquet or arrow (default: told from the file)");
  value("separator", "CHARACTER", "What stands between CSV cells (default: told from the file)");
  value("decimal_mark", "MARK", "point or comma, in CSV numbers (default: told from the file)");
  value("header_line", "N", "The CSV line that names the columns; 0 if none does");
  value("layout", "as-is", "Write Parquet or Arrow input unchanged, as one table");
  value("max_table_nesting", "N", "Keep objects and lists below this level whole, as JSON");
  value("schema_evolution", "RULE", "update (default) or strict");
  value("type_conflict", "RULE", "variant (default), widen or fail");
  value("evolution_engine", "ENGINE",
        "native adds and relaxes columns; iceberg adds and widens them");
  value("watermark_column", "COLUMN",
        "Stamp the trx id on each root row, and skip a table that has it");
  value("rejects", "FILE", "Append unreadable records to this file, and load the rest");
  value("compat", "dlt", "Make the tables that dlt would");
  command
      .add_flag("--allow-partial", flags.allow_partial,
                "Go on with partial input where absence deletes")
      ->group(group);
  command
      .add_option("--option", flags.yaml_options,
                  "Any table option as in a pipeline file, such as 'root_key: false'")
      ->allow_extra_args(false)
      ->type_name("YAML")
      ->group(group);
}

void add_loading_commands(CLI::App& app, Arguments& arguments) {
  auto* load = app.add_subcommand("load", "Load files into one root table and its nested tables");
  add_target(*load, arguments);
  add_table_flags(*load, arguments.table);
  add_run_options(*load, arguments);
  load->footer(
      "Example:\n  stowline load orders.jsonl --into shop.duckdb --replace-partitions event_day");

  auto* run = app.add_subcommand("run", "Load the tables of a pipeline file in one commit");
  run->add_option("file", arguments.pipeline_file, "A pipeline file, in YAML or JSON")
      ->required()
      ->type_name("");
  add_trx_id(*run, arguments);
  add_run_options(*run, arguments);
  run->footer("Example:\n  stowline run shop.yaml --trx-id 2026-10-05");

  auto* stream =
      app.add_subcommand("stream", "Load the frames that a program sends to standard input");
  add_target(*stream, arguments);
  add_run_options(*stream, arguments);
  stream->footer("Example:\n  stowline stream --into shop.duckdb < frames.bin");

  auto* pack = app.add_subcommand("pack", "Turn files into a package, with no warehouse");
  pack->add_option("--out", arguments.out, "New folder for the package")
      ->required()
      ->type_name("DIR");
  add_table_flags(*pack, arguments.table);
  add_resources(*pack, arguments);
  add_json(*pack, arguments);
  pack->footer("Example:\n  stowline pack monday.jsonl --table orders --out packages/monday");

  auto* commit = app.add_subcommand("commit", "Commit packages as one load");
  commit->add_option("package", arguments.packages, "Folders that pack wrote")
      ->required()
      ->type_name("");
  add_target(*commit, arguments);
  add_run_options(*commit, arguments);
  commit->footer("Example:\n  stowline commit packages/monday packages/tuesday --into shop.duckdb");
}

void add_recovery_commands(CLI::App& app, Arguments& arguments) {
  auto* status =
      app.add_subcommand("status", "List pending packages, and a warehouse's past loads");
  status
      ->add_option("destination,--into", arguments.target.destination,
                   "Warehouse whose past loads to list")
      ->type_name("DEST");
  add_dataset(*status, arguments);
  add_bigquery_settings(*status, arguments.target.bigquery);
  add_work_dir(*status, arguments);
  add_lock_timeout(*status, arguments);
  add_json(*status, arguments);
  status->footer("Example:\n  stowline status shop.duckdb");

  auto* resume = app.add_subcommand("resume", "Commit packages that were sealed but not committed");
  resume->add_option("id", arguments.packages, "Pending packages (default: all, oldest first)")
      ->type_name("");
  resume->add_flag("--force", arguments.force,
                   "Commit even a package that is older than its table's last commit");
  add_run_options(*resume, arguments);
  resume->footer("Example:\n  stowline resume");

  auto* discard = app.add_subcommand("discard", "Remove pending packages without loading them");
  auto* ids = discard->add_option("id", arguments.packages, "Pending packages")->type_name("");
  discard->add_flag("--all", arguments.all, "Remove every pending package")->excludes(ids);
  add_work_dir(*discard, arguments);
  discard->footer("Example:\n  stowline discard --all");
}

void add_query_command(CLI::App& app, Arguments& arguments) {
  auto* query = app.add_subcommand("query", "Run SQL that only reads, and print the rows");
  query
      ->add_option("destination", arguments.target.destination,
                   "DuckDB file, or bigquery://PROJECT")
      ->required()
      ->type_name("");
  query->add_option("sql", arguments.sql, "One statement")->required()->type_name("");
  query
      ->add_option("--format", arguments.format,
                   "table (default), csv or jsonl; for programs, typed or arrow")
      ->check(CLI::IsMember({"table", "csv", "jsonl", "typed", "arrow"}).description(""))
      ->type_name("FORMAT");
  add_dataset(*query, arguments);
  add_cap(*query, arguments);
  query->add_flag("--json", arguments.json, "Print an error as JSON on standard output");
  add_bigquery_settings(*query, arguments.target.bigquery);
  add_resources(*query, arguments);
  add_lock_timeout(*query, arguments);
  query->footer("Example:\n  stowline query shop.duckdb 'SELECT count(*) FROM orders'");
}

void add_schema_command(CLI::App& app, Arguments& arguments) {
  auto* schema = app.add_subcommand("schema", "Show the tables as a tree or a Mermaid diagram");
  schema
      ->add_option("destination", arguments.target.destination,
                   "DuckDB file, or bigquery://PROJECT")
      ->required()
      ->type_name("");
  schema->add_option("--format", arguments.format, "tree (default) or mermaid")
      ->check(CLI::IsMember({"tree", "mermaid"}).description(""))
      ->type_name("FORMAT");
  add_dataset(*schema, arguments);
  add_bigquery_settings(*schema, arguments.target.bigquery);
  add_work_dir(*schema, arguments);
  add_lock_timeout(*schema, arguments);
  add_json(*schema, arguments);
  schema->footer("Example:\n  stowline schema shop.duckdb");
}

// What to say of the first word that the command did not know, if there is one.
std::optional<std::string> misspelling(const CLI::App& app) {
  const bool has_command = !app.get_subcommands().empty();
  const CLI::App& command = has_command ? *app.get_subcommands().front() : app;
  const std::vector<std::string> unknown = command.remaining();
  if (unknown.empty() || has_command != unknown.front().starts_with("--")) return std::nullopt;
  std::vector<std::string> known;
  for (const CLI::App* each : command.get_subcommands({})) known.push_back(each->get_name());
  for (const CLI::Option* option : command.get_options()) {
    if (has_command && !option->get_lnames().empty())
      known.push_back("--" + option->get_lnames().front());
  }
  const std::string word = unknown.front().substr(0, unknown.front().find('='));
  return std::string(has_command ? "unknown option " : "unknown command ") + word +
         "; the nearest known one is " + std::string(nearest(word, {known.begin(), known.end()}));
}

}  // namespace

std::optional<Arguments> parse_arguments(int count, const char* const* words) {
  Arguments arguments;
  CLI::App app("Stowline loads nested JSON into linked tables in DuckDB or BigQuery, exactly once.",
               "stowline");
  app.set_version_flag("--version", "stowline " + std::string(version()));
  app.require_subcommand(0, 1);
  app.get_formatter()->enable_footer_formatting(false);
  add_loading_commands(app, arguments);
  add_recovery_commands(app, arguments);
  add_query_command(app, arguments);
  add_schema_command(app, arguments);
  try {
    app.parse(count, words);
  } catch (const CLI::Success& done) {
    app.exit(done);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    const std::string command =
        app.get_subcommands().empty() ? "" : app.get_subcommands().front()->get_name() + ' ';
    throw Error(ErrorKind::Usage,
                misspelling(app).value_or(error.what()) + "\nSee: stowline " + command + "--help");
  }
  if (app.get_subcommands().empty())
    throw Error(ErrorKind::Usage, "name a command\n\n" + app.help());
  arguments.command = app.get_subcommands().front()->get_name();
  return arguments;
}

}  // namespace stowline::cli
