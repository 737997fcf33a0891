#include "formats/open_source.hpp"

#include <arrow/io/file.h>

#include "base/arrow_result.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "formats/arrow/arrow_source.hpp"
#include "formats/csv/csv_sniffer.hpp"
#include "formats/csv/csv_source.hpp"
#include "formats/json/json_splitter.hpp"
#include "formats/unread_formats.hpp"
#include "io/changed_file.hpp"
#include "io/compression.hpp"
#include "io/object_store.hpp"
#include "io/text_stream.hpp"

namespace stowline {
namespace {

class Counted final : public ByteStream {
 public:
  Counted(std::unique_ptr<ByteStream> source, std::atomic<std::int64_t>& total)
      : source_(std::move(source)), total_(&total) {}

  std::size_t read(char* into, std::size_t size) override {
    const std::size_t count = source_->read(into, size);
    *total_ += static_cast<std::int64_t>(count);
    return count;
  }

 private:
  std::unique_ptr<ByteStream> source_;
  std::atomic<std::int64_t>* total_;
};

class JsonSource final : public RecordSource {
 public:
  JsonSource(JsonSplitter splitter, std::int32_t number)
      : splitter_(std::move(splitter)), number_(number) {}

  bool fill(Chunk& chunk) override {
    chunk.begin_run(Chunk::Json());
    for (; !chunk.is_full(); ++records_) {
      const auto record = splitter_.next();
      if (!record) return false;
      chunk.add_record(record->text, {number_, record->line, record->element});
    }
    return true;
  }

 private:
  JsonSplitter splitter_;
  std::int32_t number_;
};

class SourceOpener {
 public:
  SourceOpener(const InputFile& file, std::int32_t number, Reading& reading,
               std::size_t chunk_bytes)
      : file_(file),
        name_(file.shown_name()),
        number_(number),
        reading_(reading),
        options_(reading.options),
        chunk_bytes_(chunk_bytes),
        bytes_before_(reading.bytes_read) {}

  std::unique_ptr<RecordSource> open() {
    auto bytes =
        std::make_unique<Lookahead>(std::make_unique<Counted>(open_bytes(), reading_.bytes_read));
    const bool is_named_compressed = has_compression_ending(file_.name);
    refuse_cut_magic(*bytes, name_, is_named_compressed);
    const bool is_plain = !is_compressed(*bytes);
    const bool is_seekable = file_.bytes && is_plain;
    bytes = decompress(std::move(bytes), name_);
    refuse_unread_binary(*bytes, name_);
    if (const auto format = binary_format(bytes->peek(8)))
      return open_binary(*format, std::move(bytes), is_seekable);
    if (options_.layout == Layout::AsIs) {
      fail_at(ErrorKind::Usage, {name_},
              "layout: as-is takes Parquet or Arrow, which have a schema to keep, and this is "
              "neither. Leave the layout out");
    }
    auto text = open_text(std::move(bytes), name_, options_.encoding);
    // Downloads often unpack a file and keep its name, so text under such a name is read.
    if (is_named_compressed && is_plain) require_text(*text);
    const bool is_table = is_csv(*text);
    refuse_markup(*text, name_, is_table);
    if (is_table) return open_csv(std::move(text));
    require_options_for("JSON", /*is_json=*/true);
    return std::make_unique<JsonSource>(JsonSplitter(std::move(text), name_, options_.records_path,
                                                     options_.format == InputFormat::JsonLines),
                                        number_);
  }

 private:
  [[nodiscard]] std::unique_ptr<ByteStream> open_bytes() const {
    return is_url(file_.name) ? stream_object(file_, reading_.stop)
                              : stream_local_file(file_, reading_.files, reading_.stop);
  }

  void require_text(Lookahead& text) const {
    constexpr std::size_t header = 16;
    if (text.peek(header).substr(0, header).find('\0') == std::string_view::npos) return;
    fail_at(ErrorKind::Data, {name_},
            "this starts as neither gzip, zstd nor text, so it is damaged; get the file again");
  }

  void require_options_for(std::string_view format, bool is_json, bool is_csv = false) const {
    const bool has_csv_options = options_.csv != CsvOptions();
    if ((is_json || options_.records_path.empty()) && (is_csv || !has_csv_options)) return;
    fail_at(
        ErrorKind::Usage, {name_},
        "this is {}, to which the option {} does not apply. Leave it out, or name the right format",
        format, !is_json && !options_.records_path.empty() ? "records_path" : "csv");
  }

  [[nodiscard]] std::optional<InputFormat> binary_format(std::string_view head) const {
    if (options_.format && options_.format != InputFormat::Dlt) {
      return options_.format == InputFormat::Parquet || options_.format == InputFormat::Arrow
                 ? options_.format
                 : std::nullopt;
    }
    const std::string ending = format_ending(file_.name);
    const auto is_start_of = [&](std::string_view magic) {
      return !head.empty() && magic.starts_with(head);
    };
    // A header such as PAR1,PAR2 is text, where Parquet goes on with a page's first byte.
    if ((head.starts_with("PAR1") && head.size() > 4 && head[4] == '\x15') ||
        ending == ".parquet" || ending == ".parq" || ending == ".pq" ||
        (!is_text_ending(ending) && (head.starts_with("PAR1") || is_start_of("PAR1"))))
      return InputFormat::Parquet;
    if (head.starts_with(std::string_view("ARROW1\0", 7)) || head.starts_with("\xFF\xFF\xFF\xFF") ||
        ending == ".arrow" || ending == ".arrows" || ending == ".feather" || ending == ".ipc" ||
        (!is_text_ending(ending) && (is_start_of("ARROW1") || is_start_of("\xFF\xFF\xFF\xFF"))))
      return InputFormat::Arrow;
    return std::nullopt;
  }

  static bool is_text_ending(const std::string& ending) {
    return ending == ".csv" || ending == ".tsv" || ending == ".tab";
  }

  bool is_csv(Lookahead& text) const {
    if (options_.format)
      return options_.format == InputFormat::Csv || options_.format == InputFormat::Tsv;
    const std::string ending = format_ending(file_.name);
    if (is_text_ending(ending)) return true;
    if (ending == ".json" || ending == ".jsonl" || ending == ".ndjson" ||
        !options_.records_path.empty())
      return false;
    const std::string_view start = trimmed(text.peek(1));
    if (start.starts_with('{') || start.starts_with('[')) return false;
    if (!options_.csv.separator.empty() || options_.csv.header_line) return true;
    // Any text would pass for one column, an error page too, so that takes the ending or the
    // option.
    const std::string_view sample = text.peek(csv_sample_bytes);
    return !trimmed(sample).starts_with('{') && !trimmed(sample).starts_with('[') &&
           looks_like_table(sample);
  }

  std::unique_ptr<RecordSource> open_csv(std::unique_ptr<Lookahead> text) {
    require_options_for("CSV", /*is_json=*/false, /*is_csv=*/true);
    // A crash can leave a file that is all zero bytes, which would pass for a header.
    if (text->peek(1).starts_with('\0')) require_text(*text);
    const auto note = [&assumptions = reading_.assumptions, name = name_](const std::string& what) {
      assumptions.add(name, what);
    };
    const auto decoded = [&](std::unique_ptr<Lookahead> raw) {
      if (!options_.encoding.empty()) return raw;
      return allow_windows_1252(std::move(raw), name_,
                                [note, &warnings = reading_.warnings, name = name_] {
                                  note("the text is Windows-1252, as it is not UTF-8");
                                  warnings.add(name,
                                               "this is not UTF-8, so it is read as Windows-1252. "
                                               "Say what it is with encoding: NAME");
                                });
    };
    CsvInput input{.name = name_,
                   .given = options_.csv,
                   .is_declared_text = options_.is_declared_text,
                   .expects_tabs = format_ending(file_.name).starts_with(".t"),
                   .hides_fields = options_.hides_fields,
                   .note = note};
    if (options_.format == InputFormat::Tsv && input.given.separator.empty())
      input.given.separator = "\t";
    if (file_.bytes) {
      input.reopen = [&] {
        return decoded(open_text(decompress(std::make_unique<Lookahead>(open_bytes()), name_),
                                 name_, options_.encoding));
      };
    }
    text = decoded(std::move(text));
    auto layout = std::make_shared<const CsvLayout>(sniff_csv(*text, input));
    reading_.csv_facts.add_file(number_, *layout);
    return open_csv_source(std::move(text), std::move(layout), name_, number_, note,
                           reading_.csv_facts);
  }

  std::unique_ptr<RecordSource> open_binary(InputFormat format, std::unique_ptr<Lookahead> bytes,
                                            bool is_seekable) {
    const char* format_name = format == InputFormat::Parquet ? "Parquet" : "Arrow";
    require_options_for(format_name, /*is_json=*/false);
    if (bytes->peek(1).empty()) {
      fail_at(ErrorKind::Data, {name_},
              "this cannot be read as {}: it has no bytes, not even a schema. Get the file again",
              format_name);
    }
    BatchInput input{.name = name_,
                     .source = number_,
                     .chunk_bytes = chunk_bytes_,
                     .is_left_out = options_.is_left_out};
    if (format == InputFormat::Arrow && !bytes->peek(6).starts_with("ARROW1"))
      return open_arrow_stream(std::move(bytes), input);
    // Both formats keep their index at the end.
    std::shared_ptr<arrow::io::RandomAccessFile> whole;
    std::function<void(double)> on_share_read = [](double) {};
    if (is_seekable) {
      if (is_url(file_.name)) {
        OpenObject object = open_object(file_);
        whole = std::move(object.file);
        input.check_file = std::move(object.check_reads);
        input.is_remote = true;
      } else {
        whole = unwrap(arrow::io::ReadableFile::Open(file_.name));
        input.check_file = [file = file_] { require_unchanged(file); };
      }
      on_share_read = [&total = reading_.bytes_read, before = bytes_before_,
                       size = static_cast<double>(*file_.bytes)](double share) {
        total = before + static_cast<std::int64_t>(share * size);
      };
    } else {
      whole = spool(*bytes);
    }
    return format == InputFormat::Parquet ? open_parquet(whole, input, on_share_read)
                                          : open_arrow_file(whole, input, on_share_read);
  }

  std::shared_ptr<arrow::io::RandomAccessFile> spool(Lookahead& bytes) const {
    constexpr std::size_t block = 1 << 20;
    reading_.files.write(reading_.spool, "");
    // It has no name by the time that it has content, so not even a kill leaves the input behind.
    const auto held = unwrap(arrow::io::ReadableFile::Open(reading_.spool.string()));
    reading_.files.remove(reading_.spool);
    const std::string nameless = fmt::format("/proc/self/fd/{}", held->file_descriptor());
    for (auto ahead = bytes.peek(block); !ahead.empty(); ahead = bytes.peek(block)) {
      reading_.files.append(nameless, ahead);
      bytes.skip(ahead.size());
    }
    return unwrap(arrow::io::ReadableFile::Open(nameless));
  }

  const InputFile& file_;
  std::string name_;
  std::int32_t number_;
  Reading& reading_;
  const FormatOptions& options_;
  std::size_t chunk_bytes_;
  std::int64_t bytes_before_;
};

}  // namespace

std::unique_ptr<RecordSource> open_source(const InputFile& file, std::int32_t number,
                                          Reading& reading, std::size_t chunk_bytes) {
  return SourceOpener(file, number, reading, chunk_bytes).open();
}

}  // namespace stowline
