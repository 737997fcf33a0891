#include "actions.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <functional>
#include <iostream>

#include "args/table_options.hpp"
#include "output/exit_status.hpp"
#include "output/plan_review.hpp"
#include "output/progress_bar.hpp"
#include "output/result_printer.hpp"
#include "output/schema_diagram.hpp"
#include "output/schema_tree.hpp"
#include "output/status_summary.hpp"
#include "output/summary.hpp"
#include "spread_actions.hpp"
#include "stowline/dlt.hpp"
#include "upkeep_actions.hpp"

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

// A scheduler repeats a load that does not exit with 0, so a lost report is no failure.
void report_done(const Report& report, bool as_json) {
  if (!as_json) {
    try_print(stderr, wrapped(summary(report, Palette(stderr)), stderr));
  } else if (!try_print(stdout, to_json(report) + '\n')) {
    print_message(Ink::Yellow, "warning:", "the work is done, but its report could not be written");
  }
}

void perform(const Arguments& arguments, const Named<TableOptions>& tables, const Work& work) {
  if (!arguments.run.dry_run) static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  const Report report = with_progress(work, tables, arguments.run);
  for (const std::string& warning : report.warnings)
    print_message(Ink::Yellow, "warning:", printable(warning));
  if (!arguments.run.dry_run) return report_done(report, arguments.json);
  // A plan is the command's result; the summary of a load is a message.
  print_result(arguments.json ? to_json(report) + '\n'
                              : plan_review(report, arguments.run.offline, stdout));
}

void load_from_pipe(const Arguments& arguments) {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  report_done(run_from_pipe(arguments.target, arguments.run), /*as_json=*/true);
}

void load_pipeline(Pipeline pipeline, const Arguments& arguments) {
  for (auto& [name, options] : pipeline.tables) options.refresh |= arguments.refresh;
  perform(arguments, pipeline.tables,
          [&](const RunOptions& options) { return run(pipeline, options); });
}

void load_on_workers(const Arguments& arguments) {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  report_done(lead_over_pipes(arguments), /*as_json=*/true);
}

void pack_table(const Arguments& arguments) {
  const Named<TableOptions> tables = table_from_flags(arguments.table);
  perform(arguments, tables, [&](const RunOptions& options) {
    return arguments.target.destination.empty()
               ? pack(tables, arguments.out, options)
               : pack_for(arguments.target, tables, arguments.out, options);
  });
}

void commit_packages(const Arguments& arguments) {
  perform(arguments, {}, [&](const RunOptions& options) {
    return commit({arguments.packages.begin(), arguments.packages.end()}, arguments.target,
                  options);
  });
}

void normalize_for_dlt(const Arguments& arguments) {
  const DltExtract extract{.folder = arguments.packages.front(),
                           .schema = arguments.dlt_schema,
                           .add_dlt_id = arguments.add_dlt_id,
                           .longest_name = arguments.longest_name,
                           .zoned_timestamps = arguments.zoned_timestamps};
  print_result(dlt_normalize(extract, arguments.out, arguments.run) + '\n');
}

void ask_to_commit() {
  std::string answer;
  if (!try_print(stdout, "commit?\n") || !std::getline(std::cin, answer))
    throw Error(ErrorKind::Interrupted, "the question got no answer, so nothing was committed");
}

void load_for_dlt(const Arguments& arguments) {
  DltLoad load{.package = arguments.packages.front(),
               .schema = arguments.dlt_schema,
               .package_state = arguments.package_state,
               .staging_dataset = arguments.staging_dataset};
  if (arguments.asks_to_commit) load.before_commit = ask_to_commit;
  perform(arguments, {},
          [&](const RunOptions& options) { return dlt_load(load, arguments.target, options); });
}

std::vector<std::string> chosen_packages(const Arguments& arguments) {
  if (!arguments.packages.empty()) return arguments.packages;
  std::vector<std::string> ids;
  for (const PendingPackage& pending : pending_packages(arguments.run)) ids.push_back(pending.id);
  if (ids.empty()) try_print(stderr, pending_summary({}));
  return ids;
}

void show_schema(const Arguments& arguments) {
  const auto tables = stored_tables(arguments.target, arguments.run);
  if (arguments.json) return print_result(to_json(tables) + '\n');
  if (tables.empty()) {
    try_print(stderr,
              fmt::format("No table was loaded into the dataset {}; name another with --dataset.\n",
                          printable(arguments.target.dataset)));
  }
  print_result(arguments.format == "mermaid" ? schema_diagram(tables)
                                             : schema_tree(tables, Palette(stdout)));
}

void show_warehouses(const Arguments& arguments) {
  const std::vector<WarehouseKind> kinds = warehouse_kinds();
  if (arguments.json) return print_result(to_json(kinds) + '\n');
  for (const WarehouseKind& kind : kinds) {
    print_result(fmt::format("{}: {}\n", kind.title, kind.address));
    for (const Setting& setting : kind.settings)
      print_result(fmt::format("  {}  {}\n", padded(setting.name, 27), setting.help));
  }
}

void discard_packages(const Arguments& arguments) {
  if (arguments.packages.empty() && !arguments.all)
    throw Error(ErrorKind::Usage,
                "name the packages to discard, or use --all; stowline status lists them");
  for (const std::string& id : chosen_packages(arguments)) {
    discard(id, arguments.run);
    try_print(stderr, fmt::format("Discarded {}.\n", id));
  }
}

// One bad package holds up no other. The status is that of the worst failure.
int resume_packages(const Arguments& arguments) {
  int status = 0;
  for (const std::string& id : chosen_packages(arguments)) {
    try {
      perform(arguments, {},
              [&](const RunOptions& options) { return resume(id, arguments.force, options); });
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Interrupted) throw;
      const bool names_it = std::string_view(error.what()).find(id) != std::string_view::npos;
      const Error named(error.kind(), fmt::format("package {}: {}", id, error.reason()),
                        error.location(), error.retry());
      status = std::max(status, report_failure(names_it ? error : named, arguments.json));
    }
  }
  return status;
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

int carry_out(const Arguments& arguments) {
  const std::string& command = arguments.command;
  if (command == "load")
    load_pipeline({arguments.target, table_from_flags(arguments.table)}, arguments);
  if (command == "run") load_pipeline(read_pipeline_file(arguments.pipeline_file), arguments);
  if (command == "stream") load_from_pipe(arguments);
  if (command == "pack") pack_table(arguments);
  if (command == "commit") commit_packages(arguments);
  if (command == "dlt-normalize") normalize_for_dlt(arguments);
  if (command == "dlt-load") load_for_dlt(arguments);
  if (command == "status") show_status(arguments);
  if (command == "spread") load_on_workers(arguments);
  if (command == "task") work_on_task(arguments);
  if (command == "show") show_past_load(arguments);
  if (command == "cursor") show_or_move_cursor(arguments);
  if (command == "drop") drop_after_asking(arguments);
  if (command == "discard") discard_packages(arguments);
  if (command == "query") show_query(arguments);
  if (command == "warehouses") show_warehouses(arguments);
  if (command == "schema") show_schema(arguments);
  return command == "resume" ? resume_packages(arguments) : 0;
}

}  // namespace stowline::cli
