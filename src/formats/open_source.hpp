#pragma once

// Opens one input file as a source of records, whatever its compression, encoding and format.

#include <atomic>
#include <functional>
#include <stop_token>

#include "base/file_system.hpp"
#include "formats/assumptions.hpp"
#include "formats/csv/csv_facts.hpp"
#include "io/input_files.hpp"
#include "normalize/chunk.hpp"
#include "stowline/options.hpp"

namespace stowline {

/// The part of a table's options that says how its files are read.
struct FormatOptions {
  std::optional<InputFormat> format;
  std::string records_path;
  CsvOptions csv;
  Layout layout = Layout::Linked;
  std::string encoding;
  std::function<bool(const std::string& csv_column)> is_declared_text;
  std::function<bool(const std::string& column)> is_left_out;
  bool hides_fields = false;
};

/// What the sources of one table share. One of them is read at a time.
struct Reading {
  FileSystem& files;
  FormatOptions options;
  std::stop_token stop;
  /// Where a Parquet or Arrow file is put that comes compressed or through a pipe.
  Path spool;
  Assumptions assumptions;
  Assumptions warnings;
  CsvFacts csv_facts;
  /// Of the files as they are stored. Any thread may look at it.
  std::atomic<std::int64_t> bytes_read = 0;
};

/// Finds a file's format from the options, its first bytes and its name, in that order.
std::unique_ptr<RecordSource> open_source(const InputFile& file, std::int32_t number,
                                          Reading& reading, std::size_t chunk_bytes);

}  // namespace stowline
