"""Checks SQL with Google's own parser, which the zetasql package runs as WebAssembly."""

import fcntl
import re
import threading
from importlib.metadata import version
from pathlib import Path
from unittest import mock

# Load ids and hashes make texts differ whose syntax cannot.
GENERATED_ID = re.compile(r"(?<![\\\w])\d{10}\.\d+|(?<=_)[0-9a-f]{12,}")


class Syntax:
    def __init__(self, cache: Path) -> None:
        # Imported here, so that tests which never reach BigQuery do not wait for it.
        from zetasql.api import Parser
        from zetasql.core import wasm_client
        from zetasql.types import LanguageOptions

        compiled = cache / f"zetasql-{version('zetasql')}-wasmtime-{version('wasmtime')}"
        with (
            mock.patch.object(wasm_client, "Config", quick_compiler),
            mock.patch.object(
                wasm_client.Module, "from_file", lambda e, wasm: load_module(e, wasm, compiled)
            ),
        ):
            self._parser = Parser(LanguageOptions.maximum_features())
        self._lock = threading.Lock()
        self._accepted: set[str] = set()

    def error_in(self, sql: str) -> str | None:
        from zetasql.core.exceptions import ServerError

        shape = GENERATED_ID.sub("0", sql)
        with self._lock:
            if shape not in self._accepted:
                try:
                    self._parser.parse_script(sql)
                except ServerError as error:
                    return str(error)
                self._accepted.add(shape)
        return None


def quick_compiler():
    """With the default settings, compiling the parser takes minutes."""
    import wasmtime

    config = wasmtime.Config()
    config.cranelift_opt_level = "none"
    single_pass = 1
    wasmtime._ffi.wasmtime_config_cranelift_regalloc_algorithm_set(config.ptr(), single_pass)
    return config


def load_module(engine, wasm: str, compiled: Path):
    """Compiles once for all workers and all later runs."""
    import wasmtime

    with compiled.with_name("lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            return wasmtime.Module.deserialize_file(engine, str(compiled))
        except wasmtime.WasmtimeError:
            module = wasmtime.Module(engine, Path(wasm).read_bytes())
            partial = compiled.with_name("partial")
            partial.write_bytes(module.serialize())
            partial.replace(compiled)
            return module
