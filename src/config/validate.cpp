#include "config/validate.hpp"

#include <initializer_list>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "config/governance_options.hpp"
#include "config/option_texts.hpp"
#include "config/option_writer.hpp"
#include "config/sql_template.hpp"
#include "schema/calendar.hpp"
#include "schema/names.hpp"
#include "schema/partitions.hpp"
#include "schema/row_allowance.hpp"
#include "schema/write_mode.hpp"
#include "schema/written_moments.hpp"

namespace stowline {
namespace {

bool has_field(std::string_view format, std::string_view letters) {
  for (auto at = format.find('%'); at != std::string_view::npos; at = format.find('%', at + 2)) {
    if (format.substr(at + 1, 1).find_first_of(letters) != std::string_view::npos) return true;
  }
  return false;
}

class Validator {
 public:
  Validator(const TableOptions& options, const OptionLocator& locate)
      : options_(options),
        write_(options.write_disposition),
        mode_(write_mode(options)),
        locate_(locate),
        names_(options) {}

  void run() const {
    if (const auto fault = find_unstorable_text(options_))
      require(false, fault->option, fault->complaint);
    check_strategy_options();
    check_strategy_needs();
    check_columns(options_.columns);
    check_nested_hints();
    check_placeholders();
    check_names();
    check_input_options();
    check_safeguards();
    if (options_.layout == Layout::AsIs) check_as_is();
    require(!options_.evolution_engine || options_.type_conflict == TypeConflict::Variant ||
                options_.type_conflict == conflict_rule(options_),
            "evolution_engine",
            "decides what becomes of a type conflict, and type_conflict says otherwise; keep one");
    require(options_.max_table_nesting.value_or(0) >= 0, "max_table_nesting", "cannot be negative");
    require(!options_.incremental || !options_.incremental->cursor_path.empty(), "incremental",
            "needs a cursor_path");
  }

 private:
  void require(bool condition, std::string_view option, std::string_view complaint) const {
    if (condition) return;
    fail_at(ErrorKind::Usage, locate_ ? locate_(option) : Location(), "{} {}", option, complaint);
  }

  void only_with(bool given, std::string_view option,
                 std::initializer_list<WriteMode> modes) const {
    std::vector<std::string_view> names;
    for (const WriteMode mode : modes) names.push_back(name_of(mode));
    require(!given || contains(modes, mode_), option,
            fmt::format("does not apply to {}; it goes with {}", name_of(mode_),
                        fmt::join(names, ", ")));
  }

  void check_strategy_options() const {
    using enum WriteMode;
    require(!write_.strategy || is_merge(mode_), "strategy", "needs the disposition merge");
    only_with(write_.recreate, "recreate", {Replace});
    only_with(!write_.destination_scope.empty(), "destination_scope", {DeleteInsert, Scd2, Cdc});
    only_with(!write_.source_filter.empty(), "source_filter",
              {DeleteInsert, Upsert, Scd2, Cdc, ReplacePartitions});
    only_with(!write_.partitions.empty(), "partitions", {ReplacePartitions});
    only_with(write_.only_partitions.has_value(), "only_partitions", {ReplacePartitions});
    only_with(write_.moved_keys.has_value(), "moved_keys", {ReplacePartitions});
    only_with(!write_.op_column.empty(), "op_column", {Changes});
    only_with(write_.upsert, "upsert", {Changes});
    only_with(write_.missing_fields.has_value(), "missing_fields", {Changes});
    only_with(!write_.validity_column_names.empty(), "validity_column_names", {Scd2});
    only_with(!write_.boundary_timestamp.empty(), "boundary_timestamp", {Scd2});
    only_with(!write_.active_record_timestamp.empty(), "active_record_timestamp", {Scd2});
    only_with(!write_.row_version_column_name.empty(), "row_version_column_name", {Scd2});
    require(!write_.out_of_scope || !write_.destination_scope.empty(), "out_of_scope",
            "needs a destination_scope");
    require(options_.watermark_column.empty() || mode_ != Replace, "watermark_column",
            "does not apply to replace, whose rerun leaves the same rows anyway; remove it");
  }

  void check_strategy_needs() const {
    using enum WriteMode;
    const bool keyed = mode_ == Upsert || mode_ == InsertOnly || mode_ == Cdc || mode_ == Changes;
    require(!keyed || !options_.primary_key.empty(), "strategy",
            fmt::format("{} needs a primary_key", name_of(mode_)));
    require(mode_ != Changes || !write_.op_column.empty(), "strategy",
            "changes needs an op_column");
    const auto any_hint = [&](auto has) {
      return std::ranges::any_of(options_.columns,
                                 [&](const auto& column) { return has(column.second); });
    };
    require(
        mode_ != ReplacePartitions ||
            any_hint([](const ColumnHint& hint) { return hint.partition.has_value(); }),
        "strategy",
        "replace-partitions needs a partition column, such as columns: {day: {partition: true}}");
    require((mode_ != Scd2 && mode_ != Changes) ||
                !any_hint([](const ColumnHint& hint) { return hint.hard_delete; }),
            "hard_delete", fmt::format("does not apply to {}", name_of(mode_)));
    const auto& validity = write_.validity_column_names;
    require(validity.empty() || (validity.size() == 2 && !same_column(validity[0], validity[1])),
            "validity_column_names", "takes two different names: from and to");
    check_moment(write_.boundary_timestamp, "boundary_timestamp");
    check_moment(write_.active_record_timestamp, "active_record_timestamp");
  }

  void check_input_options() const {
    const CsvOptions& csv = options_.csv;
    const bool is_mark = csv.separator.size() == 1 && csv.separator[0] > 0 &&
                         csv.separator.find_first_of("\"\r\n") == std::string::npos;
    require(csv.separator.empty() || is_mark || csv.separator == "tab" || csv.separator == "\\t",
            "separator", "takes one ASCII character other than a quote, or the word tab");
    require(csv.escape == CsvEscape::None || csv.separator != "\\", "escape",
            "cannot be the separator too");
    require(csv.header_line.value_or(0) >= 0, "header_line", "cannot be negative");
    require(!options_.changed_files || options_.new_files_only, "changed_files",
            "needs new_files_only: true");
  }

  void check_safeguards() const {
    for (const auto& [option, text] : {std::pair("max_rejects", options_.max_rejects),
                                       std::pair("max_deleted", options_.max_deleted)}) {
      require(text.empty() || RowAllowance::parse(text), option,
              "takes a count such as 100, or a share such as \"20%\", not " + shown(text));
    }
    require(!options_.refresh || !write_.only_partitions, "refresh",
            "replaces the whole table, and only_partitions allows only some of it. Leave one out");
    require(!contains(options_.select, ""), "select", "has an empty path");
    require(!contains(options_.exclude, ""), "exclude", "has an empty path");
  }

  void check_as_is() const {
    const auto forbid = [&](bool given, std::string_view option) {
      require(!given, option,
              "does not apply to layout: as-is, which writes one table with no link columns");
    };
    forbid(!options_.nested_hints.empty(), "nested_hints");
    forbid(!options_.propagate.empty(), "propagate");
    forbid(options_.max_table_nesting.has_value(), "max_table_nesting");
    forbid(options_.root_key == true, "root_key");
    forbid(write_.missing_fields.has_value(), "missing_fields");
    forbid(options_.compat == Compat::Dlt && options_.format != InputFormat::Dlt, "compat");
    require(mode_ != WriteMode::Scd2 || !write_.row_version_column_name.empty(), "strategy",
            "scd2 needs a row_version_column_name under layout: as-is, which has no _dlt_id to "
            "hold a row's hash");
  }

  void check_moment(const std::string& text, std::string_view option) const {
    require(text.empty() || parse_timestamp(text) || parse_date(text), option,
            "takes an ISO date or timestamp, not " + shown(text));
  }

  void check_columns(const Named<ColumnHint>& columns) const {
    int partitions = 0;
    int sorts = 0;
    int deletes = 0;
    int clusters = 0;
    for (const auto& [name, hint] : columns) {
      check_hint(name, hint);
      partitions += hint.partition ? 1 : 0;
      sorts += hint.dedup_sort ? 1 : 0;
      deletes += hint.hard_delete ? 1 : 0;
      clusters += hint.cluster ? 1 : 0;
    }
    require(partitions <= 1, "partition", "may be set on one column of a table only");
    require(sorts <= 1, "dedup_sort", "may be set on one column only");
    require(deletes <= 1, "hard_delete", "may be set on one column only");
    require(clusters <= 4, "cluster", "may be set on four columns of a table at most");
  }

  void check_hint(const std::string& name, const ColumnHint& hint) const {
    using enum TypeName;
    const auto type = declared_type(hint);
    const auto is = [&](TypeName wanted) { return type && type->is(wanted); };
    const auto require_of = [&](bool condition, std::string_view option,
                                std::string_view complaint) {
      require(condition, option, fmt::format("of column {} {}", shown(name), complaint));
    };
    require_of(!hint.hash || ((!type || is(Text)) && !hint.partition && !hint.dedup_sort &&
                              !hint.hard_delete),
               "hash", "gives text with no order, so it takes no other type and no such role");
    require_of(!hint.scale || is(Decimal), "scale", "needs data_type: decimal");
    require_of(
        !hint.precision || is(Decimal) ||
            (is(Bigint) && contains(std::array{8, 16, 32, 64}, *hint.precision)) ||
            ((is(Timestamp) || is(Time)) && hint.precision == 6),
        "precision",
        "is a decimal's digits, a bigint's bits (8, 16, 32 or 64), or 6 for a time or timestamp");
    require_of(!type || !is(Decimal) ||
                   (type->precision >= 1 && type->precision <= max_decimal_digits &&
                    type->scale >= 0 && type->scale <= type->precision),
               "precision", "must be from 1 to 38, and no less than its scale");
    require_of(!hint.timezone || is(Timestamp), "timezone", "needs data_type: timestamp");
    require_of(hint.format.empty() || is(Date) || is(Time) || is(Timestamp), "format",
               "needs data_type: date, time or timestamp");
    const auto unknown = unknown_directive(hint.format);
    require_of(!unknown, "format",
               fmt::format("has {}; the known fields are %Y %y %m %b %B %d %H %I %p %M %S %f %z",
                           unknown.value_or("")));
    require_of(hint.format.empty() ||
                   is_understood_format(hint.format, name_of(type.value_or(DataType()).name)),
               "format",
               fmt::format("is {}, which is not understood. Use {}", shown(hint.format),
                           is(Time) ? "a pattern such as %H:%M:%S"
                                    : "epoch_s, epoch_ms, epoch_us, epoch_ns, or a pattern such "
                                      "as %Y%m%d"));
    if (!hint.partition) return;
    const auto* range = std::get_if<IntegerRange>(&*hint.partition);
    require_of(range == nullptr || (range->interval > 0 && range->start < range->end), "partition",
               "needs a positive interval, and a start below its end");
    require_of(!type || can_partition(*type, *hint.partition) || ignores_unfit_partitions(options_),
               "partition",
               "does not suit its type: hours need a timestamp; days, months and years a date or "
               "timestamp; {start, end, interval} a bigint");
  }

  void check_nested_hints() const {
    for (const auto& [path, hints] : options_.nested_hints) {
      check_columns(hints.columns);
      for (const auto& [name, hint] : hints.columns) {
        require(!hint.dedup_sort && !hint.hard_delete, "nested_hints",
                fmt::format(
                    "of {} cannot take dedup_sort or hard_delete: nested rows follow their root",
                    shown(path)));
      }
      if (!hints.write_disposition) continue;
      TableOptions rest{.write_disposition = *hints.write_disposition};
      const bool scoped = !std::exchange(rest.write_disposition.destination_scope, {}).empty();
      const bool same_mode =
          write_mode(rest) == mode_ || rest.write_disposition.disposition == Disposition::Append ||
          (is_merge(mode_) && is_merge(write_mode(rest)) && !rest.write_disposition.strategy);
      rest.write_disposition.disposition = Disposition::Append;
      rest.write_disposition.strategy.reset();
      require(same_mode && options_to_json(rest) == "{}", "nested_hints",
              fmt::format("of {} may repeat the root's disposition and strategy and add a "
                          "destination_scope, and nothing else",
                          shown(path)));
      require(!scoped || (mode_ == WriteMode::DeleteInsert && !write_.destination_scope.empty()),
              "nested_hints",
              fmt::format("of {} has a destination_scope, which needs delete-insert and a "
                          "destination_scope on the root",
                          shown(path)));
      check_sql(hints.write_disposition->destination_scope, "destination_scope");
    }
  }

  void check_placeholders() const {
    for (const auto& [name, value] : write_.extra_placeholders) {
      require(!is_table_placeholder(name), "extra_placeholders",
              fmt::format("cannot redefine the built-in {{{}}}", name));
    }
    check_sql(write_.destination_scope, "destination_scope");
    check_sql(write_.source_filter, "source_filter");
  }

  void check_sql(const std::string& sql, std::string_view option) const {
    const SqlTemplate parsed = parse_sql_template(sql);
    require(parsed.problem.empty(), option, parsed.problem);
    for (const TemplatePiece& piece : parsed.pieces) {
      if (!piece.is_placeholder) continue;
      const auto* extra =
          find_by(write_.extra_placeholders, &Named<Placeholder>::value_type::first, piece.text);
      require(extra != nullptr || is_built_in_placeholder(piece.text), option,
              fmt::format("uses the unknown placeholder {{{}}}; define it under "
                          "extra_placeholders, or write {{{{ and }}}} for literal braces",
                          piece.text));
      // A value brings its own quotes, and would end the user's.
      require(!piece.in_quotes || (extra == nullptr && is_numeric_placeholder(piece.text)), option,
              fmt::format(
                  "has {{{}}} inside quotes, or after a # or an escaped, triple or dollar quote. "
                  "Stowline quotes each value itself; make other odd text a placeholder too",
                  piece.text));
      require(
          option != "source_filter" || extra == nullptr ||
              !std::holds_alternative<Derived>(extra->second),
          option,
          fmt::format("cannot use {{{}}}, whose value comes from the rows that the filter keeps",
                      piece.text));
      require(option != "source_filter" || !is_table_placeholder(piece.text), option,
              fmt::format("cannot use {{{}}}; it sees the load's columns by their bare names",
                          piece.text));
    }
  }

  [[nodiscard]] bool same_column(const std::string& left, const std::string& right) const {
    return !left.empty() && !right.empty() &&
           names_.readings(left).front() == names_.readings(right).front();
  }

  void check_names() const {
    for (const auto* key : {&options_.primary_key, &options_.merge_key}) {
      for (const std::string& name : *key) {
        require(!name.empty(), key == &options_.primary_key ? "primary_key" : "merge_key",
                "has an empty name");
        require(!same_column(name, write_.op_column), "op_column", "cannot be part of a key");
        require(!same_column(name, options_.watermark_column), "watermark_column",
                "cannot be part of a key");
      }
    }
    for (const auto& [name, hint] : options_.columns) {
      require(!hint.hash || !options_.incremental ||
                  !same_column(name, options_.incremental->cursor_path),
              "hash", "gives text with no order, which cannot be a cursor");
      require(!hint.hash || !same_column(name, options_.file_column), "hash",
              "cannot hide the file_column, as reports and the history have the files' paths too");
    }
    require(!same_column(options_.watermark_column, write_.op_column), "watermark_column",
            "cannot be the op_column");
    const auto require_free = [&](const std::string& name, std::string_view option) {
      require(name.empty() || !is_reserved_column(column_name_for(name, options_), options_.layout),
              option,
              fmt::format("cannot use the name {}, which Stowline fills itself", shown(name)));
    };
    require_free(options_.watermark_column, "watermark_column");
    for (const auto& name : write_.validity_column_names)
      require_free(name, "validity_column_names");
    for (const auto& name : options_.propagate) require_free(name, "propagate");
    for (const auto& [name, hint] : options_.columns)
      require_free(names_.readings(name).front(), "columns");
    for (const auto& [from, to] : options_.rename) require_free(to, "rename");
  }

  const TableOptions& options_;
  const WriteDisposition& write_;
  WriteMode mode_;
  const OptionLocator& locate_;
  NameResolver names_;
};

}  // namespace

bool is_understood_format(std::string_view format, std::string_view data_type) {
  if (data_type == "time") return has_field(format, "HIMS");
  return epoch_digits(format) || has_field(format, data_type == "date" ? "YymbBd" : "YymbBdHIMS");
}

void validate(const TableOptions& options, const OptionLocator& locate) {
  Validator(options, locate).run();
  validate_governance(options, locate);
}

}  // namespace stowline
