#include "actions.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <iostream>

#include "plan_review.hpp"
#include "progress_bar.hpp"
#include "result_printer.hpp"
#include "schema_diagram.hpp"
#include "schema_tree.hpp"
#include "status_summary.hpp"
#include "summary.hpp"
#include "table_flags.hpp"

namespace stowline::cli {
namespace {

using Work = std::function<Report(const RunOptions&)>;

bool reads_keyboard(const Named<TableOptions>& tables) {
  return ::isatty(STDIN_FILENO) != 0 && std::ranges::any_of(tables, [](const auto& table) {
           return std::ranges::count(table.second.input, "-") > 0;
         });
}

// The bar is gone when this returns or throws. Packages were read already, and have no `tables`.
Report with_progress(const Work& work, const Named<TableOptions>& tables, RunOptions options) {
  if (!is_capable_terminal(stderr) || reads_keyboard(tables)) return work(options);
  ProgressBar bar(tables.empty() ? Progress::Stage::Preparing : Progress::Stage::Reading,
                  options.stop);
  options.on_progress = [&](const Progress& progress) { bar.update(progress); };
  return work(options);
}

void perform(const Arguments& arguments, const Named<TableOptions>& tables, const Work& work) {
  const Report report = with_progress(work, tables, arguments.run);
  for (const std::string& warning : report.warnings)
    print_message(Ink::Yellow, "warning:", printable(warning));
  if (arguments.json) return fmt::print("{}\n", to_json(report));
  // A plan is the command's result; the summary of a load is a message.
  if (arguments.run.dry_run)
    return fmt::print("{}", plan_review(report, arguments.run.offline, stdout));
  fmt::print(stderr, "{}", wrapped(summary(report, Palette(stderr)), stderr));
}

void load_pipeline(const Pipeline& pipeline, const Arguments& arguments) {
  perform(arguments, pipeline.tables,
          [&](const RunOptions& options) { return run(pipeline, options); });
}

void pack_table(const Arguments& arguments) {
  const Named<TableOptions> tables = table_from_flags(arguments.table);
  perform(arguments, tables,
          [&](const RunOptions& options) { return pack(tables, arguments.out, options); });
}

void commit_packages(const Arguments& arguments) {
  perform(arguments, {}, [&](const RunOptions& options) {
    return commit({arguments.packages.begin(), arguments.packages.end()}, arguments.target,
                  options);
  });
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

void resume_packages(const Arguments& arguments) {
  for (const std::string& id : chosen_packages(arguments))
    perform(arguments, {},
            [&](const RunOptions& options) { return resume(id, arguments.force, options); });
}

void show_query(const Arguments& arguments) {
  if (arguments.format == "arrow") {
    if (::isatty(STDOUT_FILENO) != 0)
      throw Error(ErrorKind::Usage,
                  "Arrow is binary; send it to a file or a pipe, as in > rows.arrow");
    return query_as_arrow(arguments.target, arguments.sql, std::cout, arguments.run);
  }
  ResultPrinter printer(arguments.format.empty() ? "table" : arguments.format);
  query(arguments.target, arguments.sql, printer, arguments.run);
  printer.finish();
}

}  // namespace

void carry_out(const Arguments& arguments) {
  const std::string& command = arguments.command;
  if (command == "load")
    load_pipeline({arguments.target, table_from_flags(arguments.table)}, arguments);
  if (command == "run") load_pipeline(read_pipeline_file(arguments.pipeline_file), arguments);
  if (command == "stream")
    fmt::print("{}\n", to_json(run_from_pipe(arguments.target, arguments.run)));
  if (command == "pack") pack_table(arguments);
  if (command == "commit") commit_packages(arguments);
  if (command == "status") show_status(arguments);
  if (command == "resume") resume_packages(arguments);
  if (command == "discard") discard_packages(arguments);
  if (command == "query") show_query(arguments);
  if (command == "schema") show_schema(arguments);
}

}  // namespace stowline::cli
