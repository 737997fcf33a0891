#pragma once

// Parquet and Arrow let a writer say that some bytes or integers mean something else, such as an
// interval or a month. Arrow's readers hand over what they do not know as it is stored, so these
// refuse it first, by its name. `file` is for messages.

#include <arrow/type_fwd.h>
#include <parquet/schema.h>

#include <string>

namespace stowline {

void refuse_unread_annotations(const parquet::schema::Node& field, const std::string& file);
void refuse_unread_extensions(const arrow::Schema& schema, const std::string& file);

}  // namespace stowline
