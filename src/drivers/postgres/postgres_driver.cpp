// The driver for PostgreSQL. A dataset is a schema. It has no settings, as libpq reads its own from
// the address and the environment.

#include "base/fail.hpp"
#include "destination/dlt_table.hpp"
#include "drivers/postgres/pg_connection.hpp"
#include "drivers/postgres/pg_destination.hpp"
#include "drivers/postgres/pg_dialect.hpp"

namespace stowline {
namespace {

// A value longer than this can move out of its row, and leaves a pointer there.
constexpr std::size_t longest_kept_in_row = 24;
constexpr std::size_t pointer_bytes = 18;
constexpr std::size_t most_row_bytes = 8160;

std::size_t fixed_width(const DataType& type) {
  switch (type.name) {
    case TypeName::Bool: return 1;
    case TypeName::Date: return 4;
    case TypeName::Bigint:
    case TypeName::Double: return type.precision == 0 ? 8 : std::max(type.precision / 8, 2);
    case TypeName::Time:
    case TypeName::Timestamp: return 8;
    default: return 0;
  }
}

// The least that the server can make of a row. It has the last word on numbers and JSON, whose
// stored form is not their text.
std::size_t pg_row_bytes(const Columns& columns, const RowLimit::Lengths& lengths) {
  const auto aligned = [](std::size_t bytes, std::size_t to) { return (bytes + to - 1) / to * to; };
  constexpr std::size_t header_bytes = 23;
  const bool has_nulls = std::ranges::count(lengths, std::optional<std::size_t>()) > 0;
  std::size_t bytes = aligned(header_bytes + (has_nulls ? (columns.size() + 7) / 8 : 0), 8);
  auto length = lengths.begin();
  for (const Column& column : columns) {
    const std::optional<std::size_t> text = *length++;
    if (!text) continue;
    if (const std::size_t width = fixed_width(column.type); width > 0) {
      bytes = aligned(bytes, width) + width;
      continue;
    }
    const std::size_t whole = column.type.is(TypeName::Decimal) ? 3 + (*text / 2) : 1 + *text;
    bytes += whole > longest_kept_in_row ? pointer_bytes : whole;
  }
  return bytes;
}

class PostgresDriver final : public Driver {
 public:
  [[nodiscard]] const WarehouseKind& kind() const override {
    static const WarehouseKind kind{.name = "postgres",
                                    .title = "PostgreSQL",
                                    .address = "postgresql://USER@HOST/DATABASE",
                                    .schemes = {"postgresql", "postgres"}};
    return kind;
  }

  void check(const Address& address, const Target& /*target*/) const override {
    check_postgres_address(address);
  }

  // A connection is to one database, whatever a table's name calls it.
  [[nodiscard]] DatasetRef dataset(const Address& /*address*/, DatasetRef given) const override {
    if (printable(given.name) != given.name || given.name.find('.') != std::string::npos ||
        given.name == "information_schema" || given.name.starts_with("pg_"))
      refuse_dataset(given.name);
    return {.name = given.name};
  }

  [[nodiscard]] Capabilities capabilities(const Target& /*target*/) const override {
    return {.sql = pg_rules,
            .tables_differ_by_case = true,
            .most_columns = 1600,
            .sorts_nulls_first = SortOrder::Descending,
            .holds_nul = false,
            .reserved_columns = {"cmax", "cmin", "ctid", "tableoid", "xmax", "xmin"},
            .row_limit = RowLimit{
                .most_bytes = most_row_bytes, .harmless_columns = 300, .bytes_of = pg_row_bytes}};
  }

  [[nodiscard]] Column column_as_dlt_makes_it(const DltColumn& column) const override {
    Column made = column.portable;
    DataType& type = made.type;
    made.is_unique = has_hint(column.hints, "unique");
    if (column.data_type == "wei" && !column.precision) type.foreign = "numeric(156,78)";
    if (!column.precision) return made;
    const int precision = *column.precision;
    const bool is_moment = type.is(TypeName::Timestamp) || type.is(TypeName::Time);
    if ((type.is(TypeName::Bigint) && precision > 64) || (is_moment && precision > 6))
      fail(ErrorKind::Data, "PostgreSQL has no {} of precision {}, as {} needs", column.data_type,
           precision, made.name);
    if (is_moment) {
      type.foreign = fmt::format("{}({}) {} time zone", column.data_type, precision,
                                 type.is(TypeName::Time) || type.zoneless ? "without" : "with");
    } else if (type.is(TypeName::Text)) {
      type.foreign = fmt::format("varchar({})", precision);
    }
    return made;
  }

  void lay_out_as_dlt_does(const DltTable& wanted, Table& table) const override {
    if (wanted.root_hints.value("file_format", nlohmann::json()) != "parquet") return;
    for (const DltColumn& column : wanted.columns) {
      if (column.data_type == "json")
        table.columns.find(column.portable.name)->type.foreign = "json";
    }
  }

  [[nodiscard]] std::unique_ptr<Destination> open(const OpenRequest& request) const override {
    return open_postgres(request);
  }

  void query(const OpenRequest& request, const std::string& sql, ResultSink& sink) const override {
    query_postgres(request, sql, sink);
  }
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the list of drivers that CMake writes declares it.
const Driver& postgres_driver() {
  static const PostgresDriver driver;
  return driver;
}

}  // namespace stowline
