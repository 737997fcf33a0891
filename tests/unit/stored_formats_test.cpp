// What a release has stored must open in every later one. The values here may never change.

#include <fmt/format.h>

#include "base/fingerprint.hpp"
#include "base/text.hpp"
#include "config/option_writer.hpp"
#include "package/package.hpp"
#include "sandbox.hpp"

namespace stowline {
namespace {

constexpr const char* stored_record =
    R"({"id": 1, "price": 1.50, "at": "2026-03-01T23:30:00-05:00", "lines": [{"tags": ["a", null]}]})";

TEST(StoredFormats, KeepTheirChecksum) {
  EXPECT_EQ(Fingerprint::of("stowline").hex(), "882eb8fd7ddbd0b602ed93b8bf7fe04b");
}

TEST(StoredFormats, KeepTheirRowVersionsAndCursorTies) {
  Sandbox box;
  box.load(stored_record,
           "{write_disposition: {strategy: scd2}, merge_key: id, incremental: {cursor_path: at}}");
  EXPECT_THAT(box.rows("SELECT left(_dlt_id, 24) FROM t"),
              testing::ElementsAre("5a865417930914c7f1833021"));
  EXPECT_THAT(
      box.rows("FROM _stowline_cursors"),
      testing::ElementsAre("t|at|2026-03-02 04:30:00+00:00|5a865417930914c7f1833021fdb4744d|1"));
}

TEST(StoredFormats, KeepTheirLineage) {
  Sandbox box;
  box.load(stored_record);
  box.load(
      stored_record,
      "{write_disposition: {strategy: replace-partitions}, columns: {at: {partition: month}}}");
  EXPECT_THAT(
      box.rows("FROM _stowline_tables WHERE table_name = 't__lines__tags'"),
      testing::ElementsAre(
          R"(t__lines__tags|t|["t__lines"]|["lines.tags"]|{"column":"at","granularity":"month"}|["at"]|["at"]|false|[]|[]|2|1)"));
}

TEST(StoredFormats, OpenAPackageOfVersion1) {
  const Sandbox box;
  commit({Path(STOWLINE_TEST_DATA) / "package-v1"}, box.target(), box.options());
  EXPECT_THAT(
      box.rows(
          "SELECT id, price, \"at\", value FROM t JOIN t__lines__tags USING (\"at\") ORDER BY ALL"),
      testing::ElementsAre("1|1.50|2026-03-02 04:30:00+00:00|a",
                           "1|1.50|2026-03-02 04:30:00+00:00|NULL"));
}

TEST(StoredFormats, RefuseImpossibleNumbersEvenUnderTheRightChecksum) {
  const Sandbox box;
  FileSystem& files = local_file_system();
  std::string package =
      split(files.read(Path(STOWLINE_TEST_DATA) / "package-v1/manifest.json"), "\"package\":")[1];
  package.resize(package.rfind('}'));
  const auto read_with = [&](std::string_view rows, std::string_view version) {
    const std::string body = replace_all(package, "\"rows\":1", fmt::format("\"rows\":{}", rows));
    files.write(box.folder() / "manifest.json",
                fmt::format(R"({{"format_version":{},"checksum":"{}","package":{}}})", version,
                            Fingerprint::of(body).hex(), body));
    return read_manifest(files, box.folder());
  };
  EXPECT_EQ(read_with("7", "1").loads.at(0).records(), 7);
  for (const char* number : {"-1", "1.5", "1e+47", "18446744073709551615"}) {
    EXPECT_THAT(error_of([&] { read_with(number, "1"); }).what(),
                testing::HasSubstr("no whole number"));
    EXPECT_THAT(error_of([&] { read_with("1", number); }).what(),
                testing::HasSubstr("no whole number"));
  }
}

TEST(StoredFormats, OpenAPackageOfVersion1WithSourceTypes) {
  const Sandbox box;
  commit({Path(STOWLINE_TEST_DATA) / "package-v1-typed"}, box.target(), box.options());
  EXPECT_THAT(box.rows("FROM t"),
              testing::ElementsAre(
                  "1|1.50|2026-03-01|12:30:00|2026-03-01 23:30:00|2026-03-01 23:30:00+00:00|0001|"
                  R"([{"sku":"A","note":null}])"));
}

TEST(StoredFormats, KeepTheRowVersionsOfTypedValues) {
  const Sandbox box;
  TableOptions options = parse_table_options("{write_disposition: {strategy: scd2}}");
  options.input = {(Path(STOWLINE_TEST_DATA) / "typed.parquet").string()};
  run({box.target(), {{"t", options}}}, box.options());
  EXPECT_THAT(box.rows("SELECT left(_dlt_id, 24) FROM t"),
              testing::ElementsAre("3b3ada44510249af43f94998"));
}

TEST(StoredFormats, HoldOptionsWhole) {
  const std::string json = options_to_json(parse_table_options(R"(
    columns: {n: {partition: {start: 0, end: 9, interval: 3}, nullable: true}, "😀\t": {data_type: decimal, scale: 0}}
    root_key: false
    write_disposition:
      strategy: cdc
      destination_scope: n IN {a} OR n = {b} OR n < {c}
      extra_placeholders: {a: ["007", 7, 1.10, null], b: {type: date, value: 2026-01-01}, c: {min: n}}
    primary_key: n)"));
  EXPECT_THAT(
      json,
      testing::HasSubstr(
          R"([{"type": "text", "value": "007"}, {"type": "bigint", "value": "7"}, {"type": "decimal", "value": "1.10"}, {"type": "text", "value": null}])"));
  EXPECT_THAT(json, testing::HasSubstr(R"("start": 0)"));
  EXPECT_EQ(options_to_json(parse_table_options(json)), json);
}

}  // namespace
}  // namespace stowline
