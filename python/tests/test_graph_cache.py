from collections import deque

import numpy as np
import pytest
import torch

import scoria
from scoria.torch import GPUGraphCache


def as_tensor(array, dtype):
    """NumPy has no bfloat16, so the cases hold its bits."""
    return torch.from_numpy(array.view(np.int16)).view(dtype) if dtype == torch.bfloat16 else torch.from_numpy(array)


def as_bytes(tensor):
    return (tensor.view(torch.int16) if tensor.dtype == torch.bfloat16 else tensor).numpy().tobytes()


def replay(case):
    p = case.params
    dtypes, indptr = [getattr(torch, name) for name in p["dtypes"]], torch.from_numpy(case["indptr"])
    columns = {f"edge_tensor_{i}": as_tensor(case[f"edge_tensor_{i}"], dtype) for i, dtype in enumerate(dtypes)}
    if not p["has_original_edge_ids"]:
        columns["edge_ids"] = torch.arange(indptr[-1], dtype=indptr.dtype)
    cache = GPUGraphCache(p["num_edges"], p["threshold"], indptr.dtype, dtypes, p["has_original_edge_ids"])

    def fetch(keys):
        rows = [range(indptr[key], indptr[key + 1]) for key in keys.tolist()]
        edges = torch.tensor([edge for row in rows for edge in row], dtype=torch.int64)
        return torch.tensor([0, *map(len, rows)]).cumsum(0).to(indptr.dtype), [
            column[edges] for column in columns.values()
        ]

    def check(batch, missing, result):
        for name, got in zip(["missing_keys", "indptr", *columns], [missing, result[0], *result[1]]):
            assert as_bytes(got) == case[f"expected_{name}_{batch:03}"].tobytes(), (case.folder.name, name, batch)

    def finish(batch, steps):
        missing = next(steps)
        check(batch, missing, steps.send(fetch(missing)).wait())

    started = deque()
    for batch in range(p["batches"]):
        keys = torch.from_numpy(case[f"keys_{batch:03}"])
        if p["lookahead"] == 0:
            missing, replace = cache.query(keys)
            check(batch, missing, replace(*fetch(missing)))
            continue
        started.append((batch, cache.query_async(keys)))
        next(started[-1][1])
        if len(started) > p["lookahead"]:
            finish(*started.popleft())
    for waiting in started:
        finish(*waiting)
    assert (cache.total_queries, cache.total_miss) == (p["total_queries"], p["total_miss"])
    assert cache.miss_rate == pytest.approx(p["miss_rate"], abs=1e-15)


def test_golden_cases(golden, each_driver):
    for case in golden("graphcache", 11):
        replay(case)


def test_a_rejected_replace_changes_nothing():
    cache, edges = GPUGraphCache(10, 1, torch.int64, [torch.int64], True), [torch.tensor([7, 8])]
    assert cache.miss_rate == 0
    with pytest.raises(ValueError, match="-1"):
        cache.query(torch.tensor([-1]))
    with pytest.raises(TypeError, match="int32"):
        cache.query(torch.tensor([1], dtype=torch.int32))
    _, replace = cache.query(torch.tensor([3]))
    with pytest.raises(ValueError, match="5"):
        replace(torch.tensor([0, 5]), edges)
    assert replace(torch.tensor([0, 2]), edges)[1][0].tolist() == [7, 8]
    with pytest.raises(scoria.Error, match="replace"):
        replace(torch.tensor([0, 2]), edges)
    assert len(cache.query(torch.tensor([3]))[0]) == 0
    assert (cache.miss_rate, cache.stats()["edges"]) == (0.5, 2)


def test_a_full_table_counts_no_new_key() -> None:
    cache = GPUGraphCache(10, 1, torch.int64, [torch.int64], True, max_keys=1)
    for key in 3, 4, 4:
        _, replace = cache.query(torch.tensor([key]))
        replace(torch.tensor([0, 1]), [torch.tensor([7])])
    assert cache.stats()["uncounted"] == 2
