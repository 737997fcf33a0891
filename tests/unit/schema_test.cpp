#include <charconv>
#include <random>

#include "sandbox.hpp"
#include "schema/calendar.hpp"
#include "schema/convert.hpp"
#include "schema/evolution.hpp"
#include "schema/names.hpp"
#include "schema/partitions.hpp"

namespace stowline {
namespace {

Value json_value(std::string_view token) {
  if (token.starts_with('"')) return classify_string(token.substr(1, token.size() - 2));
  return classify_number(token).value_or(
      Value{.kind = Kind::Bool, .integer = token == "true" ? 1 : 0});
}

std::string converted(std::string_view token, const Column& column) {
  std::string scratch;
  const auto result = convert(json_value(token), column, scratch);
  return result ? to_literal(result->cell, column.type).text.value_or("NULL") : "conflict";
}

TEST(Names, FollowDlt) {
  const Named<std::string> cases = {{"HTTPStatusCode", "http_status_code"},
                                    {"aB", "a_b"},
                                    {"ABc", "a_bc"},
                                    {"a1B", "a1_b"},
                                    {"a - b", "a_b"},
                                    {"x!_", "xxx"},
                                    {"__", "xx"},
                                    {" ", "_empty"},
                                    {"a___b", "a___b"},
                                    {"1a", "_1a"},
                                    {"Größe", "gr_e"},
                                    {"é", "x"}};
  for (const auto& [key, name] : cases) EXPECT_EQ(normalize_name(key, Compat::Dlt), name) << key;
}

TEST(Names, KeepLettersOutsideAsciiInOneForm) {
  EXPECT_EQ(normalize_name("großeÄnderung", Compat::None), "große_änderung");
  EXPECT_EQ(normalize_name("cafe\u0301", Compat::None), "caf\u00e9");
  EXPECT_EQ(normalize_name("J\u030c@\u0301", Compat::None), "\u01f0\u00e1");
  EXPECT_EQ(normalize_name("a😀b", Compat::None), "a_b");
}

TEST(Numbers, GetTheNarrowestKindThatHoldsThem) {
  const Named<Kind> cases = {{"-9223372036854775808", Kind::Integer},
                             {"9223372036854775808", Kind::BigInteger},
                             {std::string(38, '9'), Kind::BigInteger},
                             {std::string(39, '9'), Kind::LongNumber},
                             {"1e3", Kind::Float},
                             {"0.10000000000000001", Kind::Float},
                             {"0.0e-999", Kind::Float},
                             {"5e-324", Kind::Float},
                             {"12345678901234567.1", Kind::LongNumber},
                             {"1e999", Kind::LongNumber},
                             {"1e-999", Kind::LongNumber}};
  for (const auto& [token, kind] : cases) EXPECT_EQ(json_value(token).kind, kind) << token;
  for (const char* token : {"", "-", "007", "+5", "1.", ".5", "1e", "1e+", "1 ", "0x10", "1.5.2"})
    EXPECT_FALSE(classify_number(token)) << token;
}

TEST(Numbers, KeepTheirSpellingAndTheirValue) {
  std::mt19937 random(7);
  const auto digits = [&](unsigned most) {
    std::string text(1 + (random() % most), '0');
    for (char& c : text) c = random() % 3 == 0 ? '0' : static_cast<char>('0' + (random() % 10));
    return text;
  };
  int numbers = 0;
  for (int i = 0; i < 20'000; ++i) {
    std::string token = (random() % 2 == 0 ? "-" : "") + digits(i % 2 == 0 ? 2 : 20);
    if (random() % 4 > 0) token += '.' + digits(12);
    if (random() % 8 == 0) token += "e-" + digits(2);
    const auto value = classify_number(token);
    if (!value) continue;
    ++numbers;
    std::string scratch;
    ASSERT_EQ(spelling_of(*value, scratch), token);
    double expected = 0;
    std::from_chars(token.data(), token.data() + token.size(), expected);
    ASSERT_TRUE(value->kind != Kind::Float || value->real == expected) << token;
  }
  EXPECT_GT(numbers, 10'000);
}

TEST(Convert, IsExactOrAConflict) {
  using enum TypeName;
  const std::vector<std::tuple<const char*, DataType, const char*>> cases = {
      {"3.0", {Bigint}, "3"},
      {"1e18", {Bigint}, "1000000000000000000"},
      {"1e19", {Bigint}, "conflict"},
      {"\"007\"", {Bigint}, "conflict"},
      {"128", {Bigint, 8}, "conflict"},
      {"-128", {Bigint, 8}, "-128"},
      {"true", {Bigint}, "conflict"},
      {"9007199254740993", {Double}, "conflict"},
      {"0.1", {Double, 32}, "0.1"},
      {"0.123456789", {Double, 32}, "conflict"},
      {"19.99", DataType::decimal(4, 2), "19.99"},
      {"19.999", DataType::decimal(9, 2), "conflict"},
      {"100", DataType::decimal(4, 2), "conflict"},
      {"-5e-2", DataType::decimal(4, 2), "-0.05"},
      {"1", {Bool}, "true"},
      {"2", {Bool}, "conflict"},
      {"\"NO\"", {Bool}, "conflict"},
      {"\"2026-03-01T00:00:00Z\"", {Date}, "2026-03-01"},
      {"\"2026-03-01T00:00:01Z\"", {Date}, "conflict"},
      {"5", {Timestamp}, "conflict"},
      {"\"1969-12-31T23:59:59.5-01:00\"", {Timestamp}, "1970-01-01 00:59:59.500000+00:00"},
      {"\"24:00\"", {Time}, "conflict"},
      {"\"aGk=\"", {Binary}, "6869"},
      {"\"hello\"", {Binary}, "conflict"},
      {R"("a"b")", {Json}, R"("a\"b")"},
      {"1.10", {Text}, "1.10"}};
  for (const auto& [token, type, expected] : cases)
    EXPECT_EQ(converted(token, {.type = type}), expected) << token << " as " << type.describe();
}

TEST(Convert, ReadsMoreWhereTheTypeWasDeclared) {
  EXPECT_EQ(converted("86400", {.type = {TypeName::Timestamp}, .declared = true}),
            "1970-01-02 00:00:00+00:00");
  EXPECT_EQ(converted("\"NO\"", {.type = {TypeName::Bool}, .declared = true}), "false");
  EXPECT_EQ(converted("\"3 Apr 26, 12:05 am\"",
                      {.type = DataType::zoneless_timestamp(), .format = "%d %b %y, %I:%M %p"}),
            "2026-04-03 00:05:00");
  EXPECT_EQ(converted("\"2026-03-04\"", {.type = {TypeName::Date}, .format = "%Y-%d-%m"}),
            "2026-04-03");
}

TEST(Calendar, RefusesWhatIsNoMoment) {
  for (const char* text :
       {"2026-02-30T00:00", "0000-01-01T00:00", "2026-01-01T23:59:60", "9999-12-31T23:00:00-02:00",
        "2026-01-01T10:00+25", "2026-01-01T10:00:00."}) {
    EXPECT_FALSE(parse_timestamp(text)) << text;
  }
  EXPECT_TRUE(parse_timestamp("2026-01-01T00:00:00.1234567Z").value_or(Moment()).cut);
  EXPECT_FALSE(parse_timestamp("2026-01-01T00:00:00.123456000Z").value_or(Moment{.cut = true}).cut);
}

TEST(Widening, TakesTheNarrowestTypeThatAWarehouseCanAlterTo) {
  const auto widened = [](const DataType& type, std::initializer_list<const char*> tokens) {
    NumberSpan span;
    for (const char* token : tokens) span.add(json_value(token));
    const auto wider = span.widen(type);
    return wider ? wider->describe() : "none";
  };
  EXPECT_EQ(widened({TypeName::Bigint}, {"1.5"}), "double");
  EXPECT_EQ(widened({TypeName::Bigint}, {"1.5", "9007199254740993"}), "decimal(38,1)");
  EXPECT_EQ(widened({TypeName::Bigint}, {"18446744073709551615"}), "decimal(38,0)");
  EXPECT_EQ(widened({TypeName::Bigint, 16}, {"70000"}), "bigint");
  EXPECT_EQ(widened(DataType::decimal(4, 2), {"123.456"}), "decimal(6,3)");
  EXPECT_EQ(widened({TypeName::Double}, {"9007199254740993"}), "none");
}

TEST(Partitions, JoinNeighboursAndStayWithinTheirType) {
  const auto ranges = [](const PartitionHint& rule, TypeName type,
                         std::initializer_list<const char*> values) {
    PartitionSet set({"c", rule}, {type});
    for (const char* value : values) set.add(Literal::of_text(value));
    std::string text;
    for (const auto& [from, to] : set.ranges())
      text += '[' + from.value_or(Literal()).text.value_or("") + ',' +
              to.value_or(Literal()).text.value_or("") + ')';
    return text;
  };
  EXPECT_EQ(ranges(Granularity::Month, TypeName::Date, {"2025-12-31", "2026-01-15", "2026-03-01"}),
            "[2025-12-01,2026-02-01)[2026-03-01,2026-04-01)");
  EXPECT_EQ(ranges(Granularity::Year, TypeName::Date, {"9999-05-05"}), "[9999-01-01,)");
  EXPECT_EQ(ranges(Granularity::Hour, TypeName::Timestamp, {"1969-12-31T23:30:00Z"}),
            "[1969-12-31 23:00:00+00:00,1970-01-01 00:00:00+00:00)");
  EXPECT_EQ(ranges(IntegerRange{-5, 22, 10}, TypeName::Bigint, {"-9", "4", "21"}), "[,5)[15,22)");
}

}  // namespace
}  // namespace stowline
