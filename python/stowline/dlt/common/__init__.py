"""Types that dlt programs import from `dlt.common`."""

from decimal import Decimal

from stowline.dlt._unsupported import refusing_getattr

__all__ = ["Decimal"]
__getattr__ = refusing_getattr(__name__)
