#include "drivers/bigquery/bucket.hpp"

#include "base/fail.hpp"
#include "drivers/bigquery/google/upload.hpp"

namespace stowline {

BucketObjects::BucketObjects(GoogleApi& api, const std::vector<std::filesystem::path>& files)
    : api_(&api), endpoint_(api.settings().storage_endpoint) {
  std::string place = api.settings().staging.substr(std::string_view("gs://").size());
  if (!place.ends_with('/')) place += '/';
  bucket_ = place.substr(0, place.find('/'));
  try {
    for (const auto& file : files) {
      // Names are unique to the attempt, so sending one twice stores the same bytes twice.
      const std::string& name =
          names_.emplace_back(place.substr(bucket_.size() + 1) + file.filename().string());
      const Reply reply =
          upload(api, fmt::format("{}/upload/storage/v1/b/{}/o", endpoint_, url_encoded(bucket_)),
                 {{"name", name}}, Media(std::in_place_type<std::filesystem::path>, file));
      static_cast<void>(reply.value("upload to gs://" + bucket_));
    }
  } catch (const Error&) {
    remove();
    throw;
  }
}

std::vector<std::string> BucketObjects::uris() const {
  std::vector<std::string> uris;
  uris.reserve(names_.size());
  for (const std::string& name : names_) uris.push_back(fmt::format("gs://{}/{}", bucket_, name));
  return uris;
}

void BucketObjects::remove() noexcept {
  for (const std::string& name : names_)
    api_->tidy({"DELETE",
                endpoint_ + "/storage/v1/b/" + url_encoded(bucket_) + "/o/" + url_encoded(name)});
}

}  // namespace stowline
