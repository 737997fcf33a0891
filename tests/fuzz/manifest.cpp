// The input is the `package` of a manifest, which gets the right checksum, or else a whole one.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/fingerprint.hpp"
#include "fuzz.hpp"
#include "package/package.hpp"

namespace stowline::fuzz {
namespace {

void check_manifest(std::string_view text) {
  MemoryFiles files;
  files.write("given/manifest.json", text);
  Manifest given;
  if (const auto refusal = refusal_of([&] { given = read_manifest(files, "given"); }))
    return require(refusal->location().file == "given", "a refusal names the package");
  for (const PackedLoad& load : given.loads) {
    require(load.records() >= 0 && load.rejected >= 0, "no count is negative");
    for (const Segment& segment : load.segments) {
      for (const Part& part : segment.parts)
        require(part.file.parent_path() == "given", "a part lies in its package");
    }
  }
  seal_package(files, "once", given, {});
  seal_package(files, "twice", read_manifest(files, "once"), {});
  require(files.read("once/manifest.json") == files.read("twice/manifest.json"),
          "a written manifest reads back");
}

}  // namespace

void manifest(std::string_view input) {
  const auto package = nlohmann::json::parse(input, nullptr, /*allow_exceptions=*/false);
  if (!package.contains("loads")) return check_manifest(input);
  const std::string body = package.dump();
  check_manifest(fmt::format(R"({{"format_version":{},"checksum":"{}","package":{}}})",
                             package_format_version, Fingerprint::of(body).hex(), body));
}

}  // namespace stowline::fuzz
