"""Ask for a node's edges before they are needed.

Kernels that visit nodes out of storage order otherwise spend most of their time waiting for memory.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from gcfm.compute.parallel import helper


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """A hint to the processor. It has no effect on any result, and is safe for any index."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, *map(cgutils.int32_t, (0, 3, 1))])  # for reading, into all caches, as data

    return types.void(array, types.intp), emit


@helper
def look_ahead(order: NDArray, at: int, lists: tuple, of_copies: tuple) -> None:
    """While node ``order[at]`` is visited, fetch one more link of the chain node, copies, edges for the next ones.

    `of_copies` holds any further arrays, all of one type, that have a value for each copy.
    """
    copy_start, copy_layer, copy_degree, edge_start, neighbour, weight = lists
    if at + 12 < len(order):
        prefetch(copy_start, order[at + 12])
        copy = copy_start[order[at + 8]]
        prefetch(copy_layer, copy)
        prefetch(copy_degree, copy)
        prefetch(edge_start, copy)
        for values in of_copies:
            prefetch(values, copy)
        first = edge_start[copy_start[order[at + 4]]]
        for entry in range(first, first + 64, 16):
            prefetch(neighbour, entry)
            prefetch(weight, entry)
