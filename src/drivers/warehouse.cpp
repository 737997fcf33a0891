#include "drivers/warehouse.hpp"

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/file_system.hpp"
#include "base/text.hpp"
#include "drivers/drivers.hpp"

namespace stowline {
namespace {

void refuse_unknown_scheme(const Address& address) {
  const std::string& destination = address.with_secrets();
  const std::string_view scheme = address.scheme();
  const bool has_slashes = is_url(destination);
  if (scheme.empty() && !has_slashes) return;
  // Anything more than a plain name after the scheme may hold a password.
  const std::string rest = ascii_lower(destination.substr(scheme.size() + 1));
  if (has_slashes ||
      rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-./") != std::string::npos) {
    fail(ErrorKind::Usage, "{} destinations are not supported; name {}{}",
         scheme.empty() ? "such" : std::string(scheme) + (rest.starts_with("//") ? "://" : ":"),
         destination_forms(),
         has_slashes ? "" : ". Put ./ before the name of a file that has a colon");
  }
  fail(ErrorKind::Usage,
       "{0} reads as an address, and {1}: destinations are not supported; name {2}. For a file of "
       "that name, write ./{0}",
       destination, scheme, destination_forms());
}

const Driver* driver_for(const Address& address) {
  if (address.shown().empty())
    fail(ErrorKind::Usage, "there is no destination; name {}", destination_forms());
  // A database that is already there keeps its name, whatever that looks like.
  std::error_code unreadable;
  if (std::filesystem::file_size(address.shown(), unreadable) == 0 || unreadable) {
    for (const Driver* driver : drivers()) {
      if (contains(driver->kind().schemes, address.scheme())) return driver;
    }
    refuse_unknown_scheme(address);
  }
  return drivers().front();
}

}  // namespace

Warehouse::Warehouse(const Target& target)
    : address_(target.destination), driver_(driver_for(address_)), target_(target) {
  target_.destination = address_.shown();
  for (const auto& [name, value] : target.settings) set_setting(target_, name, value);
  driver_->check(address_, target_);
  for (const Driver* other : drivers()) {
    const auto foreign = other == driver_ ? Named<std::string>() : other->settings_of(target_);
    if (foreign.empty()) continue;
    fail(ErrorKind::Usage, "the setting {} is for {}, and the destination is {}",
         foreign.front().first, other->kind().title, driver_->kind().address);
  }
  static_cast<void>(dataset());
  capabilities_ = driver_->capabilities(target_);
}

Warehouse Warehouse::anchored() const {
  Warehouse moved = *this;
  moved.address_ = driver_->anchored(address_);
  moved.target_.destination = moved.address_.shown();
  for (const auto& [name, value] : driver_->settings_of(target_)) {
    if (find_by(driver_->kind().settings, &Setting::name, name)->kind == Setting::Kind::File &&
        !is_url(value))
      driver_->store_setting(moved.target_, name, absolute_path(value));
  }
  return moved;
}

DatasetRef Warehouse::dataset(DatasetRef given) const {
  if (given.name.empty()) given.name = target_.dataset;
  if (given.name.empty()) refuse_dataset(given.name);
  return driver_->dataset(address_, std::move(given));
}

OpenRequest Warehouse::request(EngineSettings engine, const RunOptions& options) const {
  return {.driver = driver_,
          .address = address_,
          .target = target_,
          .engine = std::move(engine),
          .read_only = true,
          .offline = options.offline,
          .lock_timeout = options.lock_timeout,
          .spending = std::make_shared<Spending>(options.max_bytes_billed)};
}

}  // namespace stowline
