#include "prepare/select/uneven_updates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "prepare/shape/segment_reader.hpp"

namespace stowline {
namespace {

std::set<std::string> top_level_names(std::string_view named) {
  std::set<std::string> names;
  for (const std::string& name : split(named, "\n"))
    names.insert(name.substr(0, std::min(name.find("__", 1), name.find('.'))));
  return names;
}

}  // namespace

void warn_of_uneven_updates(const PrepareContext& context, const Verdicts& verdicts,
                            Findings& findings) {
  std::optional<std::set<std::string>> first;
  std::string last;
  for (std::size_t index = 0; index < context.load.segments.size(); ++index) {
    SegmentReader reader(context.files, context.load, index);
    for (std::int64_t row = 0; reader.root().has_named && row < reader.root().rows; ++row) {
      const Verdict verdict = verdicts.of(index)[row];
      if (verdict != Verdict::UpdateIfPresent && verdict != Verdict::Write) continue;
      const std::string_view named =
          cell_at(*reader.field(reader.root(), part_field::named), row).text;
      if (named == last) continue;
      last = named;
      if (!first) first = top_level_names(named);
      if (*first == top_level_names(named)) continue;
      findings.warnings.push_back(fmt::format(
          "{}: the updates name different fields, so each clears those that only others name. Say "
          "what is meant with missing_fields: keep or clear",
          reader.locate(reader.root(), row).describe()));
      return;
    }
  }
}

}  // namespace stowline
