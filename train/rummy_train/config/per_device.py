"""Counts that suit the device, as in `games = { cpu = 1024, gpu = 16384 }`."""

from collections.abc import Mapping
from typing import Any, Self, TypeVar

from pydantic import PlainSerializer, PlainValidator

from rummy_env.inputs import error_context, integer, known_keys
from rummy_env.settings import Settings

S = TypeVar("S", bound=Settings)


class PerDevice(int):
    """The count for a CPU, which also knows the one for a GPU."""

    gpu: int

    @classmethod
    def of(cls, cpu: int, gpu: int) -> Self:
        count = cls(cpu)
        count.gpu = gpu
        return count


def count_within(low: int, high: int) -> PlainValidator:
    """Takes one count for any device, or a table with one for each."""

    def checked(value: Any, field: Any) -> int:
        name, value = field.field_name, _stored(value)
        if not isinstance(value, Mapping):
            return integer(name, value, low, high)
        with error_context(name):
            table = known_keys("device", value, ("cpu", "gpu"))
            return PerDevice.of(
                *(integer(one, table.get(one), low, high) for one in ("cpu", "gpu"))
            )

    return PlainValidator(checked)


def _stored(count: Any) -> Any:
    return {"cpu": int(count), "gpu": count.gpu} if isinstance(count, PerDevice) else count


STORED_COUNT = PlainSerializer(_stored)


def for_device(settings: S, is_gpu: bool) -> S:
    """The settings with each count, in their sections too, as a plain number."""
    chosen: dict[str, Any] = {}
    for name, value in settings:
        if isinstance(value, PerDevice):
            chosen[name] = value.gpu if is_gpu else int(value)
        elif isinstance(value, Settings):
            chosen[name] = for_device(value, is_gpu)
    return settings.model_copy(update=chosen)
