#include "prepare/shape/column_roles.hpp"

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "prepare/shape/dlt_history.hpp"
#include "schema/calendar.hpp"
#include "schema/convert.hpp"
#include "schema/dlt_ids.hpp"
#include "schema/names.hpp"

namespace stowline {
namespace {

class RoleAssigner {
 public:
  RoleAssigner(const PrepareContext& context, LoadShape& shape, Findings& findings)
      : context_(context),
        options_(context.options()),
        shape_(shape),
        root_(shape.tables.front()),
        findings_(findings) {}

  void run() {
    shape_.primary_key = key(options_.primary_key, "primary_key");
    shape_.merge_key = key(options_.merge_key, "merge_key");
    record_keys();
    assign_markers();
    if (!options_.file_column.empty()) shape_.file_column = column(options_.file_column);
    if (options_.incremental) {
      shape_.cursor = column(options_.incremental->cursor_path);
      root_.exact.emplace(shape_.cursor, "cursor");
    }
    for (const std::string& spelling : columns_to_copy(options_)) {
      const std::string name = column(spelling);
      if (root_.target.columns.has(name)) {
        add_once(root_.target.lineage.copied, name);
      } else if (!root_.named.contains(name) && context_.load.records() > 0) {
        findings_.warnings.push_back(
            fmt::format("propagate names {}, but no record has that field", shown(spelling)));
      }
    }
    if (!options_.watermark_column.empty()) assign_watermark(options_.watermark_column);
    if (shape_.mode == WriteMode::Scd2) assign_versioning();
    refuse_compared_geography();
    if (shape_.takes_spare_ids) require_whole_names(context_, shape_);
  }

 private:
  void refuse_compared_geography() const {
    for (const auto& [name, role] : root_.exact) {
      const Column* found = root_.target.columns.find(name);
      if (found == nullptr || !found->type.is(TypeName::Geography)) continue;
      fail(ErrorKind::Usage,
           "{}.{} is a geography, whose values cannot be compared, so it can be no {}. Choose "
           "another column",
           root_.target.ref.name, name, role);
    }
  }

  [[nodiscard]] std::string column(const std::string& spelling) const {
    return shape_.root_column(options_, spelling);
  }

  [[nodiscard]] bool is_declared_nullable(const std::string& name) const {
    return std::ranges::any_of(options_.columns, [&](const auto& hint) {
      return hint.second.nullable.value_or(false) && column(hint.first) == name;
    });
  }

  std::vector<KeyTerm> key(const std::vector<std::string>& spellings, std::string_view option) {
    std::vector<KeyTerm> terms;
    for (const std::string& spelling : spellings) {
      const std::string name = column(spelling);
      if (name == link::id && is_dlt_package(options_) && options_.layout == Layout::Linked) {
        terms.push_back({name});
        continue;
      }
      const bool nullable = is_declared_nullable(name);
      root_.exact.emplace(name, "key column");
      if (!nullable)
        root_.required[name] = fmt::format(
            "it is part of {}. If null is meant, declare the column nullable: true", option);
      if (nullable && !root_.target.columns.has(name)) {
        if (shape_.unfolds(root_, name)) {
          fail(ErrorKind::Data,
               "{} names {}, which holds an object or a list. Name the fields inside it, such as "
               "{}.id",
               option, shown(spelling), spelling);
        }
        // With no column on either side, null matches null in every row.
        continue;
      }
      if (!is_in_key(terms, name)) terms.push_back({name, nullable});
    }
    if (terms.empty() && !spellings.empty() && context_.load.records() > 0) {
      fail(ErrorKind::Data,
           "no record has a value in {} {}, so all would count as one. Check the name, or declare "
           "the column's data_type",
           option, shown(spellings.front()));
    }
    return terms;
  }

  void record_keys() {
    if (shape_.primary_key.empty() && shape_.merge_key.empty()) return;
    root_.target.lineage.primary_key = key_columns(shape_.primary_key);
    root_.target.lineage.merge_key = key_columns(shape_.merge_key);
  }

  void assign_markers() {
    for (const auto& [spelling, hint] : options_.columns) {
      if (!hint.dedup_sort && !hint.hard_delete) continue;
      const std::string name = column(spelling);
      if (!is_merge(shape_.mode)) {
        findings_.warnings.push_back(fmt::format("{} on {} has no effect under {}",
                                                 hint.dedup_sort ? "dedup_sort" : "hard_delete",
                                                 name, name_of(shape_.mode)));
      } else if (root_.target.columns.has(name)) {
        root_.exact.emplace(name, hint.dedup_sort ? "dedup_sort column" : "hard_delete column");
        if (hint.hard_delete) shape_.hard_delete = name;
        if (hint.dedup_sort) shape_.dedup_sort = name;
        shape_.dedup_order = hint.dedup_sort.value_or(shape_.dedup_order);
      } else if (hint.dedup_sort && context_.load.records() > 0) {
        findings_.warnings.push_back(
            fmt::format("dedup_sort names {}, but no record has a value there", shown(spelling)));
      }
    }
  }

  [[nodiscard]] bool has_values(const std::string& name) const {
    return std::ranges::any_of(context_.load.segments, [&](const Segment& segment) {
      return std::ranges::any_of(segment.parts.front().lanes, [&](const LaneInfo& lane) {
        return lane.column == name && lane.values > 0;
      });
    });
  }

  void stamp(const std::string& name, Literal value, std::string_view option) {
    if (has_values(name)) {
      fail(ErrorKind::Data,
           "the records have values in {}, which {} would overwrite. Choose another column, or "
           "keep the field with rename",
           name, option);
    }
    const Column* existing = root_.target.columns.find(name);
    if (existing == nullptr)
      existing = &root_.target.columns.add({.name = name, .type = value.type});
    if (!existing->type.is(value.type.name)) {
      fail(ErrorKind::Data, "{} needs a {} column, but {}.{} is {}. Choose another column", option,
           value.type.describe(), root_.target.ref.name, name, existing->type.describe());
    }
    if (value.text && existing->type.zoneless) value = without_zone(*value.text, existing->type);
    root_.required.erase(name);
    root_.named.erase(name);
    root_.constants[name] = std::move(value);
  }

  void assign_watermark(const std::string& spelling) {
    const std::string name = column(spelling);
    stamp(name, Literal::of_text(context_.trx_id.empty() ? context_.load_id : context_.trx_id),
          "watermark_column");
    Column& stamped = *root_.target.columns.find(name);
    if (options_.layout == Layout::AsIs && stamped.spelling.empty() &&
        equals_ignoring_case(spelling, name))
      stamped.spelling = spelling;
  }

  static Literal without_zone(const std::string& utc, const DataType& type) {
    return {type, utc.substr(0, utc.rfind('+'))};
  }

  static Literal moment(const std::string& text) {
    const DataType type = DataType::of(TypeName::Timestamp);
    std::string scratch;
    const auto cell = parse_cell(text, type, scratch);
    return cell ? to_literal(*cell, type) : Literal{type, std::nullopt};
  }

  // When the load was made, unless the clock then stood before a boundary that is stored.
  [[nodiscard]] std::int64_t own_boundary(const std::string& valid_from,
                                          const Versioning& versions) const {
    std::int64_t boundary = context_.created_at;
    if (!root_.stored || context_.snapshot.history(context_.load.table).data_as_of < boundary)
      return boundary;
    for (const std::string& name : {valid_from, versions.valid_to}) {
      if (!root_.stored->columns.has(name)) continue;
      const auto rows = context_.destination.look_up(
          {.from = {root_.target.ref},
           .outputs = {{name, Output::Function::Max}},
           .where = name == valid_from ? Predicate() : !versions.is_active(),
           .purpose = "finds the newest version, as the clock is behind it"});
      if (const auto last = parse_timestamp(rows ? rows->at(0).at(0).text.value_or("") : ""))
        boundary = std::max(boundary, last->micros + 1);
    }
    return boundary;
  }

  void assign_versioning() {
    const WriteDisposition& write = options_.write_disposition;
    Versioning versions{.identity = {.column = link::id, .prefix = version_hash_size}};
    if (!write.row_version_column_name.empty()) {
      const auto terms = key({write.row_version_column_name}, "row_version_column_name");
      versions.identity = terms.empty() ? KeyTerm() : terms.front();
    }
    const bool named = !write.validity_column_names.empty();
    versions.valid_to = named ? column(write.validity_column_names[1]) : "_dlt_valid_to";
    const std::string valid_from =
        named ? column(write.validity_column_names[0]) : "_dlt_valid_from";
    versions.active = moment(write.active_record_timestamp);
    versions.boundary = write.boundary_timestamp.empty()
                            ? Literal::of_timestamp(own_boundary(valid_from, versions))
                            : moment(write.boundary_timestamp);
    stamp(valid_from, versions.boundary, "scd2");
    stamp(versions.valid_to, versions.active, "scd2");
    if (root_.target.columns.at(versions.valid_to).type.zoneless) {
      versions.active = root_.constants.at(versions.valid_to);
      versions.boundary =
          without_zone(versions.boundary.text.value(), DataType::zoneless_timestamp());
    }
    if (write.row_version_column_name.empty()) {
      shape_.takes_spare_ids =
          !is_dlt_package(options_) && continues_dlt_history(context_, root_, versions);
      if (is_dlt_package(options_) || shape_.takes_spare_ids) versions.identity.prefix = 0;
    }
    shape_.versioning = std::move(versions);
  }

  const PrepareContext& context_;
  const TableOptions& options_;
  LoadShape& shape_;
  TableShape& root_;
  Findings& findings_;
};

}  // namespace

void assign_column_roles(const PrepareContext& context, LoadShape& shape, Findings& findings) {
  RoleAssigner(context, shape, findings).run();
}

}  // namespace stowline
