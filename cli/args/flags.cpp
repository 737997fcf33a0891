#include "args/flags.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace stowline::cli {
namespace {

// CLI11's own complaints speak of conversions and ranges, and do not say what to type.
CLI::Validator explained(const CLI::Validator& validator, const std::string& wanted) {
  const auto check = [validator, wanted](std::string& value) {
    const std::string complaint = fmt::format("give {}, not \"{}\"", wanted, value);
    try {
      return validator(value).empty() ? "" : complaint;
    } catch (const CLI::ValidationError&) {
      return std::string(complaint);
    }
  };
  return {check, ""};
}

CLI::Validator size_in_bytes() {
  return explained(CLI::AsSizeValue(/*kb_is_1000=*/false), "a size such as 512MB or 2GB");
}

}  // namespace

std::string flag_for(std::string option) {
  std::ranges::replace(option, '_', '-');
  return "--" + option;
}

CLI::Validator one_of(const std::vector<std::string>& words) {
  return explained(CLI::IsMember(words), fmt::format("one of {}", fmt::join(words, ", ")))
      .description(fmt::format("{{{}}}", fmt::join(words, ",")));
}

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
          "How long to wait for a warehouse that is locked (default: 30)")
      ->check(explained(CLI::Range(0.0, 1e9), "a number of seconds"))
      ->type_name("SECONDS");
}

void add_resources(CLI::App& command, Arguments& arguments) {
  command.add_option("--threads", arguments.run.threads, "Threads to use (default: every core)")
      ->check(explained(CLI::Range(1, 4096), "a whole number from 1 to 4096"))
      ->type_name("N");
  command
      .add_option("--memory", arguments.run.memory, "Memory to stay within, such as 512MB or 2GB")
      ->transform(size_in_bytes())
      ->check([](const std::string& bytes) {
        return std::stod(bytes) < (1 << 20) ? "give a size with its unit, such as 512MB" : "";
      })
      ->type_name("SIZE");
  add_work_dir(command, arguments);
}

CLI::Option* add_json(CLI::App& command, Arguments& arguments) {
  return command.add_flag("--json", arguments.json, "Print the result as JSON on standard output");
}

void add_cap(CLI::App& command, Arguments& arguments) {
  const std::vector<WarehouseKind> kinds = warehouse_kinds();
  const auto billing = std::ranges::find(kinds, true, &WarehouseKind::bills_queries);
  if (billing == kinds.end()) return;
  command
      .add_option("--max-bytes-billed", arguments.run.max_bytes_billed,
                  "Refuse if " + billing->title + " would bill more than this in all, such as 10GB")
      ->transform(size_in_bytes())
      ->type_name("SIZE")
      ->group(billing->title);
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
      ->each([&](const std::string& /*name*/) { arguments.names_dataset = true; })
      ->type_name("NAME");
}

void add_settings(CLI::App& command, Arguments& arguments, bool commits) {
  for (const WarehouseKind& kind : warehouse_kinds()) {
    for (const Setting& setting : kind.settings) {
      if (setting.is_for_commits && !commits) continue;
      const auto keep = [&arguments, name = setting.name](const std::string& value) {
        set_setting(arguments.target, name, value);
      };
      if (setting.kind == Setting::Kind::Switch) {
        const auto turn_on = [keep] { keep("true"); };
        command.add_flag_callback(flag_for(setting.name), turn_on, setting.help)->group(kind.title);
        continue;
      }
      CLI::Option* option =
          command.add_option_function<std::string>(flag_for(setting.name), keep, setting.help);
      option->type_name(setting.value_name)->group(kind.title);
      if (!setting.choices.empty()) option->check(one_of(setting.choices));
    }
  }
}

CLI::Option* add_destination(CLI::App& command, Arguments& arguments, const std::string& name) {
  return command
      .add_option(name, arguments.target.destination, "The warehouse: " + destination_forms())
      ->type_name("DEST");
}

void add_target(CLI::App& command, Arguments& arguments) {
  add_destination(command, arguments, "--into")->required();
  add_dataset(command, arguments);
  add_trx_id(command, arguments);
  add_settings(command, arguments, /*commits=*/true);
}

CLI::Option* add_refresh(CLI::App& command, bool& refresh) {
  return command.add_flag("--refresh", refresh,
                          "Forget the cursor and the loaded files, and replace all the rows");
}

}  // namespace stowline::cli
