#pragma once

#include <gmock/gmock.h>

#include <map>
#include <string>
#include <vector>

#include "base/file_system.hpp"
#include "stowline/stowline.hpp"

namespace stowline {

/// A temporary folder with a warehouse and a work folder in it.
class Sandbox {
 public:
  Sandbox();
  ~Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;

  [[nodiscard]] const Path& folder() const { return folder_; }
  [[nodiscard]] Target target() const { return {(folder_ / "shop.duckdb").string()}; }
  [[nodiscard]] RunOptions options() const;

  /// A table whose input is a new file with this text.
  [[nodiscard]] std::pair<std::string, TableOptions> table(const std::string& name,
                                                           const std::string& text,
                                                           const std::string& options = "{}");
  Report load(const std::string& text, const std::string& options = "{}");

  /// A query's rows, each as its values joined by `|`.
  [[nodiscard]] std::vector<std::string> rows(const std::string& sql) const;
  /// Every data row with the values of all its parents, and no ids, in order. An orphan shows as
  /// one.
  [[nodiscard]] std::vector<std::string> contents() const;

 private:
  Path folder_;
  int files_ = 0;
};

/// The error that a call throws. The test fails if it throws none.
template <class Call>
Error error_of(const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    return error;
  }
  ADD_FAILURE() << "nothing was refused";
  return {ErrorKind::Interrupted, ""};
}

}  // namespace stowline
