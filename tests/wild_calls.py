"""Calls every export of some DLLs with null, wild and boundary arguments, and prints each internal error.

    wild_calls.py PROGRAM DATA_DIR SEED ROUNDS DLL...

Each call runs on a thread of its own, which is killed if it faults, blocks or tries to end the process.
The network is off, and the program's folder is behind a private copy.
"""

import contextlib
import faulthandler
import random
import sys
import time
import types
from collections import deque
from pathlib import Path

from psurt.errors import ProcessEnded
from psurt.launcher import run_program
from psurt.plugins.host import PluginHost
from psurt.report.errors import describe_error
from psurt.sdk import Protection, PsurtError, WinError, hookimpl
from psurt.settings.options import Options

BOUNDARIES = [0, 0, 0, 1, 2, 4, 16, 0xFFFF, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFE, 0xFFFFFFFF, 0xDEADBEE0]
FILLINGS = [b"\0", b"\xff", b"word\0", "word\0".encode("utf-16-le"), b"\1\0\0\0"]
SIZE = 0x1000
KEPT_AREAS = 4000  # of arguments; keeping all would use the address space up


class Caller:
    def __init__(self, process, seed, rounds, dlls):
        self.process, self.seed, self.rounds, self.dlls = process, seed, rounds, dlls
        self.calls, self.current, self.areas = 0, "", deque()

    def take_over(self):
        process = self.process
        self.terminate, process.terminate = process.terminate, self.stop_victim
        process.fail = process.exit = self.stop_victim
        process.record_failure = self.record
        process.threads.current.suspend()
        process.threads.start(self.call_everything)

    def stop_victim(self, *_):
        self.process.threads.current.kill(0)
        raise ProcessEnded

    def record(self, error, site=None):
        if not isinstance(error, PsurtError):
            print(f"FAILED {self.current}: {describe_error(error, site)}", flush=True)
        self.process.threads.current.kill(0)

    async def call_everything(self, thread):
        process = self.process
        process.threads.current.priority = 15
        for dll in self.dlls:
            module = await process.modules.load(thread, dll)
            process.faults.handler = None
            sites = [site for site in process.gate.sites if site.kind == "export" and site.dll == dll]
            for site in sites:
                chance = random.Random(f"{self.seed} {site}")
                for _ in range(self.rounds):
                    await self.call(thread, site, module, chance)
        print(f"DONE {self.calls}", flush=True)
        self.terminate(0)

    async def call(self, thread, site, module, chance):
        process, space = self.process, self.process.space
        area = space.allocate(SIZE * len(FILLINGS), Protection.READWRITE)
        self.areas.append(area)
        if len(self.areas) > KEPT_AREAS:
            with contextlib.suppress(WinError):  # a call has freed it
                space.release(self.areas.popleft())
        for index, filling in enumerate(FILLINGS):
            process.memory.write(area + index * SIZE, (filling * SIZE)[:SIZE])
        pointers = [*range(area, area + SIZE * len(FILLINGS), SIZE), area + SIZE * len(FILLINGS) - 2]
        count = site.signature.size // 4 + 4 * site.signature.variadic if site.signature else 10
        arguments = [chance.choice(chance.choice([BOUNDARIES, pointers])) for _ in range(count)]
        names = {pointer: f"p{index}" for index, pointer in enumerate(pointers)}
        self.current = f"{site}({', '.join(names.get(each) or hex(each) for each in arguments)})"
        self.calls += 1

        async def body(victim):
            victim.kill(await victim.call(site.address, *arguments))
            raise ProcessEnded

        process.modules.attach_thread = do_nothing
        faulthandler.dump_traceback_later(60, exit=True)
        victim = process.threads.start(body, stack_size=1)
        await thread.wait([victim], 0.004)
        for other in process.threads:
            if other is not thread and not other.daemon and other.id >= victim.id:
                other.kill(0)


async def do_nothing(_):
    pass


def main(program, data_dir, seed, rounds, *dlls):
    start = hookimpl(lambda process: Caller(process, seed, int(rounds), dlls).take_over())
    host = PluginHost([("wild", types.SimpleNamespace(psurt_process_started=start))])
    wanted = {"data-dir": Path(data_dir), "headless": True, "quiet": True, "net-time-cap": 0}
    options = Options({option: wanted[option.key] for option in host.options if option.key in wanted})
    return run_program(host, Path(program), [], options, time.monotonic())


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
