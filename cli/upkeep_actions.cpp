#include "upkeep_actions.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "output/status_summary.hpp"
#include "output/terminal.hpp"

namespace stowline::cli {
namespace {

void ask_to_drop(const Named<std::int64_t>& tables) {
  try_print(stderr,
            "This drops, with their cursors, receipts and loaded files:\n" + rows_table(tables));
  if (::isatty(STDIN_FILENO) == 0)
    throw Error(ErrorKind::Usage,
                "there is no terminal to ask on, so nothing was dropped; add --yes");
  try_print(stderr, "Drop them? [y/N] ");
  // Nothing is open yet, so Ctrl-C may end the program at once.
  sigset_t interrupt;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, SIGINT);
  pthread_sigmask(SIG_UNBLOCK, &interrupt, nullptr);
  std::string answer;
  std::getline(std::cin, answer);
  pthread_sigmask(SIG_BLOCK, &interrupt, nullptr);
  if (answer != "y" && answer != "Y" && answer != "yes")
    throw Error(ErrorKind::Usage, "nothing was dropped");
}

}  // namespace

void show_status(const Arguments& arguments) {
  const auto pending = pending_packages(arguments.run);
  if (arguments.target.destination.empty())
    return print_result(arguments.json ? to_json(pending, {}) + '\n' : pending_summary(pending));
  const auto datasets = dataset_status(arguments.target, !arguments.names_dataset, arguments.run);
  const bool is_unreadable = std::ranges::any_of(datasets, [&](const DatasetStatus& dataset) {
    return dataset.name == arguments.target.dataset && !dataset.problem.empty();
  });
  // With no other to show, that failure is the command's own.
  const bool lists_loads = !is_unreadable || datasets.size() == 1;
  const auto loads =
      lists_loads ? past_loads(arguments.target, arguments.run) : std::vector<PastLoad>();
  if (arguments.json) return print_result(to_json(pending, loads, datasets) + '\n');
  print_result(datasets_summary(datasets) +
               (lists_loads ? past_loads_summary(loads, arguments.target.dataset) : "") +
               pending_summary(pending));
}

void show_past_load(const Arguments& arguments) {
  const auto loads = show_load(arguments.target, arguments.load_id, arguments.run);
  print_result(arguments.json ? to_json(loads) + '\n' : shown_loads_summary(loads));
}

void show_or_move_cursor(const Arguments& arguments) {
  const std::string& table = arguments.tables.front();
  if (arguments.cursor_value || arguments.reset)
    move_cursor(arguments.target, table, arguments.cursor_column, arguments.cursor_value,
                arguments.run);
  const auto cursors = cursors_of(arguments.target, table, arguments.run);
  if (arguments.json) return print_result(cursors_to_json(cursors) + '\n');
  print_result(cursors.empty() ? fmt::format("{} has no cursor.\n", printable(table))
                               : cursors_text(cursors) + '\n');
}

void drop_after_asking(const Arguments& arguments) {
  if (!arguments.yes && !arguments.run.dry_run) {
    RunOptions listing = arguments.run;
    listing.dry_run = true;
    ask_to_drop(drop_tables(arguments.target, arguments.tables, listing));
  }
  const auto dropped = drop_tables(arguments.target, arguments.tables, arguments.run);
  try_print(stdout, arguments.json ? dropped_to_json(dropped) + '\n'
                                   : (arguments.run.dry_run ? "Would drop:\n" : "Dropped:\n") +
                                         rows_table(dropped));
}

}  // namespace stowline::cli
