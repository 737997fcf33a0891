#include "formats/arrow/arrow_hiding.hpp"

#include <arrow/array.h>
#include <arrow/compute/cast.h>
#include <arrow/extension_type.h>

#include "base/arrow_result.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"
#include "schema/arrow_cells.hpp"

namespace stowline {
namespace {

using ArrayDataPtr = std::shared_ptr<arrow::ArrayData>;

Veil* veil_of_member(const ArrowValues& values, std::size_t index, Veil& veil) {
  if (!values.is_list()) return veil.member(values.member_names()[index]);
  const ArrowValues& items = values.members().front();
  return items.is_struct() ? &veil.element()
                           : veil.element().bare(items.is_list() ? "list" : "value");
}

bool hides_whole(const Veil& veil) {
  return veil.is_hashed() || !veil.admits(/*has_members=*/true);
}

const arrow::DataType& storage_type(const arrow::ArrayData& data) {
  const auto* extension = dynamic_cast<const arrow::ExtensionType*>(data.type.get());
  return extension != nullptr ? *extension->storage_type() : *data.type;
}

// Rebuilds the entries of one array of maps.
class EntryHider {
 public:
  EntryHider(const ArrayDataPtr& maps, const std::string& path, Veil& veil)
      : maps_(maps), entries_(arrow::MakeArray(maps->child_data.front()), path), veil_(veil) {
    const Veil* all = veil.element().member(entries_.member_names().back());
    are_values_hidden_ = all != nullptr && hides_whole(*all);
  }

  ArrayDataPtr run() && {
    const ArrowValues maps(arrow::MakeArray(maps_), {});
    std::vector<std::int32_t> offsets(static_cast<std::size_t>(maps_->offset) + 1);
    for (std::int64_t row = 0; row < maps_->length; ++row) {
      if (const auto slot = maps.slot(row)) {
        for (auto [entry, end] = maps.items(*slot); entry < end; ++entry) add(entry);
      }
      offsets.push_back(static_cast<std::int32_t>(kept_.size()));
    }
    if (!has_changed_) return maps_;
    ArrayDataPtr made = maps_->Copy();
    made->buffers[1] = arrow::Buffer::FromVector(std::move(offsets));
    made->child_data = {kept_entries()};
    return made;
  }

 private:
  void add(std::int64_t entry) {
    const ArrowValues& keys = entries_.members().front();
    const ArrowValues& values = entries_.members().back();
    std::string scratch;
    std::string spelling;
    const auto key = keys.kind() != Kind::Nested ? keys.slot(entry) : std::nullopt;
    Veil* own = key ? veil_.entry(spelling_of(keys.scalar(*key, scratch), spelling)) : nullptr;
    if (own != nullptr && !own->admits(/*has_members=*/true)) {
      has_changed_ = true;
      return;
    }
    if (are_values_hidden_) own = nullptr;
    const auto slot = values.slot(entry);
    if (slot && values.is_string()) {
      keep_text(values.scalar(*slot, scratch).text, own);
    } else if (slot && has_hidden_part(values, own)) {
      fail(ErrorKind::Data,
           "a path goes by a key of the map {0}, whose values are not text, and would change only "
           "that key's value. Exclude the key, or hide every value with a path such as {1}",
           shown(entries_.path()), shown(values.path()));
    }
    kept_.push_back(entry);
  }

  void keep_text(std::string_view text, Veil* own) {
    std::optional<std::string> veiled;
    if (own != nullptr) veiled = own->is_hashed() ? own->hash(text) : own->over_text(text);
    has_changed_ = has_changed_ || veiled;
    texts_.set(std::ssize(kept_), {.text = veiled ? std::string_view(*veiled) : text});
  }

  ArrayDataPtr kept_entries() {
    const auto count = std::ssize(kept_);
    const auto positions =
        std::make_shared<arrow::Int64Array>(count, arrow::Buffer::FromVector(std::move(kept_)));
    ArrayDataPtr made = take(arrow::MakeArray(maps_->child_data.front()), positions)->data();
    ArrayDataPtr& values = made->child_data.back();
    if (entries_.members().back().is_string())
      values = unwrap(arrow::compute::Cast(*texts_.finish(count), values->type))->data();
    return made;
  }

  ArrayDataPtr maps_;
  ArrowValues entries_;
  Veil& veil_;
  bool are_values_hidden_ = false;
  bool has_changed_ = false;
  std::vector<std::int64_t> kept_;
  CellBuilder texts_{DataType()};
};

ArrayDataPtr hide_entries(const ArrayDataPtr& data, const ArrowValues& values, Veil* veil) {
  if (veil == nullptr || values.kind() != Kind::Nested || hides_whole(*veil)) return data;
  ArrayDataPtr made = data->Copy();
  if (data->dictionary) {
    made->dictionary = hide_entries(data->dictionary, values, veil);
    return made;
  }
  for (std::size_t i = 0; i < made->child_data.size(); ++i) {
    made->child_data[i] =
        hide_entries(data->child_data[i], values.members()[i], veil_of_member(values, i, *veil));
  }
  return storage_type(*data).id() == arrow::Type::MAP ? EntryHider(made, values.path(), *veil).run()
                                                      : made;
}

}  // namespace

bool has_hidden_part(const ArrowValues& values, Veil* veil) {
  if (veil == nullptr) return false;
  // A string may hold JSON.
  if (veil->is_hashed() || values.kind() == Kind::Json || values.is_string() ||
      !veil->admits(values.kind() == Kind::Nested))
    return true;
  for (std::size_t i = 0; i < values.members().size(); ++i) {
    if (has_hidden_part(values.members()[i], veil_of_member(values, i, *veil))) return true;
  }
  return false;
}

ArrayPtr with_entries_hidden(const ArrayPtr& array, Veil* veil) {
  if (veil == nullptr) return array;
  return arrow::MakeArray(hide_entries(array->data(), ArrowValues(array, {}), veil));
}

}  // namespace stowline
