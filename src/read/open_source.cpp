#include "read/open_source.hpp"

#include <arrow/io/file.h>

#include "base/arrow_result.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "read/arrow_source.hpp"
#include "read/compression.hpp"
#include "read/csv_sniffer.hpp"
#include "read/csv_source.hpp"
#include "read/json_splitter.hpp"
#include "read/object_store.hpp"
#include "read/text_stream.hpp"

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
    const bool is_seekable = file_.bytes && !is_compressed(*bytes);
    bytes = decompress(std::move(bytes), name_);
    if (const auto format = binary_format(bytes->peek(8)))
      return open_binary(*format, std::move(bytes), is_seekable);
    if (options_.layout == Layout::AsIs) {
      fail_at(ErrorKind::Usage, {name_},
              "layout: as-is takes Parquet or Arrow, which have a schema to keep, and this is "
              "neither. Leave the layout out");
    }
    auto text = open_text(std::move(bytes), name_);
    if (is_csv(*text)) return open_csv(std::move(text));
    require_options_for("JSON", /*is_json=*/true);
    return std::make_unique<JsonSource>(JsonSplitter(std::move(text), name_, options_.records_path,
                                                     options_.format == InputFormat::JsonLines),
                                        number_);
  }

 private:
  [[nodiscard]] std::unique_ptr<ByteStream> open_bytes() const {
    return is_url(file_.name) ? stream_object(file_.name, reading_.stop)
                              : reading_.files.open(file_.name, reading_.stop);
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
    if (head.starts_with("PK\x03\x04") || head.starts_with("\xD0\xCF\x11\xE0")) {
      fail_at(ErrorKind::Data, {name_},
              "this is a zip archive or an Excel workbook. Unpack it, or save the sheet as CSV");
    }
    if (head.starts_with("BZh91AY") || head.starts_with("\xFD\x37zXZ")) {
      fail_at(
          ErrorKind::Data, {name_},
          "only gzip and zstd are unpacked, and this is bzip2 or xz. Unpack it, or pipe it to -");
    }
    if (options_.format) {
      return options_.format == InputFormat::Parquet || options_.format == InputFormat::Arrow
                 ? options_.format
                 : std::nullopt;
    }
    const std::string ending = format_ending(file_.name);
    // A header such as PAR1,PAR2 is text, where Parquet goes on with a page's first byte.
    if ((head.starts_with("PAR1") && head.size() > 4 && head[4] == '\x15') ||
        ending == ".parquet" || (head.starts_with("PAR1") && !is_text_ending(ending)))
      return InputFormat::Parquet;
    if (head.starts_with(std::string_view("ARROW1\0", 7)) || head.starts_with("\xFF\xFF\xFF\xFF") ||
        ending == ".arrow" || ending == ".feather")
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
    const auto note = [&assumptions = reading_.assumptions, name = name_](const std::string& what) {
      assumptions.add(name, what);
    };
    const auto decoded = [&](std::unique_ptr<Lookahead> raw) {
      return allow_windows_1252(std::move(raw), name_,
                                [note] { note("the text is Windows-1252, as it is not UTF-8"); });
    };
    CsvInput input{.name = name_,
                   .options = options_,
                   .expects_tabs = format_ending(file_.name).starts_with(".t"),
                   .note = note};
    if (file_.bytes) {
      input.reopen = [&] {
        return decoded(
            open_text(decompress(std::make_unique<Lookahead>(open_bytes()), name_), name_));
      };
    }
    text = decoded(std::move(text));
    auto layout = std::make_shared<const CsvLayout>(sniff_csv(*text, input));
    return open_csv_source(std::move(text), std::move(layout), name_, number_, note);
  }

  std::unique_ptr<RecordSource> open_binary(InputFormat format, std::unique_ptr<Lookahead> bytes,
                                            bool is_seekable) {
    require_options_for(format == InputFormat::Parquet ? "Parquet" : "Arrow", /*is_json=*/false);
    BatchInput input{name_, number_, chunk_bytes_};
    if (format == InputFormat::Arrow && !bytes->peek(6).starts_with("ARROW1"))
      return open_arrow_stream(std::move(bytes), input);
    // Both formats keep their index at the end.
    std::shared_ptr<arrow::io::RandomAccessFile> whole;
    std::function<void(double)> on_share_read = [](double) {};
    if (is_seekable) {
      if (is_url(file_.name)) {
        OpenObject object = open_object(file_.name);
        whole = std::move(object.file);
        input.check_remote_reads = std::move(object.check_reads);
      } else {
        whole = unwrap(arrow::io::ReadableFile::Open(file_.name));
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
    for (auto ahead = bytes.peek(block); !ahead.empty(); ahead = bytes.peek(block)) {
      reading_.files.append(reading_.spool, ahead);
      bytes.skip(ahead.size());
    }
    auto opened = unwrap(arrow::io::ReadableFile::Open(reading_.spool.string()));
    // It lives on for as long as it is open.
    reading_.files.remove(reading_.spool);
    return opened;
  }

  const InputFile& file_;
  std::string name_;
  std::int32_t number_;
  Reading& reading_;
  const TableOptions& options_;
  std::size_t chunk_bytes_;
  std::int64_t bytes_before_;
};

}  // namespace

std::unique_ptr<RecordSource> open_source(const InputFile& file, std::int32_t number,
                                          Reading& reading, std::size_t chunk_bytes) {
  return SourceOpener(file, number, reading, chunk_bytes).open();
}

}  // namespace stowline
