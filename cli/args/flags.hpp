#pragma once

// The flags that several commands share. Completion offers files for the type names FILE and DEST,
// folders for DIR, and the words of `one_of`.

#include <CLI/CLI.hpp>

#include <string>
#include <string_view>
#include <vector>

#include "args/arguments.hpp"

namespace stowline::cli {

/// `--primary-key` for `primary_key`.
std::string flag_for(std::string option);

/// Accepts only these words. It adds `:{a,b}` to the option's type name.
CLI::Validator one_of(const std::vector<std::string>& words);
constexpr std::string_view choices_start = ":{";

void add_work_dir(CLI::App& command, Arguments& arguments);
void add_lock_timeout(CLI::App& command, Arguments& arguments);
void add_resources(CLI::App& command, Arguments& arguments);
CLI::Option* add_json(CLI::App& command, Arguments& arguments);
void add_cap(CLI::App& command, Arguments& arguments);
void add_run_options(CLI::App& command, Arguments& arguments);
void add_trx_id(CLI::App& command, Arguments& arguments);
void add_dataset(CLI::App& command, Arguments& arguments);
/// Every kind of warehouse's own settings.
void add_settings(CLI::App& command, Arguments& arguments, bool commits = false);
CLI::Option* add_destination(CLI::App& command, Arguments& arguments, const std::string& name);
void add_target(CLI::App& command, Arguments& arguments);
CLI::Option* add_refresh(CLI::App& command, bool& refresh);

}  // namespace stowline::cli
