"""Tabsdata's subscribers and its BigQuery destination, run by Stowline."""

from stowline.tabsdata._destination import BigQueryDest, MergeCfg
from stowline.tabsdata._errors import ApiException, BigQueryValidateException
from stowline.tabsdata._signature import TableFrameSpec, TableFramesSpec
from stowline.tabsdata._subscriber import Subscriber, TrxCtx, subscriber

__all__ = [
    "ApiException",
    "BigQueryDest",
    "BigQueryValidateException",
    "MergeCfg",
    "Subscriber",
    "TableFrameSpec",
    "TableFramesSpec",
    "TrxCtx",
    "subscriber",
]
