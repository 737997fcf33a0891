#include "destination/destination.hpp"

namespace stowline {

std::vector<Destination::Statement> Destination::script(const Steps& steps) const {
  std::vector<Statement> statements = {{"BEGIN TRANSACTION"}};
  for (const Step& step : steps) statements.push_back({dialect().statement(step), &step});
  statements.push_back({"COMMIT TRANSACTION"});
  return statements;
}

std::vector<Destination::Row> Destination::rows(const Select& query) {
  std::vector<Row> all;
  select(query, [&](const Row& row) { all.push_back(row); });
  return all;
}

}  // namespace stowline
