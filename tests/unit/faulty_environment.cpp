#include "faulty_environment.hpp"

#include <gtest/gtest.h>

#include <utility>

namespace stowline {

template <class Effect, class Partial>
auto FaultyEnvironment::pass(const char* name, ErrorKind kind, const Effect& effect,
                             const Partial& partial_effect) {
  const int number = operations_++;
  const bool fails =
      failing_ >= 0 && (number == failing_ || (number > failing_ && mode_ == FaultMode::Lasting));
  if (!fails) return effect();
  if (number == failing_) failed_ = name;
  if (number == failing_ && mode_ != FaultMode::Before) partial_effect();
  throw Error(kind,
              kind == ErrorKind::Storage ? "No space left on device" : "the connection was lost");
}

template <class Effect>
auto FaultyEnvironment::pass(const char* name, ErrorKind kind, const Effect& effect) {
  return pass(name, kind, effect, effect);
}

class FaultyEnvironment::Stream final : public ByteStream {
 public:
  Stream(FaultyEnvironment& faults, std::unique_ptr<ByteStream> real)
      : faults_(&faults), real_(std::move(real)) {}
  std::size_t read(char* into, std::size_t size) override {
    return faults_->pass("read input", ErrorKind::Storage, [&] { return real_->read(into, size); });
  }

 private:
  FaultyEnvironment* faults_;
  std::unique_ptr<ByteStream> real_;
};

class FaultyEnvironment::Files final : public FileSystem {
  template <class... Effects>
  auto pass(const char* name, const Effects&... effects) {
    return faults_->pass(name, ErrorKind::Storage, effects...);
  }

 public:
  explicit Files(FaultyEnvironment& faults) : faults_(&faults) {}

  std::unique_ptr<ByteStream> open(const Path& file, std::stop_token stop) override {
    return std::make_unique<Stream>(*faults_,
                                    pass("open", [&] { return real_->open(file, stop); }));
  }
  std::string read(const Path& file) override {
    return pass("read", [&] { return real_->read(file); });
  }
  void write(const Path& file, std::string_view bytes) override {
    pass(
        "write", [&] { real_->write(file, bytes); },
        [&] { real_->write(file, bytes.substr(0, bytes.size() / 2)); });
  }
  void append(const Path& file, std::string_view bytes) override {
    pass(
        "append", [&] { real_->append(file, bytes); },
        [&] { real_->append(file, bytes.substr(0, bytes.size() / 2)); });
  }
  void sync(const Path& path) override {
    pass("sync", [&] { real_->sync(path); });
  }
  void rename(const Path& from, const Path& to) override {
    pass("rename", [&] { real_->rename(from, to); });
  }
  void create_folders(const Path& folder) override {
    pass("create", [&] { real_->create_folders(folder); });
  }
  void remove(const Path& path) override {
    pass("remove", [&] { real_->remove(path); });
  }
  bool exists(const Path& path) override {
    return pass("exists", [&] { return real_->exists(path); });
  }
  std::vector<Path> list(const Path& folder) override {
    return pass("list", [&] { return real_->list(folder); });
  }
  std::unique_ptr<FolderLock> try_lock(const Path& folder) override {
    return pass("lock", [&] { return real_->try_lock(folder); });
  }

 private:
  FaultyEnvironment* faults_;
  FileSystem* real_ = &local_file_system();
};

class FaultyEnvironment::Warehouse final : public Destination {
 public:
  Warehouse(FaultyEnvironment& faults, std::unique_ptr<Destination> real)
      : faults_(&faults), real_(std::move(real)) {}

  [[nodiscard]] const Dialect& dialect() const override { return real_->dialect(); }
  void explain(const Plan& plan) override { real_->explain(plan); }
  std::vector<Table> inspect(const std::vector<TableRef>& tables) override {
    return faults_->pass("inspect", ErrorKind::Destination, [&] { return real_->inspect(tables); });
  }
  std::optional<std::vector<TableRef>> list_tables(const DatasetRef& dataset) override {
    return real_->list_tables(dataset);
  }
  std::vector<std::string> list_datasets() override { return real_->list_datasets(); }
  void stage(const StagedTable& rows) override {
    faults_->pass("stage", ErrorKind::Destination, [&] { real_->stage(rows); });
  }
  void select(const Select& query, const std::function<void(const Row&)>& on_row) override {
    faults_->pass("select", ErrorKind::Destination, [&] { real_->select(query, on_row); });
  }

  // Each statement of the transaction can fail, for real, and so can the answer to its commit.
  std::vector<std::int64_t> commit(const Plan& plan) override {
    const Steps& steps = plan.steps;
    for (auto step = steps.begin(); step != steps.end(); ++step) {
      faults_->pass(
          "statement", ErrorKind::Destination, [] {},
          [&] {
            Plan broken{.steps = {steps.begin(), step + 1}};
            broken.steps.push_back({DropTable{{{"main"}, "no such table"}}});
            EXPECT_THROW(real_->commit(broken), Error);
          });
    }
    return faults_->pass("commit", ErrorKind::CommitUnknown, [&] { return real_->commit(plan); });
  }

 private:
  FaultyEnvironment* faults_;
  std::unique_ptr<Destination> real_;
};

FaultyEnvironment::FaultyEnvironment(int failing, FaultMode mode)
    : failing_(failing), mode_(mode), files_(std::make_unique<Files>(*this)) {}
FaultyEnvironment::~FaultyEnvironment() = default;

Environment FaultyEnvironment::environment() {
  return {files_.get(), [this](const OpenRequest& request) -> std::unique_ptr<Destination> {
            return std::make_unique<Warehouse>(*this, pass("connect", ErrorKind::Destination, [&] {
              return real_environment().open(request);
            }));
          }};
}

}  // namespace stowline
