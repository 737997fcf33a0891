"""What a source is written with. dlt's ready-made sources are not here."""

from stowline.dlt._unsupported import refusing_getattr
from stowline.dlt.common.typing import TDataItem, TDataItems
from stowline.dlt.extract import DltResource, DltSource, Incremental

incremental = Incremental

__all__ = ["DltResource", "DltSource", "TDataItem", "TDataItems", "incremental"]
__getattr__ = refusing_getattr(__name__)
