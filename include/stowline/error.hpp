#pragma once

// The exception that every call may throw, and helpers for the text of messages.

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace stowline {

enum class ErrorKind : std::uint8_t {
  Data,           ///< The data or its schema was refused. Nothing was written.
  Usage,          ///< Bad options or arguments. Nothing was written.
  Storage,        ///< A file could not be read or written. The warehouse is whole.
  Destination,    ///< The warehouse failed. Its tables are as they were.
  Conflict,       ///< Another writer changed the tables while this load was planned.
  CommitUnknown,  ///< The answer to a commit was lost. A rerun finds out, and is safe.
  Interrupted,    ///< The caller asked to stop. The warehouse is whole.
};

/// Whether the same call may succeed when it is made again.
enum class Retry : std::uint8_t { Final, Transient };

/// Where a fault lies. Lines and records count from 1; 0 means that they do not apply.
struct Location {
  std::string file;
  std::int64_t line = 0;
  std::int64_t record = 0;

  /// For example `orders.json, record 7, line 52`. Empty when nothing is known.
  [[nodiscard]] std::string describe() const;
};

/// The one exception that Stowline throws. `what()` is the location and then the reason, and is
/// safe to print on a terminal.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& reason, Location location = {},
        Retry retry = Retry::Final);

  [[nodiscard]] ErrorKind kind() const noexcept { return kind_; }
  [[nodiscard]] const std::string& reason() const noexcept { return reason_; }
  [[nodiscard]] const Location& location() const noexcept { return location_; }
  [[nodiscard]] Retry retry() const noexcept { return retry_; }

 private:
  ErrorKind kind_;
  Retry retry_;
  std::string reason_;
  Location location_;
};

/// `text` with control characters and invalid UTF-8 escaped, so that it cannot steer a terminal.
/// Line breaks are kept when `keep_lines` is set.
[[nodiscard]] std::string printable(std::string_view text, bool keep_lines = false);

/// The candidate with the fewest edits from a misspelt `word`. There must be at least one.
[[nodiscard]] std::string_view nearest(std::string_view word,
                                       const std::vector<std::string_view>& candidates);
/// The same, but only one that `word` may have been meant for. There may be no candidates.
[[nodiscard]] std::optional<std::string_view> likely_meant(
    std::string_view word, const std::vector<std::string_view>& candidates);

}  // namespace stowline
