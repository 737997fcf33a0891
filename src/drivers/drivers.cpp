#include "drivers/drivers.hpp"

#include "base/containers.hpp"
#include "base/fail.hpp"
#include "base/text.hpp"

namespace stowline {

#include "built_in_drivers.inc"

namespace {

// What a setting takes, if this value is not that.
std::string unmet_by(const Setting& setting, const std::string& value) {
  if (setting.kind == Setting::Kind::Number && !parse_all_as<double>(value)) return "a number";
  if (setting.kind == Setting::Kind::WholeNumber && !parse_all_as<std::int64_t>(value))
    return "a whole number";
  if (setting.kind == Setting::Kind::Switch && value != "true" && value != "false")
    return "true or false";
  if (setting.choices.empty() || contains(setting.choices, value)) return {};
  return fmt::format("one of {}", fmt::join(setting.choices, ", "));
}

}  // namespace

std::vector<const Driver*>& drivers() {
  static std::vector<const Driver*> all = built_in_drivers();
  return all;
}

std::vector<WarehouseKind> warehouse_kinds() {
  std::vector<WarehouseKind> kinds;
  for (const Driver* driver : drivers()) kinds.push_back(driver->kind());
  return kinds;
}

std::string destination_forms() {
  std::string forms;
  for (const Driver* driver : drivers())
    forms += (forms.empty()                ? ""
              : driver == drivers().back() ? " or "
                                           : ", ") +
             driver->kind().address;
  return forms;
}

void set_setting(Target& target, const std::string& name, const std::string& value) {
  for (const Driver* driver : drivers()) {
    const Setting* setting = find_by(driver->kind().settings, &Setting::name, name);
    if (setting == nullptr) continue;
    if (const std::string wanted = unmet_by(*setting, value); !wanted.empty())
      fail(ErrorKind::Usage, "{} takes {}, not {}", name, wanted, shown(value));
    return driver->store_setting(target, name, value);
  }
  fail(ErrorKind::Usage, "no warehouse has the setting {}", shown(name));
}

}  // namespace stowline
