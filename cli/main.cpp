#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "actions.hpp"
#include "arguments.hpp"
#include "signals.hpp"
#include "terminal.hpp"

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
    print_message(Ink::Red, "error:", error.what());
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
