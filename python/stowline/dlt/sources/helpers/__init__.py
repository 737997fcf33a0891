"""Of dlt's helpers, only `transform` is here."""

from stowline.dlt._unsupported import refusing_getattr

__getattr__ = refusing_getattr(__name__)
