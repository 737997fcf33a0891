#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/file_system.hpp"
#include "base/text.hpp"
#include "drivers/drivers.hpp"
#include "io/text_stream.hpp"
#include "load/settings_document.hpp"
#include "stowline/pipeline.hpp"

namespace stowline {
namespace {

std::string beside(const Path& pipeline_file, const std::string& path) {
  if (path.empty() || path == "-" || is_url(path)) return path;
  const Path written = pipeline_file.parent_path() / path;
  // A file from Windows has backslashes, which hardly any real name holds.
  std::error_code unreadable;
  return (std::filesystem::exists(written, unreadable)
              ? written
              : pipeline_file.parent_path() / replace_all(path, "\\", "/"))
      .string();
}

// An address is its driver's to read, unless a file beside the pipeline's has that name.
std::string destination_beside(const Path& pipeline_file, const std::string& destination) {
  std::string file = beside(pipeline_file, destination);
  const std::string_view scheme = Address::scheme_of(destination);
  if (std::error_code unreadable; scheme.empty() || std::filesystem::exists(file, unreadable))
    return file;
  for (const Driver* driver : drivers()) {
    if (contains(driver->kind().schemes, scheme))
      return driver->located(destination, std::bind_front(beside, pipeline_file));
  }
  return destination;
}

std::string pipeline_text(const Path& file) {
  try {
    auto decoded =
        open_text(std::make_unique<Lookahead>(local_file_system().open(file, {})), file.string());
    const auto stream = allow_windows_1252(std::move(decoded), file.string(), [] {});
    constexpr std::size_t largest = 16 << 20;
    const std::string_view text = stream->peek(largest + 1);
    if (text.size() > largest)
      fail(ErrorKind::Usage, "{} is too large for a pipeline file. To load data, use stowline load",
           shown(file.string()));
    return replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n");
  } catch (const Error& error) {
    throw Error(ErrorKind::Usage, error.reason());
  }
}

}  // namespace

Pipeline read_pipeline_file(const std::filesystem::path& file) {
  const OptionReader reader(file.string());
  const YAML::Node document = reader.parse(pipeline_text(file));
  Pipeline pipeline;
  const auto read_table = [&](const std::string& name, const YAML::Node& node) {
    TableOptions options = reader.table_options(node);
    if (options.input.empty()) {
      fail_at(ErrorKind::Usage, reader.place(node),
              "table {} needs an input: a path, a pattern or a list of them", shown(name));
    }
    for (std::string& input : options.input) input = beside(file, input);
    options.rejects = beside(file, options.rejects);
    pipeline.tables.emplace_back(name, std::move(options));
  };
  std::vector<std::string_view> keys = setting_keys();
  keys.insert(keys.begin(), {"destination", "dataset", "tables"});
  const auto locate = [&](const std::string& path) { return beside(file, path); };
  reader.entries(
      document, "a pipeline file", keys, [&](const std::string& key, const YAML::Node& value) {
        if (key == "destination")
          pipeline.target.destination = destination_beside(file, reader.text(value, key));
        if (key == "dataset") pipeline.target.dataset = reader.text(value, key);
        if (key == "tables") reader.entries(value, key, {}, read_table);
        read_settings(reader, key, value, locate, pipeline.target);
      });
  if (pipeline.target.destination.empty()) {
    fail_at(ErrorKind::Usage, {file.string()},
            "there is no destination; add a line such as destination: shop.duckdb");
  }
  if (pipeline.tables.empty()) {
    fail_at(ErrorKind::Usage, {file.string()}, "there are no tables; list them under tables:");
  }
  return pipeline;
}

}  // namespace stowline
