"""Resources and sources."""

from stowline.dlt._unsupported import refusing_getattr
from stowline.dlt.extract.incremental import Incremental
from stowline.dlt.extract.resource import DltResource
from stowline.dlt.extract.source import DltSource

__all__ = ["DltResource", "DltSource", "Incremental"]
__getattr__ = refusing_getattr(__name__)
