"""A cache of a graph's neighbourhoods in device memory, with DGL's interface."""

from __future__ import annotations

import threading
from collections.abc import Callable, Generator, Sequence
from ctypes import c_int32
from typing import Any

import torch

from .. import _abi
from .._arguments import integer
from .._device import DeviceLike, Resource, get_device
from .._errors import ArgumentError, ArgumentTypeError
from .._library import Handle, call, call_for_count
from ._eager import eager_only
from ._tensors import allocate, check, describe, type_code

Neighbourhoods = tuple[torch.Tensor, list[torch.Tensor]]


def _call_with_neighbourhoods(name: str, query: Handle, indptr: torch.Tensor, edges: Sequence[torch.Tensor]) -> None:
    arrays = [describe(tensor) for tensor in edges]  # they own any copies, which the C list does not
    call(name, query, describe(indptr), _abi.c_list(_abi.Array, arrays), len(arrays))


class _Query:
    """One round of a cache. Its handle is closed when the last reference to it goes."""

    @eager_only
    def __init__(self, cache: GPUGraphCache, keys: torch.Tensor) -> None:
        check("keys", keys, ["keys"], cache._edge_dtypes[:1])
        self._cache, self._key_count, self._result_device = cache, len(keys), keys.device
        self._handle = Handle("scoria_graph_query_start", cache._handle, describe(keys))

    @eager_only
    def wait_for_missing_keys(self) -> torch.Tensor:
        count = call_for_count("scoria_graph_query_wait", self._handle)
        missing = allocate((count,), self._cache._edge_dtypes[0])
        call("scoria_graph_query_read", self._handle, describe(missing))
        self._cache._count(self._key_count, count)
        return missing.to(self._result_device)

    @eager_only
    def start_replace(self, indptr: torch.Tensor, edge_tensors: Sequence[torch.Tensor]) -> None:
        dtypes = self._cache._edge_dtypes
        check("missing_indptr", indptr, ["missing keys + 1"], [self._cache._indptr_dtype])
        if not isinstance(edge_tensors, Sequence):
            raise ArgumentTypeError(f"missing_edge_tensors is a {type(edge_tensors).__name__}, want a list of tensors")
        if len(edge_tensors) != len(dtypes):
            raise ArgumentError(f"{len(edge_tensors)} edge tensors, want {len(dtypes)}, of types {dtypes}")
        for i, (tensor, dtype) in enumerate(zip(edge_tensors, dtypes)):
            check(f"missing_edge_tensors[{i}]", tensor, ["edges"], [dtype])
        _call_with_neighbourhoods("scoria_graph_replace_start", self._handle, indptr, edge_tensors)

    @eager_only
    def wait_for_result(self) -> Neighbourhoods:
        edge_count = call_for_count("scoria_graph_replace_wait", self._handle)
        indptr = allocate((self._key_count + 1,), self._cache._indptr_dtype)
        edges = [allocate((edge_count,), dtype) for dtype in self._cache._edge_dtypes]
        _call_with_neighbourhoods("scoria_graph_replace_read", self._handle, indptr, edges)
        return indptr.to(self._result_device), [tensor.to(self._result_device) for tensor in edges]

    def replace(self, missing_indptr: torch.Tensor, missing_edge_tensors: Sequence[torch.Tensor]) -> Neighbourhoods:
        self.start_replace(missing_indptr, missing_edge_tensors)
        return self.wait_for_result()


class GraphCacheFuture:
    """A replace that is under way, from `GPUGraphCache.query_async`."""

    def __init__(self, query: _Query) -> None:
        self._query = query

    def wait(self) -> Neighbourhoods:
        """Give (indptr, edge_tensors) for all the keys, once."""
        return self._query.wait_for_result()


class GPUGraphCache(Resource):
    """Holds whole neighbourhoods of a CSC graph on the device, and never evicts one.

    It has state, so `torch.compile` breaks its graph at each call, and the other tracers get an error.

    Args:
        num_edges: The most edges to hold.
        threshold: The miss at which a vertex is stored.
        indptr_dtype: torch.int32 or torch.int64.
        dtypes: One for each edge tensor. The first is torch.int32 or torch.int64, and is also the keys' type.
        has_original_edge_ids: If false, a replace takes and gives one more tensor, last and of indptr_dtype, with
            each edge's position in the whole graph.
        device: A `scoria.Device`, or the name or index of one. The default is `scoria.get_device()`.
        max_keys: The most distinct keys to count misses for. The default is 2**26, or 2**13 if num_edges is 0.

    Attributes:
        total_queries: The keys asked for, with every repeat. It may be reset.
        total_miss: Those that missed. It may be reset.
    """

    @eager_only
    def __init__(
        self,
        num_edges: int,
        threshold: int,
        indptr_dtype: torch.dtype,
        dtypes: Sequence[torch.dtype],
        has_original_edge_ids: bool,
        *,
        device: DeviceLike = None,
        max_keys: int | None = None,
    ) -> None:
        options = _abi.GraphCacheOptions(
            capacity=integer("num_edges", num_edges, least=0),
            threshold=integer("threshold", threshold, least=1),
            offset_type=type_code("indptr_dtype", indptr_dtype),
            edge_types=_abi.c_list(c_int32, [type_code(f"dtypes[{i}]", dtype) for i, dtype in enumerate(dtypes)]),
            edge_type_count=len(dtypes),
            edge_positions=not has_original_edge_ids,
            max_keys=0 if max_keys is None else integer("max_keys", max_keys, least=1),
        )
        self.device = get_device(device)
        self._handle = Handle("scoria_graph_cache_create", self.device._handle, options)
        self._indptr_dtype = indptr_dtype
        self._edge_dtypes = list(dtypes) if has_original_edge_ids else [*dtypes, indptr_dtype]
        self._totals_lock = threading.Lock()
        self.total_queries = self.total_miss = 0

    def _count(self, keys: int, misses: int) -> None:
        with self._totals_lock:
            self.total_queries += keys
            self.total_miss += misses

    @property
    def miss_rate(self) -> float:
        """total_miss / total_queries, or 0 before any query."""
        return self.total_miss / self.total_queries if self.total_queries else 0.0

    def query(
        self, keys: torch.Tensor
    ) -> tuple[torch.Tensor, Callable[[torch.Tensor, Sequence[torch.Tensor]], Neighbourhoods]]:
        """Give (missing_keys, replace).

        `replace(missing_indptr, missing_edge_tensors)` takes the neighbourhoods of the missing keys, in their order.
        It gives (indptr, edge_tensors) for all the keys, once. A call that it rejects changes nothing.
        """
        query = _Query(self, keys)
        return query.wait_for_missing_keys(), query.replace

    def query_async(self, keys: torch.Tensor) -> Generator[Any, Any, None]:
        """Run `query` in steps, between which the device works.

        The first `next` starts the query, the second gives the missing keys, and `send((indptr, edge_tensors))`
        gives a `GraphCacheFuture`. Queries take effect in the order in which they were started.
        """
        query = _Query(self, keys)
        yield None
        fetched = yield query.wait_for_missing_keys()
        if not isinstance(fetched, Sequence) or len(fetched) != 2:
            raise ArgumentTypeError(f"the third step got a {type(fetched).__name__}, want send((indptr, edge_tensors))")
        query.start_replace(*fetched)
        yield GraphCacheFuture(query)

    @eager_only
    def stats(self) -> dict[str, int]:
        """Give the counts since the cache was made.

        They are "queries" and "misses"; the stored "vertices" and "edges"; the "refusals" of keys that did not fit
        and the keys so "refused"; the "table_keys" and "table_bytes" of the table of counts; and the misses left
        "uncounted" once that held max_keys.
        """
        stats = _abi.GraphCacheStats()
        call("scoria_graph_cache_get_stats", self._handle, stats)
        return {field[0]: getattr(stats, field[0]) for field in stats._fields_}
