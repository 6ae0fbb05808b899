"""The chains of `SetWindowsHookEx`."""

from psurt.sdk import Process, Service, Thread
from psurt_user32.constants import WH, UserError
from psurt_user32.model.handles import UserObject

HCBT_MINMAX, HCBT_CREATEWND, HCBT_DESTROYWND, HCBT_ACTIVATE, HCBT_SYSCOMMAND, HCBT_SETFOCUS = 1, 3, 4, 5, 8, 9


class Hook(UserObject):
    invalid = UserError.INVALID_HOOK_HANDLE

    def __init__(self, owner: Thread, kind: int, procedure: int, target: Thread | None) -> None:
        super().__init__(owner.process)
        self.owner = owner
        self.kind = kind
        self.procedure = procedure
        self.target = target


class Hooks(Service):
    def __init__(self, process: Process) -> None:
        super().__init__(process)
        #: By kind, in the order in which they are called. A kind with no hook is absent.
        self.chains: dict[int, list[Hook]] = {}
        self._remaining: dict[Thread, list[Hook]] = {}

    def add(self, hook: Hook) -> None:
        chain = [hook, *self.chains.get(hook.kind, ())]
        self.chains[hook.kind] = sorted(chain, key=lambda each: each.target is None)

    def remove(self, hook: Hook) -> None:
        hook.release()
        self.chains[hook.kind].remove(hook)
        if not self.chains[hook.kind]:
            del self.chains[hook.kind]

    async def call(self, thread: Thread, kind: int, code: int, wparam: int, lparam: int) -> int:
        chain = [hook for hook in self.chains.get(kind, ()) if hook.target in (None, thread)]
        return await self._call(thread, chain, code, wparam, lparam)

    async def call_with(self, thread: Thread, kind: int, code: int, wparam: int, data: bytes) -> int:
        if kind not in self.chains:
            return 0
        with thread.scratch(data) as address:
            return await self.call(thread, kind, code, wparam, address)

    async def vetoes(self, thread: Thread, code: int, wparam: int, lparam: int = 0) -> bool:
        return WH.CBT in self.chains and bool(await self.call(thread, WH.CBT, code, wparam, lparam))

    async def call_next(self, thread: Thread, code: int, wparam: int, lparam: int) -> int:
        return await self._call(thread, self._remaining.get(thread, []), code, wparam, lparam)

    def thread_ended(self, thread: Thread) -> None:
        self._remaining.pop(thread, None)
        for hook in [hook for chain in self.chains.values() for hook in chain if thread in (hook.owner, hook.target)]:
            self.remove(hook)

    async def _call(self, thread: Thread, chain: list[Hook], code: int, wparam: int, lparam: int) -> int:
        chain = [hook for hook in chain if hook in self.chains.get(hook.kind, ())]
        if not chain:
            return 0
        outer, self._remaining[thread] = self._remaining.get(thread, []), chain[1:]
        try:
            return await thread.call(chain[0].procedure, code, wparam, lparam)
        finally:
            self._remaining[thread] = outer
