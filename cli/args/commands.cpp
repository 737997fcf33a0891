#include "args/commands.hpp"

#include "args/flags.hpp"
#include "args/table_flags.hpp"

namespace stowline::cli {
namespace {

void add_loading_commands(CLI::App& app, Arguments& arguments) {
  auto* load = app.add_subcommand("load", "Load files into one root table and its nested tables");
  add_target(*load, arguments);
  add_table_flags(*load, arguments.table);
  add_run_options(*load, arguments);
  load->footer(
      "Examples:\n  stowline load orders.csv --into shop.duckdb\n"
      "  stowline load orders.jsonl --into shop.duckdb --replace-partitions event_day\n"
      "  stowline load 'in/*.json.gz' --into shop.duckdb --table orders \\\n"
      "      --mode merge --primary-key id --dry-run");

  auto* run = app.add_subcommand("run", "Load the tables of a pipeline file in one commit");
  run->add_option("FILE", arguments.pipeline_file, "A pipeline file, in YAML or JSON")
      ->required()
      ->type_name("FILE");
  add_trx_id(*run, arguments);
  add_refresh(*run, arguments.refresh);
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
  pack->add_option("--into", arguments.target.destination,
                   "Warehouse whose stored tables to look at first, as load does")
      ->type_name("DEST");
  add_dataset(*pack, arguments);
  add_settings(*pack, arguments);
  add_lock_timeout(*pack, arguments);
  add_resources(*pack, arguments);
  add_json(*pack, arguments);
  pack->footer("Example:\n  stowline pack monday.jsonl --table orders --out packages/monday");

  auto* commit = app.add_subcommand("commit", "Commit packages as one load");
  commit->add_option("PACKAGE", arguments.packages, "Folders that pack wrote")
      ->required()
      ->type_name("DIR");
  add_target(*commit, arguments);
  add_run_options(*commit, arguments);
  commit->footer("Example:\n  stowline commit packages/monday packages/tuesday --into shop.duckdb");
}

void add_spread_commands(CLI::App& app, Arguments& arguments) {
  auto* spread = app.add_subcommand("spread", "Lead a load whose tasks a program runs on workers");
  spread->add_option("--workers", arguments.workers, "How many tasks can run at once")
      ->type_name("N");
  spread
      ->add_option("--shared", arguments.shared,
                   "Folder or bucket that every worker reaches (default: the work folder)")
      ->type_name("PLACE");
  add_target(*spread, arguments);
  add_run_options(*spread, arguments);
  spread->footer(
      "Example:\n  stowline spread --into ducklake:lake.db --workers 8 --shared s3://tmp");

  auto* task = app.add_subcommand("task", "Carry out one task of a spread load");
  add_work_dir(*task, arguments);
  task->footer("Example:\n  stowline task < task.txt");
}

void add_dlt_normalize_command(CLI::App& app, Arguments& arguments) {
  auto* normalize =
      app.add_subcommand("dlt-normalize", "Turn a package that dlt extracted into one to load");
  normalize->add_option("EXTRACTED", arguments.packages, "Folder that dlt's extract step wrote")
      ->required()
      ->expected(1)
      ->type_name("DIR");
  normalize->add_option("--schema", arguments.dlt_schema, "dlt's schema, as JSON")
      ->required()
      ->type_name("FILE");
  normalize->add_option("--out", arguments.out, "New folder for the package")
      ->required()
      ->type_name("DIR");
  normalize->add_flag("--add-dlt-id", arguments.add_dlt_id,
                      "Give the rows of Parquet jobs a _dlt_id");
  normalize->add_option("--longest-name", arguments.longest_name, "Decline names that are longer")
      ->type_name("N");
  normalize->add_flag("--zoned-timestamps", arguments.zoned_timestamps,
                      "The warehouse has no timestamps without a zone");
  add_resources(*normalize, arguments);
  add_json(*normalize, arguments);
  normalize->footer(
      "Example:\n  stowline dlt-normalize extracted/1790000000.5 --schema shop.json --out package");
}

void add_dlt_load_command(CLI::App& app, Arguments& arguments) {
  auto* load = app.add_subcommand("dlt-load", "Commit a package with dlt's state and schema");
  load->add_option("PACKAGE", arguments.packages, "Folder that dlt-normalize wrote")
      ->required()
      ->expected(1)
      ->type_name("DIR");
  load->add_option("--schema", arguments.dlt_schema, "dlt's schema after normalizing, as JSON")
      ->required()
      ->type_name("FILE");
  load->add_option("--package-state", arguments.package_state, "dlt's load_package_state.json")
      ->required()
      ->type_name("FILE");
  load->add_option("--staging-dataset", arguments.staging_dataset,
                   "Dataset that dlt merges from (default: DATASET_staging)")
      ->type_name("NAME");
  load->add_flag("--ask", arguments.asks_to_commit,
                 "Print a line just before the commit, and go on once a line comes in");
  add_target(*load, arguments);
  load->get_option("--trx-id")->description("Refused: dlt's load id serves as the trx id");
  add_run_options(*load, arguments);
  load->footer(
      "Example:\n  stowline dlt-load package --schema shop.json --package-state state.json \\\n"
      "      --into shop.duckdb --dataset shop");
}

void add_recovery_commands(CLI::App& app, Arguments& arguments) {
  auto* status =
      app.add_subcommand("status", "List a warehouse's tables and loads, and pending packages");
  status
      ->add_option("DEST,--into", arguments.target.destination,
                   "Warehouse whose tables and past loads to list")
      ->type_name("DEST");
  add_dataset(*status, arguments);
  add_settings(*status, arguments);
  add_work_dir(*status, arguments);
  add_lock_timeout(*status, arguments);
  add_json(*status, arguments);
  status->footer("Example:\n  stowline status shop.duckdb");

  auto* resume = app.add_subcommand("resume", "Commit packages that were sealed but not committed");
  resume->add_option("ID", arguments.packages, "Pending packages (default: all, oldest first)")
      ->type_name("ID");
  resume->add_flag("--force", arguments.force,
                   "Commit even a package that later loads have overtaken");
  add_run_options(*resume, arguments);
  resume->footer("Example:\n  stowline resume");

  auto* discard = app.add_subcommand("discard", "Remove pending packages without loading them");
  auto* ids = discard->add_option("ID", arguments.packages, "Pending packages")->type_name("ID");
  discard->add_flag("--all", arguments.all, "Remove every pending package")->excludes(ids);
  add_work_dir(*discard, arguments);
  discard->footer("Example:\n  stowline discard --all");
}

CLI::App& add_upkeep_command(CLI::App& app, Arguments& arguments, const std::string& name,
                             const std::string& help) {
  CLI::App& command = *app.add_subcommand(name, help);
  add_destination(command, arguments, "DEST")->required();
  add_dataset(command, arguments);
  add_settings(command, arguments);
  add_work_dir(command, arguments);
  add_lock_timeout(command, arguments);
  add_json(command, arguments);
  return command;
}

void add_upkeep_commands(CLI::App& app, Arguments& arguments) {
  CLI::App& show = add_upkeep_command(app, arguments, "show", "Show what a past load did");
  show.add_option("LOAD_ID", arguments.load_id, "A load's id or trx id, as status lists them")
      ->required()
      ->type_name("ID");
  show.footer("Example:\n  stowline show shop.duckdb 2026-10-05");

  CLI::App& cursor = add_upkeep_command(app, arguments, "cursor", "Show or move a table's cursor");
  cursor.add_option("TABLE", arguments.tables, "A root table")
      ->required()
      ->expected(1)
      ->type_name("NAME");
  auto* set = cursor
                  .add_option_function<std::string>(
                      "--set", [&](const std::string& value) { arguments.cursor_value = value; },
                      "The next load takes the records at or past this value")
                  ->type_name("VALUE");
  cursor
      .add_option("--column", arguments.cursor_column,
                  "With --set: the column, unless the table has one cursor")
      ->type_name("COLUMN")
      ->needs(set);
  cursor.add_flag("--reset", arguments.reset, "Forget the cursor, and keep the rows")
      ->excludes(set);
  cursor.footer("Example:\n  stowline cursor shop.duckdb orders --set 2026-10-01");

  CLI::App& drop = add_upkeep_command(app, arguments, "drop",
                                      "Remove tables with their nested tables and bookkeeping");
  drop.add_option("TABLE", arguments.tables, "Root tables")->required()->type_name("NAME");
  auto* yes = drop.add_flag("--yes", arguments.yes, "Do not ask");
  drop.add_flag("--dry-run", arguments.run.dry_run, "Only list the tables")->excludes(yes);
  drop.footer("Example:\n  stowline drop shop.duckdb orders --yes");
}

void add_query_command(CLI::App& app, Arguments& arguments) {
  auto* query = app.add_subcommand("query", "Run SQL that only reads, and print the rows");
  add_destination(*query, arguments, "DEST")->required();
  query->add_option("SQL", arguments.sql, "One statement")->required()->type_name("SQL");
  query
      ->add_option("--format", arguments.format,
                   "table (default), csv or jsonl; for programs, typed or arrow")
      ->check(one_of({"table", "csv", "jsonl", "typed", "arrow"}))
      ->type_name("FORMAT");
  add_dataset(*query, arguments);
  add_cap(*query, arguments);
  query->add_flag("--json", arguments.json, "Print an error as JSON on standard output");
  add_settings(*query, arguments);
  add_resources(*query, arguments);
  add_lock_timeout(*query, arguments);
  query->footer("Example:\n  stowline query shop.duckdb 'SELECT count(*) FROM orders'");
}

void add_schema_command(CLI::App& app, Arguments& arguments) {
  auto* schema = app.add_subcommand("schema", "Show the tables as a tree or a Mermaid diagram");
  add_destination(*schema, arguments, "DEST")->required();
  auto* format = schema->add_option("--format", arguments.format, "tree (default) or mermaid")
                     ->check(one_of({"tree", "mermaid"}))
                     ->type_name("FORMAT");
  add_dataset(*schema, arguments);
  add_settings(*schema, arguments);
  add_work_dir(*schema, arguments);
  add_lock_timeout(*schema, arguments);
  add_json(*schema, arguments)->excludes(format);
  schema->footer(
      "Examples:\n  stowline schema shop.duckdb\n  stowline schema shop.duckdb --format mermaid > "
      "shop.mmd");
}

void add_warehouses_command(CLI::App& app, Arguments& arguments) {
  auto* warehouses =
      app.add_subcommand("warehouses", "List the kinds of warehouse and their settings");
  add_json(*warehouses, arguments);
  warehouses->footer("Example:\n  stowline warehouses --json");
}

void add_completion_command(CLI::App& app, Arguments& arguments) {
  auto* completion = app.add_subcommand(
      "completion", "Print a script with which a shell completes these commands");
  completion->add_option("SHELL", arguments.shell, "bash, zsh or fish")
      ->required()
      ->check(one_of({"bash", "zsh", "fish"}));
  completion->footer(
      "Examples:\n"
      "  source <(stowline completion bash)   # in ~/.bashrc\n"
      "  source <(stowline completion zsh)    # in ~/.zshrc, after compinit\n"
      "  stowline completion fish | source    # in ~/.config/fish/config.fish");
}

}  // namespace

void add_commands(CLI::App& app, Arguments& arguments) {
  add_loading_commands(app, arguments);
  add_spread_commands(app, arguments);
  add_dlt_normalize_command(app, arguments);
  add_dlt_load_command(app, arguments);
  add_recovery_commands(app, arguments);
  add_upkeep_commands(app, arguments);
  add_query_command(app, arguments);
  add_schema_command(app, arguments);
  add_warehouses_command(app, arguments);
  add_completion_command(app, arguments);
  app.footer(
      "Examples:\n"
      "  stowline load orders.jsonl --into shop.duckdb\n"
      "  stowline schema shop.duckdb\n"
      "  stowline load --help");
}

}  // namespace stowline::cli
