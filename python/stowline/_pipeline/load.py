"""dlt's load step, with each of Stowline's packages committed by the program."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor
from datetime import datetime, timezone
from typing import Any

from dlt.common import json, logger
from dlt.common.metrics import LoadJobMetrics
from dlt.common.runners import TRunMetrics
from dlt.common.runtime import signals
from dlt.common.schema import Schema, TSchemaTables
from dlt.common.storages import NormalizeStorage, PackageStorage, ParsedLoadJobFileName
from dlt.load import Load

from stowline._pipeline import commands
from stowline._pipeline.declines import Declined, NoteDeclined, without_advice
from stowline._pipeline.guard import guard_sql, has_landed
from stowline._pipeline.packages import Packages
from stowline._pipeline.warehouses import find_warehouse, require_warehouse
from stowline.errors import (
    CommitUnknownError,
    ConflictError,
    DataError,
    DestinationError,
    Interrupted,
    StowlineError,
    UsageError,
)


class StowlineLoad(Load):
    load_storage: Packages

    def take_over(
        self,
        normalize_storage: NormalizeStorage,
        normalize_by_dlt: Callable[[str], None],
        note: NoteDeclined,
        makes_dataset: bool,
    ) -> None:
        """Completes the step, which dlt's own constructor has made."""
        self._makes_dataset = makes_dataset
        self._normalize_by_dlt = normalize_by_dlt
        self._note_declined = note
        self.load_storage = Packages(self.load_storage, normalize_storage)
        self.load_storage.tidy()

    def run(self, pool: Executor | None) -> TRunMetrics:
        packages = self.load_storage
        pending = packages.list_normalized_packages()
        if pending and self._is_ours(pending[0]) and self._load_ours(pending[0]):
            return TRunMetrics(False, len(pending) - 1)
        return super().run(pool)

    def load_single_package(self, load_id: str, schema: Schema) -> None:
        packages = self.load_storage
        if not (
            packages.is_guarded(load_id) or packages.normalized_packages.has_abort_flag(load_id)
        ):
            jobs = packages.normalized_packages.list_all_jobs_with_states(load_id)
            why = Declined("dlt has normalized it")
            self._note_declined(load_id, (job.table_name for _, job in jobs), why)
        super().load_single_package(load_id, schema)

    def complete_package(self, load_id: str, schema: Schema, aborted: bool = False) -> None:
        super().complete_package(load_id, schema, aborted)
        self.load_storage.drop_rows(load_id)

    def _is_ours(self, load_id: str) -> bool:
        packages = self.load_storage
        return packages.is_waiting(load_id) or (
            packages.is_guarded(load_id)
            and not packages.normalized_packages.has_abort_flag(load_id)
        )

    def _load_ours(self, load_id: str) -> bool:
        """False if the package is now dlt's to load."""
        packages = self.load_storage
        schema = packages.result(load_id).load_schema(load_id)
        client: Any = self.get_destination_client(schema)
        may_have_landed = packages.was_attempted(load_id)
        self._job_metrics = {}
        self._step_info_start_load_id(load_id)
        started = datetime.now(timezone.utc)
        try:
            with self.collector(f"Load {schema.name} in {load_id}"):
                report = self._commit(load_id, client)
        except Declined as declined:
            self._hand_over(load_id, client, declined, may_have_landed)
            return False
        if packages.has_dlt_tried_guard(load_id):
            # Plain dlt may have deleted the load's row, and been killed before it added its own.
            return False
        for warning in report["warnings"]:
            logger.warning(warning)
        jobs = packages.jobs(load_id)
        packages.complete(load_id, _schema_update(client, report["schema_changes"]))
        self._record_jobs(load_id, schema, jobs, started)
        return True

    def _commit(self, load_id: str, client: Any) -> Any:
        packages = self.load_storage
        warehouse = require_warehouse(self.destination, self.staging_destination)
        self._verify_schema(load_id, client)
        was_waiting = packages.is_waiting(load_id)

        def guard() -> None:
            if packages.was_attempted(load_id):
                return
            if packages.is_guarded(load_id):
                packages.unguard(load_id)
            packages.guard(load_id, guard_sql(warehouse, client, load_id))
            packages.note_attempt(load_id)

        with warehouse.target(client.config, self.destination) as target:
            if self._makes_dataset:
                # Without a dataset, dlt's next run would wipe its folder, and this package too.
                with client:
                    client.initialize_storage()
            schema_file = packages.ours(load_id) / "schema.json"
            schema_file.write_bytes(json.dumpb(client.schema.to_dict()))
            try:
                report = commands.load(
                    packages.rows(load_id),
                    schema_file,
                    packages.extracted(load_id) / PackageStorage.LOAD_PACKAGE_STATE_FILE_NAME,
                    target,
                    client.sql_client,
                    warehouse.own_settings,
                    before_commit=guard,
                )
            except StowlineError as error:
                wrote_nothing = _wrote_nothing(error)
                if wrote_nothing and was_waiting and packages.is_guarded(load_id):
                    packages.unguard(load_id)
                signals.raise_if_signalled()
                if wrote_nothing and not isinstance(error, ConflictError | Interrupted):
                    raise Declined(without_advice(str(error))) from error
                raise
        # The program does not ask if the package has landed already.
        guard()
        return report

    def _verify_schema(self, load_id: str, client: Any) -> None:
        """What dlt refuses to load, it is left to refuse in its own way."""
        packages = self.load_storage
        tables = {job.table_name for job in packages.jobs(load_id)}
        frames = (packages.extracted(load_id) / "new_jobs").glob("*.parquet")
        try:
            client.verify_schema(
                only_tables=tables | set(client.schema.dlt_table_names()),
                new_jobs=[ParsedLoadJobFileName.parse(file.name) for file in frames],
            )
        except Exception as error:
            raise Declined(f"dlt's check of the schema raises {type(error).__name__}") from error

    def _hand_over(self, load_id: str, client: Any, why: Declined, may_have_landed: bool) -> None:
        packages = self.load_storage
        if may_have_landed:
            warehouse = find_warehouse(self.destination)
            if warehouse and has_landed(client, load_id):
                # The guard passes, so dlt completes the package.
                return
            is_refused = isinstance(why.__cause__, DataError)
            if not warehouse or (warehouse.commits_remotely and not is_refused):
                raise CommitUnknownError(
                    f"the commit of package {load_id} may have landed or may yet land, so dlt "
                    f"cannot load it, and Stowline cannot finish it: {why}"
                )
        self._note_declined(load_id, (job.table_name for job in packages.jobs(load_id)), why)
        if packages.is_guarded(load_id):
            packages.unguard(load_id)
        self._normalize_by_dlt(load_id)

    def _record_jobs(
        self, load_id: str, schema: Schema, jobs: list[ParsedLoadJobFileName], started: datetime
    ) -> None:
        now = datetime.now(timezone.utc)
        loaded = self.load_storage.loaded_packages
        for job in jobs:
            path = loaded.job_to_job_info(load_id, "completed_jobs", job).file_path
            self._job_metrics[job.job_id()] = LoadJobMetrics(
                job.job_id(), path, job.table_name, started, now, "completed", None
            )
        config: Any = self.initial_client_config
        metrics = self._package_metrics(config.normalize_dataset_name(schema))
        self._step_info_update_metrics(load_id, metrics)
        self.gather_metrics(load_id, schema, "loaded")
        self.load_storage.maybe_remove_completed_jobs(load_id)


def _wrote_nothing(error: StowlineError) -> bool:
    certain = DataError | UsageError | DestinationError | Interrupted
    return isinstance(error, certain) and not isinstance(error, CommitUnknownError)


def _schema_update(client: Any, changes: list[Any]) -> TSchemaTables:
    """The tables and columns that the commit made, as dlt reports them."""
    update: TSchemaTables = {}
    for name in client.schema.tables:
        mine = [change for change in changes if change["table"] == name]
        is_new = any(change["change"] == "create_table" for change in mine)
        added = {change["column"] for change in mine if change["change"] == "add_column"}
        if is_new or added:
            table = update[name] = client.prepare_load_table(name)
            typed = client.schema.get_table_columns(name)
            table["columns"] = {c: table["columns"][c] for c in typed if is_new or c in added}
    return update
