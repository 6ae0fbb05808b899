"""Task memory and `BSTR`s, calls through interface pointers, memory streams and variant types, for other plugins."""

from psurt_ole32.pointers import add_ref, call_method, query, release
from psurt_ole32.properties import ELEMENT_SIZES, VT_ARRAY, VT_BYREF, Vt
from psurt_ole32.streams import MemoryStream
from psurt_ole32.task_memory import TaskMemory

__all__ = [
    "ELEMENT_SIZES",
    "VT_ARRAY",
    "VT_BYREF",
    "MemoryStream",
    "TaskMemory",
    "Vt",
    "add_ref",
    "call_method",
    "query",
    "release",
]
