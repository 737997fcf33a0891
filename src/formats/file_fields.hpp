#pragma once

// The fields that a record gets from where its file lies: one for each folder such as
// `day=2026-10-01`, and the `file_column`.

#include <arrow/type_fwd.h>

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "formats/csv/cell_spelling.hpp"
#include "normalize/segment_builder.hpp"

namespace stowline {

/// The fields of all the files of one table. Threads share it unchanged.
class FileFields {
 public:
  struct Given {
    std::string key;
    std::string column;
    /// Empty for NULL.
    std::string text;
    CellSpelling spelling;
    bool is_file_column = false;
  };

  /// `paths` has each source's path below its input's start. The rules must outlive this.
  FileFields(const ShapeRules& rules, std::vector<std::string> paths);

  [[nodiscard]] bool empty() const { return paths_.empty(); }
  /// None where no file gives a field.
  [[nodiscard]] const std::vector<std::string>& paths() const { return paths_; }
  [[nodiscard]] std::vector<Given> of(std::int32_t source) const;

 private:
  const ShapeRules* rules_;
  std::vector<std::string> paths_;
  /// By the folders' key. All its values together show how they are written, as in a CSV column.
  std::map<std::string, CellSpelling> spellings_;
};

/// Adds those fields to the records of one chunk, each after the record's own. It serves one
/// thread.
class FileFieldAdder {
 public:
  explicit FileFieldAdder(const FileFields& fields) : fields_(&fields) {}

  /// The next records go to another segment.
  void leave_segment() {
    targets_.clear();
    own_fields_.clear();
    source_ = no_source;
  }
  /// For the segment's last record, which has named its fields.
  void add(SegmentBuilder& segment) {
    if (!fields_->empty()) [[unlikely]]
      add_to_last(segment, 1, nullptr);
  }
  /// For the segment's last records, which all have the fields of `schema`.
  void add(SegmentBuilder& segment, std::int64_t records, const arrow::Schema& schema) {
    if (!fields_->empty()) add_to_last(segment, static_cast<std::uint32_t>(records), &schema);
  }

  /// How many values folders have given to each column.
  [[nodiscard]] const std::map<std::string, std::int64_t>& given() const { return given_; }

 private:
  static constexpr std::int32_t no_source = -1;

  struct Target {
    FileFields::Given given;
    Field* field = nullptr;
    std::string scratch;
    std::optional<Value> value;
    std::int64_t* count = nullptr;
    /// The records' own fields that map to the same column.
    std::vector<const Field*> rivals;
    bool is_in_schema = false;
  };

  void bind(SegmentBuilder& segment, const arrow::Schema* schema);
  void find_rivals(const Field& record);
  void add_to_last(SegmentBuilder& segment, std::uint32_t records, const arrow::Schema* schema);

  const FileFields* fields_;
  std::int32_t source_ = no_source;
  /// A value may point into its target, so they never move.
  std::deque<Target> targets_;
  std::set<const Field*> own_fields_;
  std::size_t members_seen_ = 0;
  std::map<std::string, std::int64_t> given_;
};

}  // namespace stowline
