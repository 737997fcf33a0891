#pragma once

// Reading from a warehouse with SQL. Threading is as in pipeline.hpp.

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "stowline/pipeline.hpp"

namespace stowline {

struct ResultColumn {
  std::string name;
  TypeName type = TypeName::Text;  ///< Lists and structs arrive as JSON.
  /// Of a decimal, where the warehouse tells them.
  int precision = 0;
  int scale = 0;
  bool zoneless = false;
};

/// Receives a query's result as it arrives, on the calling thread.
class ResultSink {
 public:
  virtual ~ResultSink() = default;
  /// Called once, before any row.
  virtual void columns(const std::vector<ResultColumn>& columns) = 0;
  /// Values as text: dates in ISO form, timestamps in UTC, binary in hex. NULL has no value.
  virtual void row(const std::vector<std::optional<std::string>>& values) = 0;
};

/// Runs SQL that only reads. Bare table names are looked up in the target's dataset.
void query(const Target& target, const std::string& sql, ResultSink& sink,
           const RunOptions& options = {});

/// The same, with the result written to `out` as an Arrow IPC stream. From BigQuery, lists and
/// structs arrive as JSON.
void query_as_arrow(const Target& target, const std::string& sql, std::ostream& out,
                    const RunOptions& options = {});

}  // namespace stowline
