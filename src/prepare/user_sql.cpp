#include "prepare/user_sql.hpp"

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "config/sql_template.hpp"
#include "prepare/staging.hpp"
#include "schema/calendar.hpp"
#include "schema/names.hpp"

namespace stowline {
namespace {

void select_by_user_sql(const PrepareContext& context, std::string_view option, const Select& query,
                        const RowHandler& on_row) {
  try {
    context.destination.select(query, on_row);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Usage) throw;
    fail(ErrorKind::Usage, "the warehouse refuses the {} of {}: {}", option, query.from.table.name,
         error.reason());
  }
}

bool mentions(const UserSql& sql, const std::string& column) {
  const auto is_word = [](char c) {
    return c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0;
  };
  for (const UserSql::Piece& piece : sql.pieces) {
    const auto* written = std::get_if<std::string>(&piece);
    const std::string text = written != nullptr ? ' ' + ascii_lower(*written) + ' ' : "";
    for (auto at = text.find(column); at != std::string::npos; at = text.find(column, at + 1)) {
      if (!is_word(text[at - 1]) && !is_word(text[at + column.size()])) return true;
    }
  }
  return false;
}

Location locate_row(const PrepareContext& context, const TableShape& table, std::string_view id) {
  for (std::size_t index = 0; index < context.load.segments.size(); ++index) {
    SegmentReader reader(context.files, context.load, index);
    const Part* part = find_by(reader.segment().parts, &Part::table, table.suffix);
    for (std::int64_t row = 0; part != nullptr && row < part->rows; ++row) {
      if (id.ends_with(cell_at(*reader.field(*part, link::id), row).text))
        return reader.locate(*part, row);
    }
  }
  return {};
}

}  // namespace

UserSql bind_user_sql(const PrepareContext& context, const LoadShape& shape, const std::string& sql,
                      const TableRef& table, const PlaceholderValues& values, bool is_stored) {
  const auto boundary =
      shape.versioning ? parse_timestamp(shape.versioning->boundary.text.value()) : std::nullopt;
  const LoadFacts facts{context.load_id, context.load.table, context.created_at,
                        boundary ? boundary->micros : context.created_at};
  const std::vector<TemplatePiece> pieces = parse_sql_template(sql).pieces;
  UserSql bound;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const std::string& text = pieces[i].text;
    if (!pieces[i].is_placeholder) {
      bound.pieces.emplace_back(text);
    } else if (text == "table" && i + 1 < pieces.size() && pieces[i + 1].text.starts_with('.')) {
      bound.pieces.emplace_back(UserSql::ThisRow());
    } else if (is_table_placeholder(text)) {
      bound.pieces.emplace_back(Relation{table, text != "table" || !is_stored});
    } else if (values.contains(text)) {
      std::visit([&](const auto& extra) { bound.pieces.emplace_back(extra); }, values.at(text));
    } else {
      bound.pieces.emplace_back(built_in_placeholder(text, facts).value());
    }
  }
  return bound;
}

void apply_source_filter(const PrepareContext& context, const LoadShape& shape,
                         const PlaceholderValues& values, Verdicts& verdicts) {
  std::vector<FittedPart> parts(context.load.segments.size());
  for_each_index(context.workers(), parts.size(), [&](std::size_t index) {
    parts[index] = PartFitter(context, shape, index, verdicts.of(index)).fit_root_for_filter();
  });
  Table root = shape.root().target;
  const StagedTable staged = staged_table(shape, shape.root(), parts, root);
  if (staged.rows == 0) return;
  context.destination.stage(staged);
  const UserSql filter = bind_user_sql(
      context, shape, context.options().write_disposition.source_filter, root.ref, values);
  select_by_user_sql(
      context, "source_filter",
      {.from = {root.ref, true}, .outputs = {{position_field}}, .where = !Predicate{filter}},
      [&](const Row& row) {
        verdicts.at(Position::unpack(std::stoll(row[0].text.value()))) = Verdict::Drop;
      });
}

void check_scope(const PrepareContext& context, const TableShape& table, const UserSql& scope,
                 Findings& findings) {
  const TableRef& ref = table.target.ref;
  Select query{.from = {ref, true},
               .outputs = {{.function = Output::Function::Count}},
               .where = !Predicate{scope}};
  std::int64_t outside = 0;
  select_by_user_sql(context, "destination_scope", query,
                     [&](const Row& row) { outside = std::stoll(row[0].text.value()); });
  if (outside == 0) return;

  const TableOptions& options = context.options();
  const std::string rows =
      fmt::format("{} of the load's rows for {} {} outside its destination_scope", outside,
                  ref.name, outside == 1 ? "is" : "are");
  if (options.write_disposition.out_of_scope.value_or(
          options.compat == Compat::Dlt ? OutOfScope::Insert : OutOfScope::Refuse) ==
      OutOfScope::Insert) {
    findings.count("out_of_scope", outside);
    findings.warnings.push_back(rows + ", and a rerun would insert them again");
    return;
  }
  query.outputs = {{link::id}};
  query.limit = 1;
  for (const Column& column : table.target.columns) {
    if (column.type.foreign.empty() && mentions(scope, column.name))
      query.outputs.push_back({column.name});
  }
  const Row example = context.destination.rows(query).at(0);
  std::string values;
  for (std::size_t i = 1; i < example.size(); ++i) {
    values += fmt::format("{} {} is {}", i == 1 ? "; here" : " and", query.outputs[i].column,
                          example[i].text ? shown(*example[i].text) : "null");
  }
  fail_at(ErrorKind::Data, locate_row(context, table, example[0].text.value()),
          "{}{}. A rerun would double such rows: widen the scope, leave them out with "
          "source_filter, or allow them with out_of_scope: insert",
          rows, values);
}

}  // namespace stowline
