"""A pipeline: a name, a destination and a dataset, to run data into and to read from."""

import os
import sys
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from stowline._result import LoadResult
from stowline.dlt._dataset import Dataset
from stowline.dlt._names import snake_case
from stowline.dlt._sql_client import SqlClient
from stowline.dlt._unsupported import (
    RefusesTheRest,
    UnsupportedError,
    refuse_arguments,
    refuse_real_dlt,
    refused_property,
)
from stowline.dlt._warehouse import Warehouse
from stowline.dlt.common.pipeline import LoadInfo
from stowline.dlt.common.schema import Schema
from stowline.dlt.common.schema.typing import (
    TAnySchemaColumns,
    TSchemaContract,
    TWriteDispositionConfig,
)
from stowline.dlt.common.typing import TColumnNames
from stowline.dlt.destinations import bigquery, duckdb
from stowline.dlt.destinations._destination import Destination
from stowline.dlt.extract.resource import TableName
from stowline.dlt.pipeline._configuration import refuse_configuration
from stowline.dlt.pipeline._folder import Folder, default_pipelines_dir
from stowline.dlt.pipeline._load import Load
from stowline.dlt.pipeline._sources import sources_of
from stowline.dlt.pipeline._state import State, default_schema_name
from stowline.dlt.pipeline.exceptions import PipelineStepFailed
from stowline.errors import DataError, StowlineError, UsageError

DestinationReference = Destination | type[Destination] | str


class Pipeline(RefusesTheRest):
    """Made by `dlt.pipeline`."""

    _active: "Pipeline | None" = None
    staging = refused_property("staging")
    refresh = refused_property("refresh")

    def __init__(
        self,
        pipeline_name: str | None,
        pipelines_dir: str | os.PathLike[str] | None,
        destination: DestinationReference | None,
        dataset_name: str | None,
        dev_mode: bool,
    ) -> None:
        refuse_real_dlt(pipeline_name, pipelines_dir)
        script = Path(getattr(sys.modules["__main__"], "__file__", None) or "pipeline").stem
        self.pipeline_name = pipeline_name or f"dlt_{script}"
        if "/" in self.pipeline_name or self.pipeline_name in (".", ".."):
            raise UsageError(f"pipeline_name must suit a folder, and {pipeline_name!r} does not")
        self.pipelines_dir = str(Path(pipelines_dir or default_pipelines_dir()).absolute())
        self._folder = Folder(Path(self.pipelines_dir, self.pipeline_name))
        self.working_dir = str(self._folder.path)
        self._work_dir = self._folder.path if pipelines_dir else None
        self.dev_mode = bool(dev_mode)
        self._suffix = datetime.now().strftime("_%Y%m%d%H%M%S%f") if dev_mode else ""
        earlier = {} if dev_mode else self._folder.arguments()
        self.first_run = not earlier
        self.default_schema_name: str = earlier.get("schema") or default_schema_name(
            self.pipeline_name
        )
        self._destination: Destination | None = None
        self._destination_word: str | None = None
        self._address = ""
        self._aim(
            destination or earlier.get("destination"),
            dataset_name or earlier.get("dataset_name") or f"{self.pipeline_name}_dataset",
        )
        self.activate()

    @property
    def destination(self) -> Destination | None:
        return self._destination

    @destination.setter
    def destination(self, destination: DestinationReference) -> None:
        self._aim(destination, None)

    def activate(self) -> None:
        """Makes this the pipeline that `dlt.pipeline()` and `dlt.run` use."""
        Pipeline._active = self

    def run(
        self,
        data: Any,
        *,
        destination: DestinationReference | None = None,
        dataset_name: str | None = None,
        table_name: TableName | None = None,
        write_disposition: TWriteDispositionConfig | None = None,
        columns: TAnySchemaColumns | None = None,
        primary_key: TColumnNames | None = None,
        loader_file_format: str | None = None,
        schema_contract: TSchemaContract | None = None,
        **unsupported: object,
    ) -> LoadInfo:
        """Loads sources, resources or plain data in one commit. The hints override theirs."""
        refuse_arguments("run", unsupported)
        self.activate()
        self._aim(destination, dataset_name)
        warehouse = self._warehouse()
        hints = {
            "table_name": table_name,
            "write_disposition": write_disposition,
            "columns": columns,
            "primary_key": primary_key,
            "schema_contract": schema_contract,
            "file_format": loader_file_format,
        }
        started_at = datetime.now(timezone.utc)
        try:
            result = self._load(warehouse, data, hints)
        except UnsupportedError:
            raise
        except Exception as error:
            raise PipelineStepFailed(self, _step_of(error), error) from error
        was_first, self.first_run = self.first_run, False
        return LoadInfo(
            pipeline=self,
            destination_name=warehouse.destination.destination_name,
            destination_type=warehouse.destination.destination_type,
            destination_displayable_credentials=warehouse.address,
            dataset_name=warehouse.dataset,
            first_run=was_first,
            started_at=started_at,
            finished_at=datetime.now(timezone.utc),
            result=result,
        )

    def dataset(self, **unsupported: object) -> Dataset:
        refuse_arguments("Pipeline.dataset", unsupported)
        return Dataset(self._warehouse())

    def sql_client(self, **unsupported: object) -> SqlClient:
        refuse_arguments("Pipeline.sql_client", unsupported)
        return SqlClient(self._warehouse())

    @property
    def default_schema(self) -> Schema:
        """All the tables of the dataset, read from the warehouse."""
        return Schema(self.default_schema_name, self._warehouse().tables())

    @property
    def state(self) -> dict[str, Any]:
        """A copy of the stored state. Cursors and resources' own values are under `sources`."""
        warehouse = self._warehouse()
        with warehouse.session() as session:
            state = State(session, self.pipeline_name, self.default_schema_name)
            sources = state.document()["sources"]
        names = {"pipeline_name": self.pipeline_name, "dataset_name": self.dataset_name}
        return {**names, "sources": sources}

    def get_load_package_state(self, load_id: str) -> dict[str, Any]:
        """A load's `placeholders`, by root table and name."""
        return self._folder.package_state(load_id)

    def __repr__(self) -> str:
        return f"<pipeline {self.pipeline_name}: dataset {self.dataset_name} in {self._address}>"

    def _aim(self, destination: DestinationReference | None, dataset_name: str | None) -> None:
        refuse_real_dlt(destination, dataset_name)
        if destination is not None:
            self._destination = _resolved(destination)
            # One with settings of its own cannot be made again from its name.
            self._destination_word = destination if isinstance(destination, str) else None
            # Now, so that a later change of the working directory does not move the file.
            self._address = self._destination._address(self.pipeline_name, self._folder.path)
        if dataset_name:
            stem = dataset_name.removesuffix("_") if self._suffix else dataset_name
            self.dataset_name = stem + self._suffix

    def _warehouse(self) -> Warehouse:
        if self._destination is None:
            raise UsageError(f"pipeline {self.pipeline_name} needs destination= duckdb or bigquery")
        refuse_configuration(self.pipeline_name, self._destination)
        dataset = snake_case(self.dataset_name)
        return Warehouse(self._destination, self._address, dataset, self._work_dir)

    def _load(self, warehouse: Warehouse, data: Any, hints: dict[str, Any]) -> LoadResult | None:
        sources = sources_of(data, hints)
        schema_name = self.default_schema_name
        if self.first_run:
            # As in dlt, the first source names it. Loose resources are in a source with no name.
            schema_name = min(source.name for source in sources) or schema_name
        with warehouse.session() as session:
            state = State(session, self.pipeline_name, schema_name)
            load = Load(session, warehouse, state)
            for source in sources:
                load.extract(source)
            result = load.commit()
        self.default_schema_name = schema_name
        arguments = {
            "dataset_name": self.dataset_name,
            "destination": self._destination_word,
            "schema": schema_name,
        }
        states = {str(result.load_id): {"placeholders": load.placeholders}} if result else {}
        self._folder.remember({} if self.dev_mode else arguments, states)
        return result


def _resolved(reference: DestinationReference) -> Destination:
    if isinstance(reference, Destination):
        return reference
    for kind in (duckdb, bigquery):
        if reference in (kind, kind.__name__, f"dlt.destinations.{kind.__name__}"):
            return kind()
    # Another library's object is named by its type, as its text may hold a password.
    name = reference.partition(":")[0] if isinstance(reference, str) else type(reference).__name__
    raise UnsupportedError(f"the destination `{name}`", "Use duckdb or bigquery")


def _step_of(error: Exception) -> str:
    if isinstance(error, UsageError) or not isinstance(error, StowlineError):
        return "extract"
    return "normalize" if isinstance(error, DataError) else "load"
