"""Weekly windows, and what they rule at a given time."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import auto
from functools import cache
from typing import Annotated, Protocol, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from sniffarr.backlog.fields import Choice, Input, Name, OptionalId, blank_is_none


class Action(Choice):
    PAUSE = auto()
    CAP_OVERRIDE = auto()


def _time_of_day(text: str) -> str:
    time = re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])|24:00", text.strip())
    if not time:
        raise ValueError("expected a time such as 23:30")
    return f"{time[1]:0>2}:{time[2]}" if time[1] else "00:00"


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def _zone(text: str) -> str:
    if not (name := _zones().get(text.strip().lower().replace(" ", "_"))):
        raise ValueError("expected a time zone such as Europe/Berlin")
    return name


class ScheduleInput(Input):
    instance_id: OptionalId = None
    """Null for every instance."""
    name: Name
    days: Annotated[
        tuple[Annotated[int, Field(ge=0, le=6)], ...],
        Field(min_length=1, max_length=7),
        AfterValidator(lambda days: tuple(sorted(set(days)))),
    ]
    """The days on which the window opens; Sunday is 0."""
    start: Annotated[str, AfterValidator(_time_of_day)]
    end: Annotated[str, AfterValidator(_time_of_day)]
    """On the next day, unless it is later than `start`."""
    tz: Annotated[str, AfterValidator(_zone)] = "UTC"
    action: Action
    cap_value: Annotated[Annotated[int, Field(ge=1, le=500)] | None, BeforeValidator(blank_is_none)] = None
    enabled: bool = True

    @model_validator(mode="after")
    def _an_override_has_a_cap(self) -> Self:
        if self.action == Action.CAP_OVERRIDE and self.cap_value is None:
            raise ValueError("cap_override needs a cap_value")
        return self


class Window(Protocol):
    instance_id: str | None
    name: str
    days: list[int]
    start: str
    end: str
    tz: str
    action: str
    cap_value: int | None


class UnreadableWindowError(Exception):
    pass


def is_open(window: Window, now: float) -> bool:
    """By the wall clock: an hour that the zone repeats counts twice, and one that it skips not at all."""
    try:
        local = datetime.fromtimestamp(now, ZoneInfo(window.tz))
        start, end = _time_of_day(window.start), _time_of_day(window.end)
        Action(window.action)
    except ZoneInfoNotFoundError as error:
        raise UnreadableWindowError(f"its time zone {window.tz} is unknown") from error
    except (ValueError, OSError) as error:
        raise UnreadableWindowError(str(error)) from error
    time, today = f"{local:%H:%M}", local.isoweekday() % 7
    if start < end:
        return today in window.days and start <= time < end
    return (today in window.days and time >= start) or ((today - 1) % 7 in window.days and time < end)


@dataclass(frozen=True, slots=True)
class Ruling:
    paused_by: str = ""
    cap: int | None = None
    unreadable: str = ""
    """Why a window cannot be read. It might be any pause or cap, so nothing may be spent."""

    def __or__(self, other: Self) -> "Ruling":
        caps = [cap for cap in (self.cap, other.cap) if cap is not None]
        return Ruling(
            self.paused_by or other.paused_by, min(caps, default=None), self.unreadable or other.unreadable
        )

    def cap_in_force(self, hourly_cap: int) -> int:
        return 0 if self.unreadable else self.cap or hourly_cap


def _ruling(window: Window, now: float) -> Ruling:
    try:
        if not is_open(window, now):
            return Ruling()
    except UnreadableWindowError as error:
        return Ruling(unreadable=f"the schedule {window.name} cannot be read: {error}")
    return Ruling(paused_by=window.name) if window.action == Action.PAUSE else Ruling(cap=window.cap_value)


class Rulings:
    """What the enabled windows say at one moment. Where they overlap, the strictest wins."""

    def __init__(self, windows: Iterable[Window], now: float) -> None:
        self._by_instance: dict[str | None, Ruling] = {None: Ruling()}
        for window in windows:
            so_far = self._by_instance.get(window.instance_id, Ruling())
            self._by_instance[window.instance_id] = so_far | _ruling(window, now)

    def of(self, instance_id: str) -> Ruling:
        everyone, own = self._by_instance[None], self._by_instance.get(instance_id)
        return everyone | own if own else everyone
