"""Resources, sources and steps of `stowline.dlt`, and its refusals. Nothing here loads."""

import asyncio
import copy
import importlib
import itertools
import math
import pickle
from datetime import datetime, timezone

import pytest
from pandas import NaT

import stowline.dlt as dlt
from stowline.dlt._names import snake_case, snake_case_path
from stowline.dlt.destinations.adapters import bigquery_adapter
from stowline.dlt.extract import DltResource
from stowline.dlt.extract.exceptions import ResourcesNotFoundError
from stowline.dlt.sources import incremental
from stowline.dlt.sources.helpers.transform import propagate_to_nested, skip_first, take_first


@dlt.resource
def numbers(count=4):
    for n in range(count):
        yield {"n": n}


def ns(records):
    return [record["n"] for record in records]


def test_a_call_makes_a_copy_and_binds_it_once():
    two = numbers(2).add_map(lambda record: {"n": record["n"] + 10})
    assert ns(two) == ns(two) == [10, 11]
    assert ns(numbers) == [0, 1, 2, 3]
    with pytest.raises(TypeError, match="only once"):
        two()
    with pytest.raises(TypeError, match="size"):
        numbers(size=1)
    with pytest.raises(TypeError, match="needed"):
        list(dlt.resource(lambda needed: [], name="r"))


@pytest.mark.parametrize("data", [{"n": 1}, "text", 5])
def test_what_is_no_collection_is_refused(data):
    with pytest.raises(TypeError, match="needs a list"):
        dlt.resource(data, name="r")


def test_a_limit_counts_what_the_other_steps_let_through_and_closes_the_generator():
    closed = []

    @dlt.resource
    def endless():
        try:
            for n in itertools.count(0, 2):
                yield [{"n": n}, {"n": n + 1}]
        finally:
            closed.append(n)

    assert ns(endless().add_limit(2).add_filter(lambda record: record["n"] > 2)) == [3, 4, 5]
    assert ns(endless().add_limit(3, count_rows=True)) == [0, 1, 2, 3]
    assert ns(endless().add_limit(0)) == []
    assert ns(endless().add_limit(max_time=1e-9)) == [0, 1]
    assert closed == [4, 2, 0, 0]


def test_steps_run_in_order_and_can_be_inserted():
    def twice(record):
        yield record
        yield record

    resource = numbers().add_filter(skip_first(1)).add_filter(take_first(2)) | twice
    resource.add_map(lambda record: {"n": record["n"] * 10}, insert_at=1)
    assert ns(resource) == [10, 10, 20, 20]


def test_a_step_comes_before_the_cursor_unless_it_is_put_behind_it():
    def scaled(**place):
        resource = numbers().apply_hints(incremental=incremental("n", 2))
        return ns(resource.add_map(lambda record: {"n": record["n"] * 10}, **place))

    assert scaled() == [10, 20, 30]
    assert scaled(insert_at=2) == [20, 30]


def test_a_parent_runs_once_for_all_its_transformers():
    calls = []

    @dlt.source
    def family():
        @dlt.resource(selected=False)
        def parent():
            calls.append("parent")
            yield [1, 2]

        yield parent
        yield dlt.transformer(lambda page: sum(page), data_from=parent, name="total")
        yield parent | dlt.transformer(lambda page, scale: max(page) * scale, name="top")(10)

    assert list(family()) == [3, 20]
    assert calls == ["parent"]
    assert list(family().with_resources("top")) == [20]
    with pytest.raises(ResourcesNotFoundError, match="nope"):
        family().with_resources("nope")


def test_a_source_changes_only_its_own_copies():
    child = dlt.transformer(lambda record: record, data_from=numbers, name="child")
    source = dlt.source(lambda: [numbers, child], name="s")()
    source.numbers.add_limit(1)
    assert ns(source.resources["child"]) == [0]
    assert ns(child) == [0, 1, 2, 3]


def test_async_and_deferred_items_are_awaited_even_inside_an_event_loop():
    @dlt.resource
    async def pages():
        await asyncio.sleep(0)
        yield [{"n": 1}]
        yield dlt.defer(lambda n: [{"n": n}])(2)

    @dlt.transformer
    async def named(page):
        return {"n": page[0]["n"], "by": dlt.current.resource_name()}

    async def notebook():
        return list(pages | named)

    assert asyncio.run(notebook()) == [{"n": 1, "by": "named"}, {"n": 2, "by": "named"}]


def test_a_function_that_says_so_may_return_a_resource():
    @dlt.resource
    def chosen(name) -> DltResource:
        return numbers(1).with_name(name)

    assert (chosen("one").name, ns(chosen("one"))) == ("one", [0])


@pytest.mark.parametrize(
    ("settings", "kept", "read"),
    [
        ({"initial_value": 2}, [2, 3], 4),
        ({"initial_value": 2, "range_start": "open"}, [3], 4),
        ({"initial_value": 1, "end_value": 2}, [1], 4),
        ({"initial_value": 1, "end_value": 2, "range_end": "closed"}, [1, 2], 4),
        ({"initial_value": 0, "end_value": 1, "row_order": "asc"}, [0], 2),
        ({"initial_value": 1, "last_value_func": min}, [0, 1], 4),
    ],
)
def test_the_range_of_a_cursor(settings, kept, read):
    seen = []
    resource = numbers().add_map(lambda record: seen.append(record) or record)
    assert ns(resource.apply_hints(incremental=incremental("n", **settings))) == kept
    assert len(seen) == read


def test_resources_that_share_an_incremental_each_see_their_own_position():
    shared = incremental("n", 1)
    seen = []

    def watch(n):
        seen.append(shared.last_value)
        yield {"n": n}
        seen.append(dlt.current.resource().incremental.last_value)

    both = [dlt.resource(watch, f"r{n}", incremental=shared)(n) for n in (5, 3)]
    assert ns(dlt.source(lambda: both)()) == [5, 3]
    assert seen == [1, 5, 1, 3]


def test_a_record_without_its_cursor():
    def kept(rule):
        cursor = incremental("a.b", on_cursor_value_missing=rule)
        return len(list(dlt.resource([{"a": {"b": 1}}, {"a": None}], "r", incremental=cursor)))

    assert (kept("include"), kept("exclude")) == (2, 1)
    with pytest.raises(ValueError, match=r"a\.b is null or missing"):
        kept("raise")


def test_a_cursor_without_a_zone_is_in_utc():
    records = [{"at": datetime(2026, 1, 1, hour, tzinfo=timezone.utc)} for hour in (1, 3)]
    cursor = incremental("at", datetime(2026, 1, 1, 2))
    assert list(dlt.resource(records, "r", incremental=cursor)) == records[1:]


ORDER = {
    "day": 5,
    "tags": ["a"],
    "ship": {"legs": [{}]},
    "lines": [{"box": {}, "parts": [{"day": 5}, {"day": None}]}],
}


@pytest.mark.parametrize(
    ("levels", "leg", "line", "part"), [(None, 5, 5, 5), (1, 5, 5, None), (0, None, None, None)]
)
def test_propagation_counts_only_lists_and_leaves_the_record_alone(levels, leg, line, part):
    order = copy.deepcopy(ORDER)
    filled = propagate_to_nested(["day", "absent"], max_nesting=levels)(order)
    assert order == ORDER
    assert filled["ship"]["legs"][0].get("day") == leg
    assert filled["lines"][0].get("day") == line
    assert filled["lines"][0]["parts"][1] == {"day": part}
    assert (filled["tags"], list(filled["ship"]), filled["lines"][0]["box"]) == (
        ["a"],
        ["legs"],
        {},
    )


def test_propagation_never_overwrites_a_value():
    with pytest.raises(ValueError, match=r"overwrite day = 6 .* lines with 5"):
        propagate_to_nested("day")({"day": 5, "lines": [{"day": 6}]})


def test_names_are_dlts():
    from dlt.common.normalizers.naming.snake_case import NamingConvention

    naming = NamingConvention()
    for letters in itertools.product("aB2_.+é", repeat=4):
        name = "".join(letters)
        assert snake_case(name) == naming.normalize_identifier(name), name
        if name != "____":
            assert snake_case_path(name) == naming.normalize_tables_path(name), name


def resource(**hints):
    return dlt.resource([], name="r", **hints)


def pipeline(**arguments):
    return dlt.pipeline("p", destination="duckdb", **arguments)


REFUSED = {
    "dlt.secrets": lambda: dlt.secrets,
    "dlt.destinations.postgres": lambda: dlt.destinations.postgres,
    "dlt.mark.materialize_table_schema": lambda: dlt.mark.materialize_table_schema,
    "dlt.current.resource_state": lambda: dlt.current.resource_state(),
    "`snowflake`": lambda: dlt.pipeline("p", destination="snowflake"),
    "`staging`": lambda: pipeline(staging="filesystem"),
    "`refresh`": lambda: pipeline().run([], refresh="drop_data"),
    "`model`": lambda: resource(file_format="model"),
    "Pipeline.extract": lambda: pipeline().extract,
    "Pipeline.staging": lambda: setattr(pipeline(), "staging", "filesystem"),
    "Relation.join": lambda: pipeline().dataset()["t"].join,
    "Dataset.ibis": lambda: pipeline().dataset().ibis,
    "DELETE through": lambda: pipeline().sql_client().execute_sql("delete from t"),
    "`:memory:`": lambda: dlt.destinations.duckdb(":memory:"),
    "`create_indexes`": lambda: dlt.destinations.duckdb(create_indexes=True),
    "`autodetect_schema`": lambda: bigquery_adapter(resource(), autodetect_schema=True),
    "`table_format`": lambda: resource(table_format="iceberg"),
    "`references`": lambda: resource().apply_hints(references=[{}]),
    "`unique`": lambda: resource(columns={"a": {"unique": True}}),
    "`wei`": lambda: resource(columns=[{"name": "a", "data_type": "wei"}]),
    "class as the hint `columns`": lambda: resource(columns=datetime),
    "function as the hint `primary_key`": lambda: resource(primary_key=lambda record: "id"),
    "`deduplicated`": lambda: resource(write_disposition={"deduplicated": True}),
    "discard_row": lambda: resource(schema_contract="discard_row"),
    "`merge_key` of make_nested_hints": lambda: dlt.mark.make_nested_hints(merge_key="id"),
    "`primary_key` of nested": lambda: resource(nested_hints={"l": {"primary_key": "id"}}),
    "DltResource.add_metrics": lambda: resource().add_metrics,
    "`section`": lambda: dlt.source(section="s"),
    "DltSource.decompose": lambda: dlt.source(resource)().decompose,
    "JSONPath": lambda: incremental("items[0].at"),
    "`allow_external_schedulers`": lambda: incremental("at", allow_external_schedulers=True),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_is_not_supported_is_refused_by_name(name):
    with pytest.raises(dlt.UnsupportedError) as refusal:
        REFUSED[name]()
    assert name in str(refusal.value)
    assert str(pickle.loads(pickle.dumps(refusal.value))) == str(refusal.value)


def test_a_missing_module_is_named():
    with pytest.raises(ImportError, match="rest_api"):
        importlib.import_module("stowline.dlt.sources.rest_api")


def test_configuration_that_dlt_would_follow_is_not_passed_over(tmp_path, monkeypatch):
    (tmp_path / ".dlt").mkdir()
    (tmp_path / ".dlt/config.toml").write_text("[runtime]\nlog_level = 'INFO'\n")
    monkeypatch.setenv("DESTINATION__POSTGRES__CREDENTIALS", "hunter2")
    assert pipeline().dataset().tables == []

    monkeypatch.setenv("DESTINATION__DUCKDB__CREDENTIALS", "hunter2.duckdb")
    with pytest.raises(dlt.UnsupportedError, match="DESTINATION__DUCKDB__CREDENTIALS"):
        pipeline().run(numbers)
    explicit = dlt.pipeline("p", destination=dlt.destinations.duckdb("a.duckdb"))
    assert explicit.dataset().tables == []

    (tmp_path / ".dlt/secrets.toml").write_text("[sources.shop]\ntoken = 'hunter2'\n")
    with pytest.raises(dlt.UnsupportedError, match=r"sources\.shop\.token") as refusal:
        explicit.run(numbers)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(("known", "unknown"), [(1.5, math.nan), (datetime(2026, 5, 1), NaT)])
def test_a_cursor_value_with_no_order_counts_as_missing(known, unknown):
    records = [{"n": known}, {"n": unknown}]
    with pytest.raises(ValueError, match="null or missing"):
        list(dlt.resource(records, "r", incremental=incremental("n")))
    cursor = incremental("n", on_cursor_value_missing="include")
    assert len(list(dlt.resource(records, "r", incremental=cursor))) == 2
    assert cursor.last_value == known
