"""Makes pipelines."""

import os
from typing import Any

from stowline.dlt._unsupported import UnsupportedError, refuse_arguments, refusing_getattr
from stowline.dlt.common.pipeline import LoadInfo
from stowline.dlt.pipeline.pipeline import DestinationReference, Pipeline

__all__ = ["LoadInfo", "Pipeline", "pipeline", "run"]
__getattr__ = refusing_getattr(__name__)

_PROGRESS_NAMES = (None, "log", "tqdm", "enlighten", "alive_progress")


def pipeline(
    pipeline_name: str | None = None,
    pipelines_dir: str | os.PathLike[str] | None = None,
    *,
    destination: DestinationReference | None = None,
    dataset_name: str | None = None,
    dev_mode: bool = False,
    full_refresh: bool | None = None,
    progress: str | None = None,
    **unsupported: object,
) -> Pipeline:
    """A new pipeline, or with no arguments the one that was last made or run.

    `full_refresh` is the old name of `dev_mode`. `progress` changes no result, and shows nothing.
    """
    refuse_arguments("pipeline", unsupported)
    if progress not in _PROGRESS_NAMES:
        raise UnsupportedError(f"`progress={progress!r}`")
    is_dev = dev_mode if full_refresh is None else full_refresh
    arguments = (pipeline_name, pipelines_dir, destination, dataset_name, is_dev)
    if Pipeline._active and not any(arguments):
        return Pipeline._active
    return Pipeline(*arguments)


def run(data: Any, **arguments: Any) -> LoadInfo:
    """`Pipeline.run` on the pipeline that was last made or run, or else on a new one."""
    return pipeline().run(data, **arguments)
