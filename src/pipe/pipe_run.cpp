// A load whose tables and records another program sends.
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cstdio>
#include <thread>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "config/option_reader.hpp"
#include "config/validate.hpp"
#include "formats/arrow/arrow_source.hpp"
#include "io/memory_stream.hpp"
#include "load/load_run.hpp"
#include "load/public_call.hpp"
#include "pipe/frames.hpp"
#include "pipe/piped_state.hpp"

namespace stowline {
namespace {

std::string source_name(const TableInput& input) {
  return "the data for " + input.table.name;
}

struct PipedTable {
  TableInput* input = nullptr;
  /// Null if the table's records are not needed.
  Normalizer* normalizer = nullptr;
  Chunk waiting;
  std::int64_t records = 0;

  [[nodiscard]] std::int32_t source() const {
    return static_cast<std::int32_t>(input->files.size());
  }
};

class PipeReceiver {
 public:
  PipeReceiver(std::unique_ptr<ByteStream> pipe, LoadRun& load, const RunOptions& options)
      : frames_(std::move(pipe)), load_(load), budget_(options) {}

  const TableInputs& receive() {
    read_opening(next_frame());
    run_jobs(budget_.workers(), [&]() -> Job {
      while (ready_.empty() && !is_committed_) handle(next_frame());
      if (ready_.empty()) return nullptr;
      Job job = std::move(ready_.front());
      ready_.pop_front();
      return job;
    });
    // Only now, as the workers read the options.
    for (const auto& [input, values] : late_placeholders_) set_placeholders(input->options, values);
    if (inputs_.empty()) fail(ErrorKind::Usage, "there are no tables to load");
    return inputs_;
  }

 private:
  Frame next_frame() {
    if (auto frame = frames_.next()) return *frame;
    fail(ErrorKind::Interrupted, "the input ended before its commit, so nothing was written");
  }

  YAML::Node parse(const Frame& frame) const {
    return options_reader_.parse(std::string(frame.payload));
  }

  void read_opening(const Frame& frame) {
    if (frame.type != 'O') fail(ErrorKind::Usage, "the first frame must be of type O");
    std::string version;
    options_reader_.entries(parse(frame), "the opening frame", {},
                            [&](const std::string& key, const YAML::Node& value) {
                              if (key == "version") version = options_reader_.text(value, key);
                              if (key == "type_mark") type_mark_ = options_reader_.text(value, key);
                            });
    if (version != "1" && version != std::to_string(pipe_version)) {
      fail(ErrorKind::Usage,
           "the sender speaks version {} of the pipe, and this Stowline version {}. Install the "
           "same release of both",
           shown(version), pipe_version);
    }
    const bool is_plain = std::ranges::all_of(
        type_mark_, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
    if (!type_mark_.empty() && (type_mark_.size() < 8 || !is_plain))
      fail(ErrorKind::Usage,
           "type_mark takes at least eight printable ASCII characters, with no quote or backslash");
  }

  void handle(Frame frame) {
    if (frame.type == 'O') fail(ErrorKind::Usage, "only the first frame may be of type O");
    if (frame.type == 'T') return open_table(parse(frame));
    if (frame.type == 'S') return read_state(parse(frame));
    if (frame.type == 'U') return state_.update(frame.payload);
    if (frame.type == 'C') {
      is_committed_ = true;
      if (state_.has_update()) add_state();
      for (PipedTable& table : tables_) hand_over(table);
      return;
    }
    const std::uint32_t number = frame.take_table();
    if (number >= tables_.size())
      fail(ErrorKind::Usage, "a frame names table {}, which no frame of type T has opened", number);
    PipedTable& table = tables_[number];
    if (frame.type == 'P') {
      late_placeholders_.emplace_back(table.input, options_reader_.placeholders(parse(frame)));
      return;
    }
    if (table.normalizer == nullptr) return;
    frame.type == 'J' ? add_json(table, frame.payload) : add_arrow(table, frame.payload);
    limit_waiting();
  }

  void open_table(const YAML::Node& node) {
    std::string name;
    TableOptions options;
    options_reader_.entries(node, "a table's frame", {"name", "options"},
                            [&](const std::string& key, const YAML::Node& value) {
                              if (key == "name") name = options_reader_.text(value, key);
                              if (key == "options") options = options_reader_.table_options(value);
                            });
    if (inputs_.size() >= limits::tables)
      fail(ErrorKind::Data, "the load passes the limit of {} tables at {}. Split it",
           limits::tables, shown(name));
    TableInput& input = add_input(inputs_, name, options);
    if (input.reads_standard_input())
      fail(ErrorKind::Usage, "standard input is the pipe, and cannot be a table's input too");
    load_.look_ahead({&input}, options.incremental.has_value());
    answer(input);
    start_reading(input);
  }

  void read_state(const YAML::Node& node) {
    std::string pipeline;
    std::string key;
    options_reader_.entries(node, "a state's frame", {"pipeline", "key"},
                            [&](const std::string& name, const YAML::Node& value) {
                              (name == "key" ? key : pipeline) = options_reader_.text(value, name);
                            });
    send_answer(state_.read(load_.first_look(), pipeline, key));
  }

  void add_state() {
    TableInput& input =
        add_input(inputs_, state_.table(), parse_table_options(state_table_options));
    input.state_version = state_.version();
    start_reading(input);
    add_json(tables_.back(), state_.record());
  }

  void start_reading(TableInput& input) {
    Normalizer* normalizer =
        input.sight.is_applied ? nullptr : &load_.packer().read(input, source_name(input));
    tables_.push_back({&input, normalizer, Chunk(budget_.chunk_bytes())});
  }

  void answer(const TableInput& input) const {
    const auto& cursor = input.sight.cursor;
    send_answer(fmt::format(
        R"({{"table":{},"already_applied":{},"cursor":{}{}}})", tables_.size(),
        input.sight.is_applied,
        cursor ? fmt::format(R"({{"type":"{}","value":{}}})", name_of(cursor->type.name),
                             json_quoted(cursor->text.value()))
               : "null",
        hides_fields(input.options) ? R"(,"hides_fields":true)" : ""));
  }

  static void send_answer(const std::string& answer) {
    if (std::puts(answer.c_str()) < 0 || std::fflush(stdout) != 0)
      fail(ErrorKind::Interrupted, "the sender has gone, so nothing was written");
  }

  static void require_no_file_options(const TableInput& input) {
    const TableOptions& options = input.options;
    const bool has_csv = options.csv != CsvOptions();
    if (options.input.empty() && (options.new_files_only || !options.file_column.empty())) {
      fail(ErrorKind::Usage, "{} needs files, and {} gets its records from a program. Leave it out",
           options.new_files_only ? "new_files_only" : "file_column", input.table.name);
    }
    if (options.input.empty() && (has_csv || options.format || !options.records_path.empty())) {
      fail(ErrorKind::Usage,
           "{} says how to read files, and {} gets its records from a program. Leave it out",
           has_csv          ? "csv"
           : options.format ? "format"
                            : "records_path",
           input.table.name);
    }
  }

  void add_json(PipedTable& table, std::string_view lines) {
    require_no_file_options(*table.input);
    if (table.input->options.layout == Layout::AsIs) {
      fail(ErrorKind::Usage,
           "layout: as-is takes Parquet or Arrow, which have a schema to keep, and {} gets plain "
           "records. Leave the layout out",
           table.input->table.name);
    }
    table.waiting.begin_run(Chunk::Json{type_mark_});
    while (!lines.empty()) {
      const std::size_t end = std::min(lines.find('\n'), lines.size());
      const std::string_view line = trimmed(lines.substr(0, end));
      lines.remove_prefix(std::min(end + 1, lines.size()));
      if (line.empty()) continue;
      if (line.size() > limits::record_bytes) {
        fail_at(ErrorKind::Data, {source_name(*table.input), 0, table.records + 1},
                "a record is larger than the limit of {} MiB. Send the records that it holds one "
                "by one",
                limits::record_bytes >> 20U);
      }
      table.waiting.add_record(line, {table.source(), 0, ++table.records});
      if (!table.waiting.is_full()) continue;
      hand_over(table);
      table.waiting.begin_run(Chunk::Json{type_mark_});
    }
  }

  void add_arrow(PipedTable& table, std::string_view stream) {
    require_no_file_options(*table.input);
    const auto source = open_arrow_stream(
        std::make_unique<MemoryStream>(stream),
        {.name = source_name(*table.input),
         .source = table.source(),
         .chunk_bytes = budget_.chunk_bytes(),
         .records_before = table.records,
         .is_left_out = std::bind_front(&ShapeRules::is_left_out, &table.normalizer->rules())});
    while (source->fill(table.waiting)) hand_over(table);
    table.records += source->records();
  }

  // With many tables, the fullest goes ahead of its time.
  void limit_waiting() {
    std::size_t total = 0;
    for (const PipedTable& table : tables_) total += table.waiting.bytes();
    if (total > 4 * budget_.chunk_bytes())
      hand_over(*std::ranges::max_element(
          tables_, {}, [](const PipedTable& table) { return table.waiting.bytes(); }));
  }

  void hand_over(PipedTable& table) {
    if (!table.waiting.empty())
      ready_.push_back(
          table.normalizer->job_for(std::exchange(table.waiting, Chunk(budget_.chunk_bytes()))));
  }

  static void set_placeholders(TableOptions& options, const Named<Placeholder>& values) {
    auto& known = options.write_disposition.extra_placeholders;
    for (const auto& entry : values) {
      std::erase_if(known, [&](const auto& other) { return other.first == entry.first; });
      known.push_back(entry);
    }
    validate(options);
  }

  FrameReader frames_;
  LoadRun& load_;
  Budget budget_;
  OptionReader options_reader_;
  std::string type_mark_;
  PipedState state_;
  TableInputs inputs_;
  std::vector<PipedTable> tables_;
  std::vector<std::pair<TableInput*, Named<Placeholder>>> late_placeholders_;
  std::deque<Job> ready_;
  bool is_committed_ = false;
};

// A sender that dies must not have its load committed behind its back.
std::jthread stop_on_hang_up(const std::stop_source& load) {
  return std::jthread([load](const std::stop_token& done) {
    pollfd pipe{STDIN_FILENO, 0, 0};
    while (!done.stop_requested()) {
      if (::poll(&pipe, 1, /*milliseconds*/ 10) > 0) return static_cast<void>(load.request_stop());
    }
  });
}

Report receive_load(const Environment& environment, const Target& target,
                    const RunOptions& options) {
  const Warehouse warehouse = validate_run(target, options);
  // With a wider pipe, the sender works on while a chunk is parsed. It is no fault if there is
  // none.
  ::fcntl(STDIN_FILENO, F_SETPIPE_SZ, 1 << 20);
  const std::stop_source stop;
  const std::stop_callback pass_on(options.stop, [&] { stop.request_stop(); });
  RunOptions stoppable = options;
  stoppable.stop = stop.get_token();
  LoadRun load(environment, warehouse, stoppable);
  PipeReceiver receiver(environment.files->open("-", stoppable.stop), load, stoppable);
  const TableInputs& inputs = receiver.receive();
  const std::jthread watcher = stop_on_hang_up(stop);
  return load.finish(inputs);
}

}  // namespace

Report run_from_pipe(const Target& target, const RunOptions& options) {
  return timed(
      [&](const Environment& environment) { return receive_load(environment, target, options); });
}

}  // namespace stowline
