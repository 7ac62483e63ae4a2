"""Turns a level of the `minigrid` package into a room for the built-in rule `minigrid`."""

from typing import Any

# The rule's actions have the numbers that MiniGrid gives them.
COLOURS = ["red", "green", "blue", "purple", "yellow", "grey"]
HEADINGS = ["east", "south", "west", "north"]


def symbol(thing: Any) -> str:
    if thing is None:
        return "."
    if thing.type == "key":
        return "abcdef"[COLOURS.index(thing.color)]
    if thing.type == "door":
        return "ABCDEF"[COLOURS.index(thing.color)] if thing.is_locked else "o" if thing.is_open else "+"
    return {"wall": "#", "goal": "G", "lava": "~"}[thing.type]


def room_of(env: Any) -> dict[str, Any]:
    """The level as it is now, with nothing carried."""
    level = env.unwrapped
    grid = ["".join(symbol(level.grid.get(x, y)) for x in range(level.width)) for y in range(level.height)]
    x, y = level.agent_pos
    return {"grid": grid, "start": (int(y), int(x)), "heading": HEADINGS[level.agent_dir]}
