#pragma once

// Turns a YAML or JSON document into options. Every refusal is a usage error with its line.

#include <yaml-cpp/yaml.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "stowline/error.hpp"
#include "stowline/options.hpp"

namespace stowline {

class OptionReader {
 public:
  /// With no `file`, messages carry no place and `${VAR}` is plain text.
  explicit OptionReader(std::string file = {}) : file_(std::move(file)) {}

  [[nodiscard]] YAML::Node parse(const std::string& text) const;
  [[nodiscard]] TableOptions table_options(const YAML::Node& node) const;
  [[nodiscard]] Named<Placeholder> placeholders(const YAML::Node& node) const;
  [[nodiscard]] std::string text(const YAML::Node& node, std::string_view option) const;

  using Entry = std::function<void(const std::string& key, const YAML::Node& value)>;
  /// Visits a mapping in order. When `known` has names, any other key is refused.
  void entries(const YAML::Node& node, std::string_view option,
               const std::vector<std::string_view>& known, const Entry& entry) const;

  [[nodiscard]] Location place(const YAML::Node& node) const;

 private:
  [[nodiscard]] std::string expand_variables(const YAML::Node& node) const;

  std::string file_;
};

}  // namespace stowline
