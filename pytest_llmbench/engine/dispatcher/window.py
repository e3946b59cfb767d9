"""How many requests may be ahead of the items, in a run that may stop before its end."""

FIRST_WINDOW = 32
SLOW_S = 0.1
_ROOM_TO_GROW = 1.5


class Window:
    """Those that are ahead at the stop are wasted. So it widens only for a slow endpoint that takes more at once, and
    only by half of the requests that have been used. A `concurrency` that the user has set stays."""

    def __init__(self, concurrency: int | None) -> None:
        self._fixed = concurrency
        self.used = self.most_at_once = 0

    @property
    def size(self) -> int:
        return self._fixed or max(
            FIRST_WINDOW, int(min(_ROOM_TO_GROW * self.most_at_once, FIRST_WINDOW + self.used / 2))
        )
