#include "prepare/select/change_fold.hpp"

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "engine/engine_dialect.hpp"
#include "prepare/select/digit_order.hpp"
#include "prepare/shape/segment_reader.hpp"
#include "prepare/shape/verdicts.hpp"
#include "schema/names.hpp"

namespace stowline {
namespace {

class ChangeFolder {
 public:
  ChangeFolder(const PrepareContext& context, const LoadShape& shape, PreparedLoad& load)
      : context_(context),
        shape_(shape),
        load_(load),
        root_(load.tables.front()),
        engine_(context.engine) {}

  void run(const std::map<std::string, std::string>& required, Findings& findings) {
    const std::int64_t records = root_.staged.rows;
    load_.folded.emplace();
    play();
    fold_roots();
    for (const auto& [name, reason] : required) require_values(name, reason);
    const std::int64_t effective = count("_stowline_feed", "_stowline_counts");
    const std::int64_t removed = count("_stowline_roots", "_stowline_op = 'd'");
    for (std::size_t i = 1; i < load_.tables.size(); ++i) fold_nested(i);
    export_rows(root_.staged, "FROM _stowline_roots ORDER BY _stowline_last", 0);
    findings.count("duplicates_dropped", effective + removed - root_.staged.rows);
    findings.count("changed_nothing", records - effective - removed);
  }

 private:
  std::int64_t count(std::string_view table, std::string_view where) {
    return engine_.execute(fmt::format("SELECT count(*) FROM {} WHERE {}", table, where));
  }

  [[nodiscard]] std::string key_list() const {
    std::vector<std::string> names;
    names.reserve(shape_.primary_key.size());
    for (const KeyTerm& term : shape_.primary_key) names.push_back(sql_.quoted(term.column));
    return fmt::to_string(fmt::join(names, ", "));
  }

  // The id, the place in the feed and the named fields of each record.
  [[nodiscard]] std::string order_of_records() const {
    std::vector<Path> files(context_.load.segments.size());
    for_each_index(context_.workers(), files.size(), [&](std::size_t index) {
      SegmentReader reader(context_.files, context_.load, index);
      const Part& part = reader.root();
      CellBuilder positions(DataType::of(TypeName::Bigint));
      for (std::int64_t row = 0; row < part.rows; ++row)
        positions.set(row, {.whole = Position{index, row}.packed()});
      files[index] = context_.scratch_file(fmt::format("order-{}", index));
      write_parquet(context_.files, files[index],
                    {{link::id, reader.field(part, link::id)},
                     {"_stowline_position", positions.finish(part.rows)},
                     {part_field::named, reader.field(part, part_field::named)}});
    });
    return sql_.parquet_scan(files);
  }

  // The stored rows with the feed's keys: those, and their ids and copied columns under new names.
  std::string stored_rows() {
    std::vector<std::string> wanted = key_columns(shape_.primary_key);
    const auto is_stored = [&](const std::string& name) { return root_.stored->columns.has(name); };
    const bool starts_empty = !root_.stored || load_.resets || load_.refreshes;
    const bool may_match = !starts_empty && has_key_columns(*root_.stored, shape_.primary_key);
    wanted.emplace_back(link::id);
    wanted.insert(wanted.end(), root_.target.lineage.copied.begin(),
                  root_.target.lineage.copied.end());

    std::vector<Row> rows;
    Select query{.from = {root_.target.ref},
                 .where = shares_key({root_.target.ref, true}, shape_.primary_key),
                 .purpose = "finds the stored rows that the feed changes"};
    if (may_match) {
      // A column that is still to be added is asked for under the key's name, and taken as null.
      for (const std::string& name : wanted)
        query.outputs.push_back({is_stored(name) ? name : wanted.front()});
      context_.destination.stage(root_.staged);
      rows = context_.destination.look_up(query).value_or(std::vector<Row>());
    }
    std::vector<NamedArray> fields;
    std::vector<std::string> outputs;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const DataType& type = root_.target.columns.at(wanted[i]).type;
      CellBuilder values(type);
      std::string scratch;
      for (std::int64_t row = 0; row < std::ssize(rows) && is_stored(wanted[i]); ++row) {
        const auto& text = rows[row][i].text;
        if (const auto cell = text ? parse_cell(*text, type, scratch) : std::nullopt)
          values.set(row, *cell);
      }
      fields.push_back({fmt::format("field{}", i), values.finish(std::ssize(rows))});
      outputs.push_back(fmt::format(
          "CAST(field{} AS {}) AS {}", i, sql_.type(type),
          i < shape_.primary_key.size() ? fmt::format("_stowline_key{}", i) : was(wanted[i])));
    }
    const Path file = context_.scratch_file("stored");
    write_parquet(context_.files, file, fields);
    return fmt::format("SELECT {}, true AS _stowline_found FROM {}", fmt::join(outputs, ", "),
                       sql_.parquet_scan({file}));
  }

  [[nodiscard]] std::string was(const std::string& column) const {
    return sql_.quoted("_stowline_was " + column);
  }

  // Puts last the record that `dedup_sort` would keep. The roots must be staged in the engine.
  std::string sort_order() {
    const std::string column = sql_.quoted(shape_.dedup_sort);
    const char* way = shape_.dedup_order == SortOrder::Descending ? "ASC" : "DESC";
    const bool as_numbers = context_.options().compat != Compat::Dlt &&
                            root_.target.columns.at(shape_.dedup_sort).type.is(TypeName::Text) &&
                            count(sql_.relation({root_.staged.table, true}),
                                  fmt::format("NOT regexp_full_match({}, '[0-9]+')", column)) == 0;
    return as_numbers ? number_order_sql(column, way, "FIRST")
                      : fmt::format("{} {} NULLS FIRST", column, way);
  }

  // A key's row begins at turn 0 if it is stored and never deleted, and else at the first insert
  // after its last delete. The records that count are that insert and the updates after it.
  void play() {
    engine_.execute(sql_.stage(root_.staged));
    const std::string by_sort = shape_.dedup_sort.empty() ? "" : sort_order() + ", ";
    std::vector<std::string> stored_key;
    std::vector<std::string> same_key;
    for (const KeyTerm& term : shape_.primary_key) {
      stored_key.push_back(fmt::format("_stowline_key{}", stored_key.size()));
      same_key.push_back(
          fmt::format("{} IS NOT DISTINCT FROM {}", sql_.quoted(term.column), stored_key.back()));
    }
    engine_.execute(fmt::format(
        "CREATE TEMP TABLE _stowline_feed AS "
        "WITH stored AS (SELECT DISTINCT ON ({0}) * FROM ({1})), "
        "turns AS (SELECT *, string_split(_stowline_named, chr(10)) AS _stowline_names, "
        "row_number() OVER (ORDER BY {2}_stowline_position) AS _stowline_turn "
        "FROM {3} JOIN {4} USING (_dlt_id) LEFT JOIN stored ON {5}), "
        "deletes AS (SELECT *, coalesce(max(_stowline_turn) FILTER (_stowline_op = 'd') "
        "OVER (PARTITION BY {6}), 0) AS _stowline_delete FROM turns), "
        "starts AS (SELECT *, CASE WHEN _stowline_found AND _stowline_delete = 0 THEN 0 "
        "ELSE min(_stowline_turn) FILTER (_stowline_op IN ('i', 'w') AND _stowline_turn > "
        "_stowline_delete) "
        "OVER (PARTITION BY {6}) END AS _stowline_start FROM deletes) "
        "SELECT *, coalesce(_stowline_turn = _stowline_start OR "
        "(_stowline_turn > _stowline_start AND _stowline_op IN ('u', 'w')), false) AS "
        "_stowline_counts FROM starts",
        fmt::join(stored_key, ", "), stored_rows(), by_sort,
        sql_.relation({root_.staged.table, true}), order_of_records(), fmt::join(same_key, " AND "),
        key_list()));
  }

  // Whether a record decides this column or list: it names it, puts a plain value or a null in
  // place of an object around it, or an object in its own place.
  [[nodiscard]] std::string decides(const std::string& name) const {
    if (context_.options().write_disposition.missing_fields == MissingFields::Clear)
      return "_stowline_counts";
    std::vector<std::string> names = {sql_.string(name),
                                      sql_.string(name.substr(0, name.rfind("__v_")) + '.')};
    for (auto at = name.find("__", 1); at != std::string::npos; at = name.find("__", at + 1))
      names.push_back(sql_.string(name.substr(0, at)));
    return fmt::format(
        "(_stowline_counts AND (_stowline_turn = _stowline_start OR list_has_any(_stowline_names, "
        "[{}])))",
        fmt::join(names, ", "));
  }

  [[nodiscard]] std::string last_of(const std::string& column, const std::string& deciding) const {
    return fmt::format("arg_max_null(feed.{}, _stowline_turn) FILTER ({})", sql_.quoted(column),
                       deciding);
  }

  void add_condition_column(const std::string& name, const std::string& value,
                            std::vector<std::string>& outputs) {
    root_.staged.columns.push_back({.name = name, .written = false});
    outputs.push_back(fmt::format("{} AS {}", value, sql_.quoted(name)));
  }

  void fold_roots() {
    const std::string stored_id = fmt::format("any_value({})", was(link::id));
    const std::string id =
        fmt::format("coalesce({}, arg_max(feed._dlt_id, _stowline_turn))", stored_id);
    const std::string is_removed = "any_value(_stowline_start) IS NULL";
    std::vector<std::string> outputs = {
        key_list(), id + " AS _dlt_id", "max(_stowline_turn) AS _stowline_last",
        fmt::format("CASE WHEN {} THEN 'd' WHEN bool_or(_stowline_found) THEN 'u' ELSE 'i' END AS "
                    "_stowline_op",
                    is_removed)};
    std::vector<std::string> mask = {stored_id + " IS NULL"};
    std::vector<std::string> moves = {"false"};
    load_.folded->mask_positions[link::id] = 1;
    for (StagedColumn& column : root_.staged.columns) {
      const Column* target = root_.target.columns.find(column.name);
      if (target == nullptr || column.name == link::id ||
          shape_.root().constants.contains(column.name) ||
          is_in_key(shape_.primary_key, column.name) ||
          (!column.written && (target->has_default || !target->type.foreign.empty())))
        continue;
      column.constant.reset();
      column.written = true;
      const std::string deciding = decides(column.name);
      std::string value = last_of(column.name, deciding);
      mask.push_back(fmt::format("bool_or({})", deciding));
      load_.folded->mask_positions[column.name] = mask.size();
      if (contains(root_.target.lineage.copied, column.name)) {
        value = fmt::format("if({}, {}, any_value({}))", mask.back(), value, was(column.name));
        moves.push_back(fmt::format("{} IS DISTINCT FROM any_value({})", value, was(column.name)));
      }
      outputs.push_back(fmt::format("{} AS {}", value, sql_.quoted(column.name)));
    }
    add_condition_column(
        folded::mask,
        fmt::format("concat(CAST({} AS INTEGER))", fmt::join(mask, " AS INTEGER), CAST(")),
        outputs);
    add_condition_column(folded::moved,
                         fmt::format("if(bool_or(_stowline_found) AND NOT {} AND ({}), 'y', 'n')",
                                     is_removed, fmt::join(moves, " OR ")),
                         outputs);
    for (const char* link : {link::root_id, link::parent_id})
      add_condition_column(link, id, outputs);
    for (std::size_t i = 1; i < load_.tables.size(); ++i) {
      const std::string deciding = decides(shape_.tables[i].suffix);
      outputs.push_back(fmt::format("{} AS _stowline_source{}", last_of(link::id, deciding), i));
      add_condition_column(
          folded::list(i),
          fmt::format("if(bool_or(_stowline_found) AND ({} OR bool_or({})), 'y', 'n')", is_removed,
                      deciding),
          outputs);
    }
    engine_.execute(fmt::format(
        "CREATE TEMP TABLE _stowline_roots AS SELECT {} FROM _stowline_feed AS feed GROUP BY {} "
        "HAVING bool_or(_stowline_counts) OR (bool_or(_stowline_found) AND {})",
        fmt::join(outputs, ", "), key_list(), is_removed));
    load_.folded->moves_copies =
        count("_stowline_roots", fmt::format("{} = 'y'", folded::moved)) > 0;
  }

  void require_values(const std::string& name, const std::string& reason) {
    const auto& positions = load_.folded->mask_positions;
    const bool is_missing =
        positions.contains(name)
            ? count("_stowline_roots",
                    fmt::format("_stowline_op <> 'd' AND {} IS NULL AND substr({}, {}, 1) = '1'",
                                sql_.quoted(name), folded::mask, positions.at(name))) > 0
            : !root_.target.columns.has(name) && count("_stowline_roots", "_stowline_op = 'i'") > 0;
    if (is_missing)
      fail(ErrorKind::Data, "the feed leaves {}.{} null in some row, but {}", root_.target.ref.name,
           name, reason);
  }

  // Each list comes whole from the last record that decides it, and gets the root's id and values.
  void fold_nested(std::size_t index) {
    PreparedTable& table = load_.tables[index];
    if (count("_stowline_roots", folded::list(index) + " = 'y'") > 0)
      load_.folded->replaced.insert(index);
    if (table.staged.rows == 0) return;
    engine_.execute(sql_.stage(table.staged));
    std::vector<std::string> changed = {"root._dlt_id AS _dlt_root_id",
                                        "if(nested._dlt_parent_id = record._dlt_id, root._dlt_id, "
                                        "nested._dlt_parent_id) AS _dlt_parent_id"};
    for (StagedColumn& column : table.staged.columns) {
      if (!contains(table.target.lineage.copied, column.name) ||
          !root_.target.columns.has(column.name))
        continue;
      column.constant.reset();
      column.written = true;
      // Where its record had no value, a nested row may have one of its own.
      changed.push_back(fmt::format(
          "coalesce(CAST(root.{0} AS {1}), if(record.{0} IS NULL, nested.{0}, NULL)) AS {0}",
          sql_.quoted(column.name), sql_.type(column.type)));
    }
    export_rows(
        table.staged,
        fmt::format("SELECT nested.* REPLACE ({}) FROM {} AS nested "
                    "JOIN _stowline_roots AS root ON nested._dlt_root_id = root._stowline_source{} "
                    "JOIN _stowline_feed AS record ON nested._dlt_root_id = record._dlt_id",
                    fmt::join(changed, ", "), sql_.relation({table.staged.table, true}), index),
        index);
  }

  void export_rows(StagedTable& staged, const std::string& query, std::size_t index) {
    const Path file = context_.scratch_file(fmt::format("folded-{}", index));
    staged.rows = engine_.execute(
        fmt::format("COPY ({}) TO {} (FORMAT parquet)", query, sql_.string(file.string())));
    staged.files = {file};
  }

  const PrepareContext& context_;
  const LoadShape& shape_;
  PreparedLoad& load_;
  PreparedTable& root_;
  EngineDialect sql_;
  Engine engine_;
};

}  // namespace

void fold_changes(const PrepareContext& context, const LoadShape& shape,
                  const std::map<std::string, std::string>& required, PreparedLoad& load,
                  Findings& findings) {
  if (load.root().staged.rows > 0) ChangeFolder(context, shape, load).run(required, findings);
}

}  // namespace stowline
