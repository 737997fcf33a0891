#include "prepare/cells/open_spellings.hpp"

#include <bit>

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "formats/csv/cell_spelling.hpp"
#include "formats/csv/csv_facts.hpp"

namespace stowline {
namespace {

using Spellings = std::map<std::string, std::string>;

// The ledger's subjects.
constexpr const char* mark_subject = "decimal mark";
std::string mark_subject_of(const std::string& column) {
  return "decimal mark of " + column;
}
std::string dates_subject_of(const std::string& column) {
  return "dates of " + column;
}

// What some files show together.
struct JointProof {
  std::set<std::string> file_marks;
  std::map<std::string, std::set<std::string>> column_marks;
  std::map<std::string, DateFormats> dates;

  void add(const CsvForm& form) {
    if (!form.mark.empty()) file_marks.insert(form.mark);
    for (const auto& [column, mark] : form.column_marks) {
      if (mark != open_mark) column_marks[column].insert(mark);
    }
    for (const auto& [column, formats] : form.dates)
      dates.try_emplace(column, any_date_format).first->second &= date_formats_from_text(formats);
  }

  // Empty if no file shows it.
  [[nodiscard]] std::string mark_of(const std::string& column) const {
    std::set<std::string> marks = file_marks;
    marks.erase(mixed_marks);
    if (const auto own = column_marks.find(column); own != column_marks.end())
      marks.insert(own->second.begin(), own->second.end());
    return marks.size() > 1 ? mixed_marks : marks.empty() ? "" : *marks.begin();
  }

  // Files that contradict each other are recorded too, so that no later load goes by one of them.
  [[nodiscard]] Spellings for_ledger() const {
    Spellings spellings;
    if (!file_marks.empty())
      spellings[mark_subject] = file_marks.size() == 1 ? *file_marks.begin() : mixed_marks;
    for (const auto& [column, marks] : column_marks)
      spellings[mark_subject_of(column)] = mark_of(column);
    for (const auto& [column, formats] : dates) {
      if (std::popcount(formats) <= 1)
        spellings[dates_subject_of(column)] =
            formats == 0 ? "mixed" : date_formats_to_text(formats);
    }
    return spellings;
  }
};

class SpellingSettler {
 public:
  SpellingSettler(const CsvLoad& load, Findings& findings)
      : load_(load.packed()),
        earlier_(load.context().snapshot.history(load_.table).spellings),
        findings_(findings) {
    JointProof all;
    for (const CsvForm& form : load_.csv_forms) {
      by_header_[form.header].add(form);
      all.add(form);
    }
    findings.spellings = all.for_ledger();
  }

  // How to read the columns that the form leaves open and that others settle.
  std::map<std::string, CellSpelling> settle(const CsvForm& form) {
    std::map<std::string, CellSpelling> settled;
    for (const auto& [column, mark] : form.column_marks) {
      if (const auto found = mark == open_mark ? settle_mark(form, column) : std::nullopt)
        settled[column].decimal_mark = found;
    }
    for (const auto& [column, formats] : form.dates) {
      if (std::popcount(date_formats_from_text(formats)) < 2) continue;
      if (const DateFormats found = settle_dates(form, column))
        settled[column].date_formats = found;
    }
    return settled;
  }

 private:
  std::optional<DecimalMark> settle_mark(const CsvForm& form, const std::string& column) {
    std::string word = by_header_.at(form.header).mark_of(column);
    const bool is_from_ledger = word.empty();
    if (is_from_ledger) word = at_or_empty(earlier_, mark_subject);
    // Where either side's columns differ, only the same column tells.
    if (is_from_ledger && (word == mixed_marks || form.mark == mixed_marks))
      word = at_or_empty(earlier_, mark_subject_of(column));
    for (const DecimalMark mark : {DecimalMark::Point, DecimalMark::Comma}) {
      if (word != mark_word(mark)) continue;
      note(form, column, "numbers have a decimal " + word, is_from_ledger);
      return mark;
    }
    return std::nullopt;
  }

  DateFormats settle_dates(const CsvForm& form, const std::string& column) {
    DateFormats formats = by_header_.at(form.header).dates.at(column);
    const bool is_from_ledger = std::popcount(formats) > 1;
    if (is_from_ledger)
      formats &= date_formats_from_text(at_or_empty(earlier_, dates_subject_of(column)));
    if (std::popcount(formats) != 1) return 0;
    note(form, column, "dates are written " + date_formats_to_text(formats), is_from_ledger);
    return formats;
  }

  void note(const CsvForm& form, const std::string& column, const std::string& what,
            bool is_from_ledger) {
    if (form.sources.empty()) return;
    findings_.assumed.push_back(fmt::format(
        "{}{}: in {}, {}, as in {}",
        load_.sources.at(static_cast<std::size_t>(form.sources.front())),
        form.sources.size() > 1 ? fmt::format(" and {} more", form.sources.size() - 1) : "",
        shown(column), what, is_from_ledger ? "earlier loads" : "other files with this header"));
  }

  const PackedLoad& load_;
  const Spellings& earlier_;
  Findings& findings_;
  std::map<std::string, JointProof> by_header_;
};

}  // namespace

void settle_spellings(CsvLoad& load, Findings& findings) {
  SpellingSettler settler(load, findings);
  std::vector<std::map<std::string, CellSpelling>> by_form;
  std::set<std::string> columns;
  for (const CsvForm& form : load.packed().csv_forms) {
    for (const auto& [column, spelling] : by_form.emplace_back(settler.settle(form)))
      columns.insert(column);
  }
  load.change(
      [&](const LaneInfo& lane) {
        // With no mark known, 1.500 may have been taken for a fraction.
        return (lane.kind == Kind::Ambiguous || lane.kind == Kind::Float) &&
               columns.contains(lane.column);
      },
      [&](const RootCell& cell, std::string& scratch) {
        const auto& settled = by_form.at(cell.form.value());
        const auto spelling = settled.find(cell.column);
        if (spelling == settled.end()) return cell.value;
        std::string token;
        Value value = spelling->second.read(spelling_of(cell.value, scratch), token);
        if (is_held_as_text(value.kind) || value.kind == cell.value.kind) return cell.value;
        value.text = spelling_of(cell.value, scratch);
        return value;
      });
}

}  // namespace stowline
