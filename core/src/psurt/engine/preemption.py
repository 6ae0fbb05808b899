"""A native block hook that stops Unicorn at a deadline.

Stopping it from another thread can repeat a store. Stopping it at the start of a block is exact,
but needs a hook on every block, which Python is far too slow for.
"""

import ctypes
import time

from psurt.engine.library import lib

_BLOCKS_BETWEEN_CLOCK_READINGS = 256

_SOURCE = """
define void @on_block(ptr %engine, i64 %address, i32 %size, ptr %countdown) nounwind {{
  %before = load i64, ptr %countdown
  %left = sub i64 %before, 1
  store i64 %left, ptr %countdown
  %due = icmp sle i64 %left, 0
  br i1 %due, label %slow, label %done
slow:
  tail call void @stop_if_late(ptr %engine, ptr %countdown)
  ret void
done:
  ret void
}}

define void @stop_if_late(ptr %engine, ptr %countdown) nounwind noinline {{
  %timespec = alloca [2 x i64]
  store i64 {blocks}, ptr %countdown
  %clock_gettime = inttoptr i64 {clock_gettime} to ptr
  call i32 %clock_gettime(i32 {clock}, ptr %timespec)
  %seconds = load i64, ptr %timespec
  %nanoseconds_at = getelementptr i64, ptr %timespec, i32 1
  %nanoseconds = load i64, ptr %nanoseconds_at
  %whole = mul i64 %seconds, 1000000000
  %now = add i64 %whole, %nanoseconds
  %deadline_at = getelementptr i64, ptr %countdown, i32 1
  %deadline = load volatile i64, ptr %deadline_at
  %late = icmp sge i64 %now, %deadline
  br i1 %late, label %stop, label %done
stop:
  %uc_emu_stop = inttoptr i64 {uc_emu_stop} to ptr
  call i32 %uc_emu_stop(ptr %engine)
  ret void
done:
  ret void
}}
"""


class Preemption:
    def __init__(self) -> None:
        from llvmlite import binding as llvm

        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        source = _SOURCE.format(
            blocks=_BLOCKS_BETWEEN_CLOCK_READINGS,
            clock=time.CLOCK_MONOTONIC,
            clock_gettime=ctypes.cast(ctypes.CDLL(None).clock_gettime, ctypes.c_void_p).value,
            uc_emu_stop=ctypes.cast(lib.uc_emu_stop, ctypes.c_void_p).value,
        )
        machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine()
        self._compiler = llvm.create_mcjit_compiler(llvm.parse_assembly(source), machine)
        self._compiler.finalize_object()
        self._state = (ctypes.c_int64 * 2)()  # the countdown and the deadline
        self.hook: int = self._compiler.get_function_address("on_block")
        self.hook_data = ctypes.addressof(self._state)

    def allow(self, seconds: float) -> None:
        self._state[0] = _BLOCKS_BETWEEN_CLOCK_READINGS
        self._state[1] = time.clock_gettime_ns(time.CLOCK_MONOTONIC) + int(seconds * 1e9)

    def expire(self) -> None:
        self._state[1] = 0
