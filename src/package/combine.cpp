#include "package/combine.hpp"

#include <algorithm>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "config/option_writer.hpp"

namespace stowline {
namespace {

bool is_same_table(const PackedLoad& left, const PackedLoad& right) {
  return left.table == right.table && left.dataset == right.dataset;
}

bool has_own_field(const PackedLoad& load, const std::string& column) {
  const PackedTable* root = find_by(load.tables, &PackedTable::name, "");
  return root != nullptr && contains(root->columns, column) &&
         !contains(load.folder_columns, column);
}

void require_same_options(const std::vector<Manifest>& packages, const Manifest& package,
                          const PackedLoad& load) {
  for (const Manifest& other : packages) {
    const auto first = std::ranges::find_if(
        other.loads, [&](const PackedLoad& each) { return is_same_table(each, load); });
    if (first == other.loads.end()) continue;
    if (options_to_json(first->options) == options_to_json(load.options)) return;
    fail(ErrorKind::Usage,
         "the packages for {} were made with different options, so they cannot be one load. Commit "
         "them one by one, or pack them alike:\n  {}: {}\n  {}: {}",
         load.table, other.folder.string(), options_to_json(first->options),
         package.folder.string(), options_to_json(load.options));
  }
}

}  // namespace

void append_load(PackedLoad& all, const PackedLoad& more) {
  std::erase_if(all.folder_columns, [&](const auto& name) { return has_own_field(more, name); });
  for (const std::string& name : more.folder_columns) {
    if (!has_own_field(all, name)) add_once(all.folder_columns, name);
  }
  // The sources of `more` get the numbers after those of `all`.
  const auto first_source = static_cast<std::int32_t>(all.sources.size());
  for (const LoadedFile& file : more.files) {
    auto& source = all.files.emplace_back(file).source;
    if (source) *source += first_source;
  }
  all.add_tables(more.tables);
  for (const CsvForm& form : more.csv_forms) {
    for (std::int32_t& source : all.csv_forms.emplace_back(form).sources) source += first_source;
  }
  for (const Segment& segment : more.segments)
    all.segments.emplace_back(segment).first_source = first_source;
  const auto append = [](auto& list, const auto& rest) {
    list.insert(list.end(), rest.begin(), rest.end());
  };
  append(all.sources, more.sources);
  append(all.assumed, more.assumed);
  append(all.headers_alone, more.headers_alone);
  for (const std::string& warning : more.warnings) add_once(all.warnings, warning);
  for (const auto& [column, key] : more.keys) all.add_key(key, all.options.compat);
  all.rejected += more.rejected;
  all.non_finite += more.non_finite;
  all.empty_standard_input |= more.empty_standard_input;
}

std::vector<CombinedLoad> combine_packages(const std::vector<Manifest>& packages) {
  std::vector<CombinedLoad> combined;
  for (const Manifest& package : packages) {
    const Manifest* first = find_by(packages, &Manifest::package_id, package.package_id);
    if (first != &package) {
      fail(ErrorKind::Usage, "{} and {} are the same package, given twice; name it once",
           first->folder.string(), package.folder.string());
    }
    for (const PackedLoad& load : package.loads) {
      auto same = std::ranges::find_if(
          combined, [&](const CombinedLoad& each) { return is_same_table(each.load, load); });
      if (same == combined.end()) {
        same = combined.insert(same, {.load = load});
      } else {
        require_same_options(packages, package, load);
        append_load(same->load, load);
      }
      same->packages.emplace_back(package.package_id, load.records());
      same->created_at = std::max(same->created_at, package.created_at);
    }
  }
  return combined;
}

}  // namespace stowline
