// A worker's side of a spread load: one task, from its line to the line of its result.

#include "base/clock.hpp"
#include "engine/engine_dialect.hpp"
#include "load/failures.hpp"
#include "load/pending.hpp"
#include "load/work_folder.hpp"
#include "prepare/fit/fit_segments.hpp"
#include "prepare/select/held_partitions.hpp"
#include "spread/envelope.hpp"
#include "spread/pack_tasks.hpp"
#include "stowline/stowline.hpp"

namespace stowline {
namespace {

Wire run_select_task(const Wire& task, SharedFiles& files, const EngineSettings& settings) {
  auto [share, sql] = unwired<std::pair<StagedTable, std::string>>(task);
  files.localise(share.files, settings.spill_folder.parent_path());
  Engine engine(settings);
  engine.execute(EngineDialect().stage(share));
  std::vector<Row> rows;
  engine.query(sql, [&](const Row& row) { rows.push_back(row); });
  return wired(rows);
}

Wire carry_out_task(const Wire& letter, const RunOptions& options) {
  if (const std::string theirs = letter.at(0); theirs != version()) {
    fail(ErrorKind::Usage, "a worker has Stowline {} and the driver {}; install one version on all",
         version(), printable(theirs));
  }
  const auto envelope = unwired<Envelope>(letter.at(1));
  SharedFiles files;
  if (!files.exists(envelope.place / place_mark)) {
    fail(
        ErrorKind::Usage,
        "a worker cannot see {}. Name a folder or a bucket that every machine reaches, with shared",
        printable(envelope.place.string()));
  }
  // This clears away the folders of tasks that were killed.
  find_pending(files, options);
  const WorkFolder folder = WorkFolder::create(files, options);
  const Path stem = envelope.place / fmt::format("{:016x}", random_bits());
  const EngineSettings engine = Budget(options).engine(folder.path() / "spill");
  switch (envelope.kind) {
    case TaskKind::Pack: return run_pack_task(envelope.task, files, stem, folder.path(), options);
    case TaskKind::Partitions: return run_partitions_task(envelope.task, files);
    case TaskKind::Fit: return run_fit_task(envelope.task, files, stem);
    case TaskKind::Select: return run_select_task(envelope.task, files, engine);
    case TaskKind::ForDriver: break;
  }
  const Warehouse warehouse({.destination = envelope.destination, .settings = envelope.settings});
  return warehouse.driver().run_task(warehouse.request(engine, options), envelope.task);
}

}  // namespace

std::string run_task(const std::string& task, const RunOptions& options) {
  RunOptions alone = options;
  alone.threads = 1;
  TaskOutcome outcome;
  try {
    outcome.result = carry_out_task(read_wire_line(task), alone);
  } catch (const std::exception&) {
    const Error error = current_error();
    if (error.kind() == ErrorKind::Interrupted) throw;
    outcome.failure = {
        .kind = error.kind(), .reason = error.reason(), .location = error.location()};
  }
  return wire_line(wired(outcome));
}

}  // namespace stowline
