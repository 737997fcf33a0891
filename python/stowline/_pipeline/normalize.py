"""dlt's normalize step, with each package's rows read by the program."""

from __future__ import annotations

import shutil
import time
from collections.abc import Sequence
from copy import copy
from pathlib import Path
from typing import Any

from dlt.common import json
from dlt.common.destination.capabilities import adjust_column_schema_to_capabilities
from dlt.common.metrics import DataWriterMetrics
from dlt.common.runtime import signals
from dlt.common.schema import Schema, utils
from dlt.common.schema.typing import C_DLT_ID
from dlt.common.storages import PackageStorage, ParsedLoadJobFileName
from dlt.normalize import Normalize
from dlt.normalize.items_normalizers import JsonLItemsNormalizer
from dlt.normalize.validate import (
    reconcile_null_only_columns,
    validate_and_update_schema,
    verify_normalized_table,
)

from stowline._pipeline import allowed, commands
from stowline._pipeline.declines import Declined, NoteDeclined, without_advice
from stowline._pipeline.guard import GUARD_OF_UNBEGUN_COMMIT
from stowline._pipeline.packages import ROWS, Packages, job_name
from stowline._pipeline.warehouses import require_warehouse
from stowline.errors import StowlineError

SCHEMA_BEFORE = "schema_before.json"


class _NotYetNormalized(PackageStorage):
    def __init__(self, packages: Packages) -> None:
        super().__init__(packages.extracted_packages.storage, "extracted")
        self._packages = packages

    def list_packages(self) -> Sequence[str]:
        return [name for name in super().list_packages() if not self._packages.is_waiting(name)]


class StowlineNormalize(Normalize):
    load_storage: Packages

    def take_over(self, destination: Any, staging: Any, note: NoteDeclined) -> None:
        """Completes the step, which dlt's own constructor has made."""
        self._destinations = destination, staging
        self._note_declined = note
        self.load_storage = Packages(self.load_storage, self.normalize_storage)
        self.load_storage.tidy()
        self.normalize_storage.extracted_packages = _NotYetNormalized(self.load_storage)

    def spool_schema_files(self, load_id: str, schema: Schema, files: Sequence[str]) -> str:
        jobs = [ParsedLoadJobFileName.parse(file) for file in files]
        frames = {job.table_name for job in jobs if job.file_format == "parquet"}
        before = schema.clone(update_normalizers=True)
        scratch = self.load_storage.new_scratch()
        try:
            tables = self._run_program(load_id, before, frames, scratch)
        except Declined as declined:
            why = declined
        else:
            self._keep(load_id, before, frames, tables, scratch)
            return load_id
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        self._guard_earlier_packages(schema.name, changed=None)
        super().spool_schema_files(load_id, schema, files)
        # Only now, as a contract that stops dlt as well is no reason to warn.
        self._note_declined(load_id, (job.table_name for job in jobs), why)
        return load_id

    def _run_program(self, load_id: str, schema: Schema, frames: set[str], scratch: Path) -> Any:
        require_warehouse(*self._destinations)
        allowed.require_usual_process()
        allowed.require_usual_schema(schema)
        allowed.require_frames_as_parquet(schema, frames & schema.tables.keys())
        (scratch / SCHEMA_BEFORE).write_bytes(json.dumpb(schema.to_dict()))
        extracted = self.load_storage.extracted(load_id)
        try:
            answer = commands.normalize(
                extracted,
                scratch / SCHEMA_BEFORE,
                scratch / ROWS,
                self.config,
                schema.naming.max_length,
            )
        except StowlineError as error:
            signals.raise_if_signalled()
            raise Declined(str(error)) from error
        if answer["status"] == "frozen":
            raise Declined(f"the contract of {answer['table']} freezes its {answer['entity']}")
        if answer["status"] == "declined":
            reasons = {name: without_advice(why) for name, why in answer["declined"].items()}
            table, reason = next(iter(reasons.items()))
            if table == "*":
                raise Declined(reason)
            raise Declined(f"{table}: {reason}", reasons)
        return answer["tables"]

    def _keep(
        self,
        load_id: str,
        schema: Schema,
        frames: set[str],
        tables: Any,
        scratch: Path,
    ) -> None:
        """What `spool_files` does after dlt's workers."""
        rows = {table["name"]: table["rows"] for table in tables if table["has_job"]}
        self._record_counts(load_id, rows)
        seen = schema.data_table_names(seen_data_only=True)
        changed = {table["name"] for table in tables if table["new_columns"]}
        changed |= rows.keys() - {*seen, *schema.dlt_table_names()}
        for table in tables:
            if table["new_columns"]:
                self._add_columns(load_id, schema, table)
        if self.config.parquet_normalizer.add_dlt_id:
            for name in frames:
                schema.update_table({"name": name, "columns": {C_DLT_ID: utils.dlt_id_column()}})
        nulls = {table["name"]: set(table["null_columns"]) for table in tables}
        still_null = reconcile_null_only_columns(schema, nulls)
        capabilities = self.config.destination_capabilities
        for name in rows:
            verify_normalized_table(
                schema, schema.tables[name], capabilities, still_null.get(name, [])
            )
            self.clean_x_normalizer(load_id, name, schema.tables[name])
        signals.raise_if_signalled()
        self._guard_earlier_packages(schema.name, changed)
        if schema.is_modified:
            self.schema_storage.save_schema(schema, link_import_schema=False)
        self.load_storage.keep(load_id, scratch, schema, rows)
        self._step_info_complete_load_id(load_id)

    def _add_columns(self, load_id: str, schema: Schema, found: Any) -> None:
        """As dlt's normalizer makes them, so that hints and the schema's hash are dlt's."""
        no_writer: Any = None
        normalizer = JsonLItemsNormalizer(
            no_writer, self.load_storage, self.normalize_storage, schema, load_id, self.config
        )
        name = found["name"]
        table = schema.tables.get(name) or utils.new_table(name, found["parent"])
        partial = copy(table)
        partial["columns"] = {}
        for new in found["new_columns"]:
            inferred: Any = normalizer._infer_column(
                new["name"], None, new["data_type"], is_variant=bool(new["variant_of"])
            )
            column = adjust_column_schema_to_capabilities(
                inferred, self.config.destination_capabilities
            )
            if hints := table["columns"].get(new["name"]):
                column = utils.merge_column(column, hints)
            partial["columns"][new["name"]] = column
        validate_and_update_schema(schema, [{name: [partial]}])

    def _record_counts(self, load_id: str, rows: dict[str, int]) -> None:
        now = time.time()
        tables = {
            name: DataWriterMetrics(job_name(name), n, 0, now, now) for name, n in rows.items()
        }
        jobs = {ParsedLoadJobFileName.parse(job.file_path).job_id(): job for job in tables.values()}
        metrics: Any = {"started_at": None, "finished_at": None}
        metrics |= {"job_metrics": jobs, "table_metrics": tables}
        self._step_info_update_metrics(load_id, metrics)
        for name, count in rows.items():
            self.collector.update(name, count)

    def _guard_earlier_packages(self, schema_name: str, changed: set[str] | None) -> None:
        """Plain dlt would normalize them with the newest schema, and store that with the first.

        It migrates only the tables that this one has jobs for, and none for a stored schema, so
        the other changed tables would never be made. None means that any table may change.
        """
        packages = self.load_storage
        for load_id in packages.list_waiting():
            if packages.result(load_id).schema_name(load_id) != schema_name:
                continue
            if changed is None or changed - {job.table_name for job in packages.jobs(load_id)}:
                packages.guard(load_id, GUARD_OF_UNBEGUN_COMMIT)
