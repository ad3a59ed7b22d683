"""A block that runs until it has succeeded once."""

from types import TracebackType

from ._calls import BlockingCall, Call, LoopCall, block, complete
from ._errors import AlreadyDone, InvalidArgument, NotHeld
from ._hold import Hold, drop, release_after
from ._lock import Lock


class Once:
    """From Client.once, for `with` or `async with`, which gives whether the job is still due.

    If it is, the block holds the lock, and the job is marked done unless the block raises.
    """

    def __init__(self, lock: Lock) -> None:
        self._lock = lock
        self._entered: list[bool] = []  # Appending is atomic, so two threads cannot both be first.
        self._hold: Hold | None = None

    @property
    def hold(self) -> Hold:
        """For its token, and to see whether it is lost."""
        if self._hold is None:
            raise NotHeld("the job is not due, or its block has not begun")
        return self._hold

    def __enter__(self) -> bool:
        return block(self._begin(BlockingCall))

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        block(self._finish(BlockingCall, error))

    async def __aenter__(self) -> bool:
        return await self._begin(LoopCall)

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        await self._finish(LoopCall, error)

    async def _begin(self, kind: type[Call]) -> bool:
        self._entered.append(True)
        if len(self._entered) > 1:
            raise InvalidArgument("this is for one block: call once() again for another")
        try:
            self._hold = await self._lock._take_hold(kind)
        except AlreadyDone:
            return False
        return True

    async def _finish(self, kind: type[Call], error: BaseException | None) -> None:
        if self._hold is None:
            return
        if error is not None:
            return await release_after(kind, [self._hold], error)
        try:
            await complete(kind(), self._hold._grant.mark_done)
        finally:
            drop([self._hold])  # Once the success is stored, a loss no longer matters.
