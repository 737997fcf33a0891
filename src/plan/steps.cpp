#include "plan/steps.hpp"

#include "base/containers.hpp"

namespace stowline {

const TableRef* Step::table() const {
  return std::visit(Overloaded{[](const CreateDataset&) -> const TableRef* { return nullptr; },
                               [](const CreateTable& step) { return &step.table.ref; },
                               [](const DescribeTable& step) { return &step.table.ref; },
                               [](const AlterColumn& step) { return &step.change.table; },
                               [](const auto& step) { return &step.table; }},
                    action);
}

std::string_view Step::verb() const {
  return std::visit(
      Overloaded{
          [](const CreateDataset&) { return "create"; },
          [](const CreateTable&) { return "create"; }, [](const DropTable&) { return "drop"; },
          [](const AlterColumn&) { return "alter"; }, [](const DescribeTable&) { return "alter"; },
          [](const DescribeColumn&) { return "alter"; }, [](const Delete&) { return "delete"; },
          [](const InsertStaged&) { return "insert"; },
          [](const InsertValues&) { return "insert"; },
          [](const UpdateFromStaged&) { return "update"; },
          [](const SetColumn&) { return "update"; }},
      action);
}

bool Step::changes_schema() const {
  return verb() == "create" || verb() == "drop" || verb() == "alter";
}

}  // namespace stowline
