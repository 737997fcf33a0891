#pragma once

// dlt gives some rows ids that are hashes, and its merges find stored rows by them. Whoever takes
// turns with dlt on a table must make the same ones. This says which rows, and computes the hash.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "stowline/options.hpp"

namespace stowline {

/// What dlt makes the id of a root row from, unless the record has its own.
enum class DltRootId : std::uint8_t { Random, KeyHash, RowHash };

DltRootId dlt_root_id(const TableOptions& options);

/// Whether the input is a package that dlt extracted, whose rows must be stored just as dlt would.
inline bool is_dlt_package(const TableOptions& options) {
  return options.format == InputFormat::Dlt;
}

/// Under `compat: dlt`, only the warehouse shows whether an scd2 table has dlt's row hashes or
/// Stowline's. Its parts carry dlt's ids in these fields, beside the usual ones.
namespace spare_link {
inline constexpr const char* id = "_stowline_dlt_id";
inline constexpr const char* parent_id = "_stowline_dlt_parent_id";
}  // namespace spare_link

/// A nested part has this field, with no values, if its rows brought their own ids. dlt stores such
/// rows with no `_dlt_parent_id` and no `_dlt_list_idx`.
inline constexpr const char* own_ids_field = "_stowline_own_ids";

/// Fills `digest`, which may be of any length. Any thread may call it.
void shake_128(std::string_view bytes, std::span<unsigned char> digest);

/// The first ten bytes of SHAKE-128, as 14 characters of base64.
std::string dlt_hash(std::string_view bytes);

}  // namespace stowline
