#include "package/combine.hpp"

#include <algorithm>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "config/option_writer.hpp"

namespace stowline {
namespace {

void append_load(PackedLoad& all, const PackedLoad& more) {
  if (options_to_json(all.options) != options_to_json(more.options)) {
    fail(ErrorKind::Usage,
         "the packages for {} were made with different options, so they cannot be one load. Commit "
         "them one by one, or pack them alike:\n  {}\n  {}",
         all.table, options_to_json(all.options), options_to_json(more.options));
  }
  all.add_tables(more.tables);
  for (const Segment& segment : more.segments) {
    all.segments.push_back(segment);
    all.segments.back().first_source = static_cast<std::int32_t>(all.sources.size());
  }
  all.sources.insert(all.sources.end(), more.sources.begin(), more.sources.end());
  all.rejected += more.rejected;
  all.non_finite += more.non_finite;
  all.empty_standard_input |= more.empty_standard_input;
}

}  // namespace

std::vector<std::string> CombinedLoad::package_ids() const {
  std::vector<std::string> ids;
  for (const auto& [id, records] : packages) ids.push_back(id);
  return ids;
}

std::vector<CombinedLoad> combine_packages(const std::vector<Manifest>& packages) {
  std::vector<CombinedLoad> combined;
  for (const Manifest& package : packages) {
    if (find_by(packages, &Manifest::package_id, package.package_id) != &package) {
      fail(ErrorKind::Usage, "the package {} is given twice; name it once", package.package_id);
    }
    for (const PackedLoad& load : package.loads) {
      auto same = std::ranges::find(combined, load.table,
                                    [](const CombinedLoad& each) { return each.load.table; });
      if (same == combined.end()) {
        same = combined.insert(same, {.load = load});
      } else {
        append_load(same->load, load);
      }
      same->packages.emplace_back(package.package_id, load.records());
      same->created_at = std::max(same->created_at, package.created_at);
    }
  }
  return combined;
}

}  // namespace stowline
