"""Where Stowline's packages lie among dlt's, so that a kill anywhere loses and doubles nothing.

Plain dlt may be the next to run, so every state on disk must mean the right thing to it as well.

- WAITING: normalized by Stowline. The package is still in `normalize/extracted`, marked by its
  folder `.stowline`. Plain dlt normalizes and loads it anew.
- GUARDED: its commit may have begun. The package is in `load/normalized`, with the extracted one
  in its folder `.extracted`, and its only job is the guard's SQL. Plain dlt completes it if the
  commit has landed, and otherwise stops.

Between the two both folders exist, and plain dlt fails to normalize. No commit has begun then.
"""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from dlt.common import json
from dlt.common.schema import Schema, TSchemaTables
from dlt.common.storages import FileStorage, LoadStorage, NormalizeStorage, PackageStorage
from dlt.common.storages.load_package import ParsedLoadJobFileName
from dlt.common.utils import uniq_id

ROWS = "rows"
_OURS = ".stowline"
_EXTRACTED = ".extracted"
_GUARD_MARK = ".guarded"
_ATTEMPT_MARK = ".attempted"
_GUARD_JOB = ".stowline.0.sql"


class Packages(LoadStorage):
    """dlt's load storage, in which a waiting package counts as normalized."""

    def __init__(self, plain: LoadStorage, normalize_storage: NormalizeStorage) -> None:
        vars(self).update(vars(plain))
        self.extracted_packages = normalize_storage.extracted_packages
        self._scratch = Path(self.storage.storage_path).parent / "stowline"

    def list_normalized_packages(self) -> Sequence[str]:
        return sorted({*super().list_normalized_packages(), *self.list_waiting()})

    def get_package_storage(self, load_id: str) -> PackageStorage:
        if self.is_waiting(load_id):
            return self.result(load_id)
        return super().get_package_storage(load_id)

    def list_waiting(self) -> list[str]:
        found = Path(self.extracted_packages.storage.storage_path).glob(f"*/{_OURS}")
        return sorted(folder.parent.name for folder in found)

    def is_waiting(self, load_id: str) -> bool:
        return (_path(self.extracted_packages, load_id) / _OURS).is_dir()

    def is_guarded(self, load_id: str) -> bool:
        return (self._normalized(load_id) / _GUARD_MARK).exists()

    def was_attempted(self, load_id: str) -> bool:
        return (self._normalized(load_id) / _ATTEMPT_MARK).exists()

    def has_dlt_tried_guard(self, load_id: str) -> bool:
        return not any(self._normalized(load_id).glob(f"new_jobs/*{_GUARD_JOB}"))

    def extracted(self, load_id: str) -> Path:
        held = self._normalized(load_id) / _EXTRACTED
        return held if held.is_dir() else _path(self.extracted_packages, load_id)

    def ours(self, load_id: str) -> Path:
        """The folder with the schema from before normalizing, and `result`."""
        return self.extracted(load_id) / _OURS

    def rows(self, load_id: str) -> Path:
        """Stowline's package. It lies apart, as dlt's is moved while the program reads it."""
        return self._scratch / load_id

    def result(self, load_id: str) -> PackageStorage:
        """Holds the package as dlt's normalize would leave it, with an empty job for each table."""
        return PackageStorage(FileStorage(str(self.ours(load_id))), "normalized")

    def jobs(self, load_id: str) -> list[ParsedLoadJobFileName]:
        return self.result(load_id).get_load_package_jobs(load_id)["new_jobs"]

    def new_scratch(self) -> Path:
        """Outside the package, as the program outlives a killed caller and would make it anew."""
        folder = self._scratch / uniq_id(8)
        folder.mkdir(parents=True)
        return folder

    def keep(self, load_id: str, scratch: Path, schema: Schema, tables: Iterable[str]) -> None:
        """Makes an extracted package a waiting one."""
        result = PackageStorage(FileStorage(str(scratch)), "normalized")
        state = self.extracted_packages.get_load_package_state(load_id)
        result.create_package(load_id, state, schema)
        for table in tables:
            (scratch / load_id / "new_jobs" / job_name(table)).touch()
        (scratch / ROWS).rename(self.rows(load_id))
        scratch.rename(self.ours(load_id))

    def guard(self, load_id: str, sql: str) -> None:
        """Makes a waiting package a guarded one."""
        self.new_packages.delete_package(load_id, not_exists_ok=True)
        self.import_extracted_package(load_id, self.extracted_packages)
        schema = self.result(load_id).load_schema(load_id)
        self.new_packages.save_schema(load_id, schema)
        new = _path(self.new_packages, load_id)
        (new / "new_jobs" / (_loadable_table(schema) + _GUARD_JOB)).write_text(sql, "utf-8")
        (new / _GUARD_MARK).touch()
        self.commit_new_load_package(load_id)
        self.extracted(load_id).rename(self._normalized(load_id) / _EXTRACTED)

    def note_attempt(self, load_id: str) -> None:
        (self._normalized(load_id) / _ATTEMPT_MARK).touch()

    def unguard(self, load_id: str) -> None:
        """Only for a package whose commit is known not to have landed."""
        self.extracted(load_id).rename(_path(self.extracted_packages, load_id))
        self._discard(self._normalized(load_id))

    def complete(self, load_id: str, schema_update: TSchemaTables) -> None:
        """Moves a guarded package to `load/loaded`, and only then takes its guard away."""
        jobs = self.jobs(load_id)
        loaded = _path(self.loaded_packages, load_id)
        self._normalized(load_id).rename(loaded)
        next(loaded.glob(f"new_jobs/*{_GUARD_JOB}")).unlink()
        for job in jobs:
            (loaded / "completed_jobs" / job.file_name()).touch()
        updates = loaded / PackageStorage.APPLIED_SCHEMA_UPDATES_FILE_NAME
        updates.write_bytes(json.dumpb(schema_update))
        self.loaded_packages.complete_loading_package(load_id, "loaded")
        self.drop_rows(load_id)

    def drop_rows(self, load_id: str) -> None:
        """Of a package that is loaded or aborted."""
        shutil.rmtree(_path(self.loaded_packages, load_id) / _EXTRACTED, ignore_errors=True)
        shutil.rmtree(self.rows(load_id), ignore_errors=True)

    def tidy(self) -> None:
        """Finishes the moves that a kill cut short, and deletes what no package needs."""
        for load_id in self.normalized_packages.list_packages():
            extracted = _path(self.extracted_packages, load_id)
            if extracted.is_dir():
                self._discard(self._normalized(load_id) if self.is_guarded(load_id) else extracted)
        for folder in list(self._scratch.glob("*")):
            if not (self.is_waiting(folder.name) or self.is_guarded(folder.name)):
                shutil.rmtree(folder, ignore_errors=True)

    def _discard(self, folder: Path) -> None:
        scratch = self.new_scratch()
        folder.rename(scratch / folder.name)
        shutil.rmtree(scratch)

    def _normalized(self, load_id: str) -> Path:
        return _path(self.normalized_packages, load_id)


def job_name(table: str) -> str:
    return ParsedLoadJobFileName(table, "stowline", 0, "reference").file_name()


def _loadable_table(schema: Schema) -> str:
    """A job must name a table, and dlt fails it for good if that is one that it skips."""
    for name in [schema.state_table_name, *schema.tables]:
        if schema.tables.get(name, {}).get("write_disposition", "skip") != "skip":
            return name
    # Such a package has no rows to lose.
    return schema.loads_table_name


def _path(packages: PackageStorage, load_id: str) -> Path:
    return Path(packages.storage.storage_path) / load_id
