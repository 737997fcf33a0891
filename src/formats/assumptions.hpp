#pragma once

// Collects what was guessed about input files, such as a separator or an encoding, for the report.
// Many files mostly give the same notes. It has no lock of its own.

#include <cstdint>
#include <string>
#include <vector>

namespace stowline {

class Assumptions {
 public:
  /// A file may repeat a note, but all its notes must come before those of the next file.
  void add(const std::string& file, const std::string& note);
  /// Each note once, after the first file that gave it.
  [[nodiscard]] std::vector<std::string> lines() const;

 private:
  struct Entry {
    std::string note;
    std::string first_file;
    std::string last_file;
    std::int64_t more_files = 0;
  };
  std::vector<Entry> entries_;
  std::int64_t left_out_ = 0;
};

}  // namespace stowline
