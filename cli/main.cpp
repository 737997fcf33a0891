#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <iostream>

#include "arguments.hpp"
#include "result_printer.hpp"
#include "schema_diagram.hpp"
#include "schema_tree.hpp"
#include "signals.hpp"
#include "summary.hpp"
#include "table_flags.hpp"

namespace stowline::cli {
namespace {

int exit_status(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::Data: return 1;
    case ErrorKind::Usage: return 2;
    case ErrorKind::Interrupted: return 130;
    default: return 3;
  }
}

void show(const Report& report, const Arguments& arguments) {
  for (const std::string& warning : report.warnings)
    fmt::print(stderr, "warning: {}\n", printable(warning));
  if (arguments.json) return fmt::print("{}\n", to_json(report));
  // A plan is the command's result; the summary of a load is a message.
  if (arguments.run.dry_run)
    return fmt::print("{}{}{}", plan_sql(report), report.statements.empty() ? "" : "\n",
                      summary(report));
  fmt::print(stderr, "{}", summary(report));
}

std::vector<std::string> chosen_packages(const Arguments& arguments) {
  if (!arguments.packages.empty()) return arguments.packages;
  std::vector<std::string> ids;
  for (const PendingPackage& pending : pending_packages(arguments.run)) ids.push_back(pending.id);
  if (ids.empty()) fmt::print(stderr, "{}", pending_summary({}));
  return ids;
}

void show_status(const Arguments& arguments) {
  const auto pending = pending_packages(arguments.run);
  const bool has_target = !arguments.target.destination.empty();
  const auto loads =
      has_target ? past_loads(arguments.target, arguments.run) : std::vector<PastLoad>();
  if (arguments.json) return fmt::print("{}\n", to_json(pending, loads));
  fmt::print("{}{}", has_target ? past_loads_summary(loads) : "", pending_summary(pending));
}

void show_schema(const Arguments& arguments) {
  const auto tables = stored_tables(arguments.target, arguments.run);
  if (arguments.json) return fmt::print("{}\n", to_json(tables));
  if (tables.empty()) {
    fmt::print(stderr, "No table was loaded into the dataset {}; name another with --dataset.\n",
               printable(arguments.target.dataset));
  }
  fmt::print("{}", arguments.format == "mermaid" ? schema_diagram(tables)
                                                 : schema_tree(tables, Palette(stdout)));
}

void discard_packages(const Arguments& arguments) {
  if (arguments.packages.empty() && !arguments.all)
    throw Error(ErrorKind::Usage,
                "name the packages to discard, or use --all; stowline status lists them");
  for (const std::string& id : chosen_packages(arguments)) {
    discard(id, arguments.run);
    fmt::print(stderr, "Discarded {}.\n", id);
  }
}

void carry_out(const Arguments& arguments) {
  const std::string& command = arguments.command;
  if (command == "load")
    show(run({arguments.target, table_from_flags(arguments.table)}, arguments.run), arguments);
  if (command == "run")
    show(run(read_pipeline_file(arguments.pipeline_file), arguments.run), arguments);
  if (command == "stream")
    fmt::print("{}\n", to_json(run_from_pipe(arguments.target, arguments.run)));
  if (command == "pack")
    show(pack(table_from_flags(arguments.table), arguments.out, arguments.run), arguments);
  if (command == "commit")
    show(commit({arguments.packages.begin(), arguments.packages.end()}, arguments.target,
                arguments.run),
         arguments);
  if (command == "status") show_status(arguments);
  if (command == "schema") show_schema(arguments);
  if (command == "discard") discard_packages(arguments);
  if (command == "resume") {
    for (const std::string& id : chosen_packages(arguments))
      show(resume(id, arguments.force, arguments.run), arguments);
  }
  if (command == "query" && arguments.format == "arrow") {
    query_as_arrow(arguments.target, arguments.sql, std::cout, arguments.run);
  } else if (command == "query") {
    ResultPrinter printer(arguments.format.empty() ? "table" : arguments.format);
    query(arguments.target, arguments.sql, printer, arguments.run);
    printer.finish();
  }
}

int run_command(int count, const char* const* words) {
  try {
    if (auto arguments = parse_arguments(count, words)) {
      arguments->run.stop = stop_on_signals();
      carry_out(*arguments);
    }
    if (std::fflush(stdout) != 0)
      throw Error(ErrorKind::Storage, "cannot write to standard output");
    return 0;
  } catch (const Error& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    const bool is_stream = count > 1 && words[1] == std::string_view("stream");
    if (is_stream || std::find(words, words + count, std::string_view("--json")) != words + count)
      fmt::print("{}\n", to_json(error));
    return exit_status(error.kind());
  }
}

}  // namespace
}  // namespace stowline::cli

int main(int argc, char** argv) {
  try {
    return stowline::cli::run_command(argc, argv);
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "error: %s\n", error.what()));
    return 3;
  }
}
