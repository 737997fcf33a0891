"""Query jobs: checked and priced here, and run by the emulator."""

import sqlglot
from sqlglot import exp

from bigquery import ddl, scans
from bigquery.catalog import Catalog
from bigquery.emulator import Emulator
from bigquery.messages import ApiError, Json, TableName, project_path

MUTATIONS = (exp.Update, exp.Delete, exp.Merge, exp.TruncateTable)
DDL = (exp.Create, exp.Alter, exp.Drop)


class Query:
    """After `run`, `children` has the statistics of a script's statements, in order."""

    def __init__(self, emulator: Emulator, catalog: Catalog, project: str, query: Json) -> None:
        if query.get("useLegacySql") is not False:
            raise ApiError("invalidQuery", "The query is not legacy SQL, which is the default")
        if len(query["query"]) > 1024 * 1024:
            raise ApiError("invalid", "The query is too large.")
        self._emulator, self._catalog = emulator, catalog
        self._project, self._query = project, query
        self._statements = [s for s in sqlglot.parse(query["query"], "bigquery") if s]
        self.is_transaction = any(isinstance(s, exp.Transaction) for s in self._statements)
        self.children: list[Json] = []
        self.results_path: str | None = None

    def targets(self, *kinds: type) -> set[TableName]:
        return {self._target(s) for s in self._statements if isinstance(s, kinds)}

    @property
    def tables(self) -> set[TableName]:
        nodes = (node for s in self._statements for node in s.find_all(exp.Table))
        return {scans.name_of(node, self._project, self._query) for node in nodes if node.db}

    def dry_run(self) -> Json:
        if len(self._statements) != 1:
            raise NotImplementedError("dry runs of scripts")
        read = self._scans(self._statements[0])
        job = self._emulator.run_job(self._project, {"dryRun": True, "query": self._query})
        size = {"totalBytesProcessed": str(sum(self._size(scan) for scan in read))}
        precise = {"totalBytesProcessedAccuracy": "PRECISE"}
        return size | {"query": job["statistics"]["query"] | size | precise}

    def run(self, by_hand: bool) -> Json:
        """`by_hand` lets the tests' own SQL ignore the partition filter rule."""
        if self.is_transaction and self.targets(*DDL):
            raise ApiError("invalidQuery", "DDL is not supported in a transaction")
        if self.is_transaction and len(self.targets(exp.Insert, *MUTATIONS)) > 100:
            raise ApiError("invalidQuery", "A transaction may change at most 100 tables")
        bills = [scans.bytes_billed(s, self._scans(s, not by_hand)) for s in self._statements]
        if max(bills) > int(self._query.get("maximumBytesBilled") or max(bills)):
            raise ApiError("bytesBilledLimitExceeded", "Query exceeded limit for bytes billed")
        statistics = self._execute()
        for name in self.targets(exp.Insert, *MUTATIONS):
            self._catalog.note_write(name)
        statistics["query"]["totalBytesBilled"] = str(sum(bills))
        for child, bill, statement in zip(self.children, bills, self._statements, strict=False):
            child["totalBytesBilled"] = str(bill)
            if isinstance(statement, exp.Transaction | exp.Commit):
                is_begin = isinstance(statement, exp.Transaction)
                child["statementType"] = "BEGIN_TRANSACTION" if is_begin else "COMMIT_TRANSACTION"
        return statistics

    def _execute(self) -> Json:
        first = self._statements[0]
        if len(self._statements) == 1 and ddl.changes_types(first):
            ddl.alter_types(first, self._target(first), self._catalog)
            return {"query": {"statementType": "ALTER_TABLE"}}
        if len(self._statements) == 1 and ddl.replaces_table(first):
            ddl.replace_table(first, self._target(first), self._catalog)
            return {"query": {"statementType": "CREATE_TABLE_AS_SELECT"}}
        if any(ddl.changes_types(s) or ddl.replaces_table(s) for s in self._statements):
            raise NotImplementedError("a change of type or a replaced table inside a script")
        try:
            job = self._emulator.run_job(self._project, {"query": self._query})
        finally:
            if self.targets(*DDL):
                self._catalog.forget()
        base, job_id = project_path(self._project), job["jobReference"]["jobId"]
        self.results_path = f"{base}/queries/{job_id}"
        if "numChildJobs" in job["statistics"]:
            listed = self._emulator.call("GET", f"{base}/jobs?parentJobId={job_id}&maxResults=9999")
            # The emulator sorts by a time in which children can tie. Their ids end in a number.
            ordered = sorted(listed["jobs"], key=lambda child: int(child["id"].rpartition("_")[2]))
            self.children = [child["statistics"]["query"] for child in ordered]
        return {k: v for k, v in job["statistics"].items() if k in ("query", "numChildJobs")}

    def _target(self, statement: exp.Expression) -> TableName:
        table = (statement.this or statement).find(exp.Table)
        return scans.name_of(table, self._project, self._query)

    def _size(self, scan: scans.Scan) -> int:
        return scans.bytes_processed(scan, self._emulator)

    def _scans(self, statement: exp.Expression, check: bool = True) -> list[scans.Scan]:
        read = scans.scans_of(statement, self._project, self._query, self._catalog)
        if check:
            scans.check_partition_filters(read)
        return read
