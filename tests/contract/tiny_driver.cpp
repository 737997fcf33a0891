// A warehouse that exists only in the tests, as `tiny://[USER[:PASSWORD]@]/PATH`. It shows that a
// driver needs nothing but src/destination, and it runs the parts of the core that the real drivers
// leave idle. Its data is in a DuckDB file, but it acts as a strict little server would: it has
// short names, few columns and no TRUNCATE, holds no lock between two calls, and demands the
// password in PATH.password if that file exists.

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "drivers/drivers.hpp"
#include "engine/engine_dialect.hpp"
#include "ledger/snapshot.hpp"

namespace stowline {
namespace {

constexpr Capabilities tiny{.sql = {.names = {.bytes = 20}, .truncates = false},
                            .most_columns = 24,
                            .widens_to_double = false};

struct TinyAddress {
  std::filesystem::path file;
  std::string password;
};

TinyAddress parse_tiny(const Address& address) {
  constexpr std::string_view start = "tiny://";
  const std::string& text = address.with_secrets();
  const auto at = text.rfind('@');
  const auto path = at == std::string::npos ? start.size() : at + 1;
  if (!text.starts_with(start) || !text.substr(path).starts_with('/'))
    fail(ErrorKind::Usage, "write the destination as tiny://[USER[:PASSWORD]@]/PATH");
  const auto colon = text.find(':', start.size());
  return {.file = text.substr(path),
          .password = colon < path ? text.substr(colon + 1, at - colon - 1) : ""};
}

class TinyDestination final : public Destination {
 public:
  explicit TinyDestination(const OpenRequest& request) : engine_(request.engine) {
    for (auto& [name, value] : request.driver->settings_of(request.target))
      settings_[name] = std::move(value);
    if (request.offline) return;
    const TinyAddress address = parse_tiny(request.address);
    file_ = address.file;
    std::string demanded;
    if (std::getline(std::ifstream(file_.string() + ".password"), demanded) &&
        demanded != address.password)
      fail(ErrorKind::Destination, "{} needs another password", request.address.shown());
    if (request.must_exist && !std::filesystem::exists(file_))
      fail(ErrorKind::Usage, "there is no warehouse at {}", request.address.shown());
  }

  [[nodiscard]] const Dialect& dialect() const override { return sql_; }

  std::vector<Table> inspect(const std::vector<TableRef>& tables) override {
    std::vector<Table> found;
    visit("READ_ONLY", [&] {
      for (const TableRef& ref : tables) {
        Table table{.ref = ref};
        engine_.query(
            fmt::format("SELECT column_name, data_type, is_nullable FROM duckdb_columns() "
                        "WHERE schema_name = {} AND table_name = {} ORDER BY column_index",
                        sql_.string(tiny.sql.names.stored(ref.dataset.name)),
                        sql_.string(tiny.sql.names.stored(ref.name))),
            [&](const Row& row) {
              table.columns.add({.name = row[0].text.value(),
                                 .type = EngineDialect::parse_type(row[1].text.value()),
                                 .nullable = row[2].text == "true"});
            });
        if (table.columns.size() > 0) found.push_back(std::move(table));
      }
    });
    return found;
  }

  std::vector<std::string> list_datasets() override {
    std::vector<std::string> names;
    visit("READ_ONLY", [&] {
      engine_.query("SELECT DISTINCT schema_name FROM duckdb_tables() ORDER BY ALL",
                    [&](const Row& row) { names.push_back(row[0].text.value()); });
    });
    return names;
  }

  void select(const Select& query, const RowHandler& on_row) override {
    visit("READ_ONLY", [&] { engine_.query(sql_.query(query), on_row); });
  }

  void stage(const StagedTable& rows) override { engine_.execute(sql_.stage(rows)); }

  void explain(const Plan& plan) override {
    for (const Step& step : plan.steps)
      activity_.statements.push_back(describe_step(step, sql_.statement(step)));
  }

  std::vector<std::int64_t> commit(const Plan& plan) override {
    wait_at_gate();
    std::vector<std::int64_t> changed;
    if (settings_["lose"] != "request") {
      visit("READ_WRITE", [&] {
        refuse_if_overtaken(plan);
        for (const Step& step : plan.steps) changed.push_back(run(step));
        refuse_past_limits();
      });
    }
    if (!settings_["lose"].empty()) fail(ErrorKind::CommitUnknown, "tiny did not answer");
    return changed;
  }

  void query(const std::string& dataset, const std::string& sql, ResultSink& sink) {
    visit("READ_ONLY", [&] {
      engine_.execute("USE " + sql_.identifier(dataset));
      engine_.execute("SET enable_external_access = false");
      // query() takes nothing but one SELECT.
      const std::string result = fmt::format("FROM query({})", sql_.string(sql));
      std::vector<ResultColumn> columns;
      engine_.query(fmt::format("SELECT column_name, column_type FROM (DESCRIBE {})", result),
                    [&](const Row& row) {
                      const DataType type = EngineDialect::parse_type(row[1].text.value());
                      columns.push_back({.name = row[0].text.value(),
                                         .type = type.name,
                                         .precision = type.precision,
                                         .scale = type.scale,
                                         .zoneless = type.zoneless});
                    });
      sink.columns(columns);
      std::vector<std::optional<std::string>> values(columns.size());
      engine_.query(result, [&](const Row& row) {
        std::ranges::transform(row, values.begin(), &Literal::text);
        sink.row(values);
      });
    });
  }

 private:
  // One transaction. Only while it lasts is the file open, and are other processes kept waiting.
  void visit(std::string_view mode, const std::function<void()>& work) {
    if (is_visiting_) return work();
    const int folder = ::open(file_.parent_path().c_str(), O_RDONLY | O_CLOEXEC);
    const std::shared_ptr<void> unlock(nullptr, [folder](void* /*nothing*/) { ::close(folder); });
    ::flock(folder, LOCK_EX);
    const bool is_absent = mode == "READ_ONLY" && !std::filesystem::exists(file_);
    engine_.execute(fmt::format("ATTACH {} AS {} ({})",
                                sql_.string(is_absent ? ":memory:" : file_.string()),
                                EngineDialect::catalog, is_absent ? "READ_WRITE" : mode));
    engine_.execute(fmt::format("USE {}; BEGIN", EngineDialect::catalog));
    const auto leave = [&](std::string_view verdict) {
      is_visiting_ = false;
      engine_.execute_to_the_end(
          fmt::format("{}; USE memory; DETACH {}", verdict, EngineDialect::catalog));
    };
    is_visiting_ = true;
    try {
      work();
    } catch (const Error& error) {
      leave("ROLLBACK");
      if (is_bad_sql(error)) throw Error(ErrorKind::Usage, error.reason());
      throw;
    }
    leave("COMMIT");
  }

  void wait_at_gate() {
    const std::filesystem::path gate = settings_["gate"];
    if (!std::filesystem::exists(gate)) return;
    std::ofstream(gate) << "waiting";
    while (std::filesystem::exists(gate)) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }

  void refuse_if_overtaken(const Plan& plan) {
    for (const auto& [root, receipts] : plan.receipts_before) {
      const Snapshot now(*this, {.dataset = root.dataset, .names = tiny.sql.names});
      if (now.history(root.name).receipts != receipts)
        throw Error(ErrorKind::Conflict, "another load came first", {}, Retry::Transient);
    }
  }

  std::int64_t run(const Step& step) {
    const std::string statement = sql_.statement(step);
    if (statement.starts_with("TRUNCATE") || statement.ends_with("SET DATA TYPE DOUBLE"))
      fail(ErrorKind::Destination, "tiny cannot run {}", statement);
    const auto* drop = std::get_if<DropTable>(&step.action);
    const std::int64_t dropped = drop == nullptr ? 0 : count_rows(drop->table);
    return dropped + engine_.execute(statement);
  }

  void refuse_past_limits() {
    engine_.query(
        fmt::format("SELECT table_name, column_name FROM duckdb_columns() WHERE database_name = "
                    "current_database() AND (column_index > {} OR greatest(strlen(schema_name), "
                    "strlen(table_name), strlen(column_name)) > {})",
                    tiny.most_columns, tiny.sql.names.bytes),
        [](const Row& row) {
          fail(ErrorKind::Destination, "tiny has no room for {}.{}", shown(row[0].text.value()),
               shown(row[1].text.value()));
        });
  }

  EngineDialect sql_{tiny.sql};
  Engine engine_;
  std::filesystem::path file_;
  std::map<std::string, std::string> settings_;
  bool is_visiting_ = false;
};

class TinyDriver final : public Driver {
 public:
  [[nodiscard]] const WarehouseKind& kind() const override {
    static const WarehouseKind kind{
        .name = "tiny",
        .title = "Tiny",
        .address = "tiny:///PATH",
        .schemes = {"tiny"},
        .settings = {{.name = "gate",
                      .kind = Setting::Kind::File,
                      .value_name = "FILE",
                      .help = "Hold each commit back while this file exists"},
                     {.name = "lose",
                      .value_name = "WHAT",
                      .help = "Lose each commit's request or answer",
                      .choices = {"request", "answer"},
                      .is_for_commits = true}}};
    return kind;
  }

  void check(const Address& address, const Target& /*target*/) const override {
    parse_tiny(address);
  }

  [[nodiscard]] DatasetRef dataset(const Address& /*address*/, DatasetRef given) const override {
    if (given.name.find('.') != std::string::npos) refuse_dataset(given.name);
    return {.name = given.name};
  }

  [[nodiscard]] Capabilities capabilities(const Target& /*target*/) const override { return tiny; }

  [[nodiscard]] std::unique_ptr<Destination> open(const OpenRequest& request) const override {
    return std::make_unique<TinyDestination>(request);
  }

  void query(const OpenRequest& request, const std::string& sql, ResultSink& sink) const override {
    TinyDestination(request).query(request.target.dataset, sql, sink);
  }
};

// The program's own `main` is linked as it is, so the driver adds itself before that runs.
[[gnu::constructor]] void add_tiny_driver() {
  static const TinyDriver driver;
  drivers().push_back(&driver);
}

}  // namespace
}  // namespace stowline
