"""Strict reading of a certificate's JSON. Every complaint names its field."""

import hashlib
import json
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, NoReturn

from certificates.errors import InputError, LimitError, Rejected

Json = Any

MAX_FILE_BYTES = 64_000_000
# Parsed, each can take 90 bytes, so the file's size alone does not bound the memory.
MAX_PUNCTUATION = 12_000_000
MAX_COUNT = 10**18
MAX_ELEMENTS = 2_000_000
TOO_LONG = 10**4000
# At most 4,000 digits, which Python converts by default, and an exponent of three.
NUMBER = re.compile(r"-?[0-9]{1,4000}(/[1-9][0-9]{0,3999}|(\.[0-9]{1,4000})?(e[-+]?[0-9]{1,3})?)")


class PastLimit(Rejected, LimitError):
    """Refused for its size or its cost, which says nothing against its claim."""


@dataclass(slots=True)
class Field:
    """A JSON value together with the path at which it stands."""

    value: Json
    path: str = ""

    def reject(self, reason: str) -> NoReturn:
        raise Rejected(self.path, reason)

    def require(self, condition: object, reason: str) -> None:
        if not condition:
            self.reject(reason)

    def limit(self, condition: object, limit: str) -> None:
        if not condition:
            raise PastLimit(self.path, f"is past the limit of {limit}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turn bad input met inside the block into a rejection of this field."""
        try:
            yield
        except Rejected:
            raise
        except LimitError as error:
            raise PastLimit(self.path, str(error)) from None
        except InputError as error:
            self.reject(str(error))

    def _limit_entries(self) -> None:
        if len(self.value) > MAX_ELEMENTS:
            raise PastLimit(self.path, f"is past the limit of {MAX_ELEMENTS:,} entries")

    def members(self) -> dict[str, "Field"]:
        self.require(isinstance(self.value, dict), "must be an object")
        self._limit_entries()
        return {key: self._member(key) for key in self.value}

    def _member(self, key: str) -> "Field":
        return Field(self.value.get(key), f"{self.path}.{key}" if self.path else key)

    def get(self, key: str) -> "Field | None":
        self.require(isinstance(self.value, dict), "must be an object")
        return self._member(key) if key in self.value else None

    def __getitem__(self, key: str) -> "Field":
        return self.get(key) or self._member(key).reject("is missing")

    def only(self, *keys: str) -> None:
        """Refuse other keys, so that nothing unchecked passes for checked."""
        for key, member in self.members().items():
            member.require(key in keys, "is not a field of this format")

    def digest_of(self, *keys: str) -> str:
        """The hash of those of these members that it has."""
        return digest({key: self.value[key] for key in keys if self.get(key)})

    def elements(self, length: int | None = None) -> list["Field"]:
        self.require(isinstance(self.value, list), "must be a list")
        self._limit_entries()
        self.require(length in (None, len(self.value)), f"must have {length} entries")
        return [Field(value, f"{self.path}[{i}]") for i, value in enumerate(self.value)]

    def text(self) -> str:
        self.require(isinstance(self.value, str), "must be a string")
        return str(self.value)

    def choice(self, options: Collection[str]) -> str:
        self.require(self.text() in options, f"must be one of {', '.join(options)}")
        return self.text()

    def flag(self) -> bool:
        self.require(isinstance(self.value, bool), "must be true or false")
        return bool(self.value)

    def count(self, most: int = MAX_COUNT) -> int:
        self.require(type(self.value) is int and 0 <= self.value <= most, f"must be an integer, 0 to {most}")
        return int(self.value)

    def number(self) -> Fraction:
        readable = isinstance(self.value, str) and NUMBER.fullmatch(self.value)
        self.require(readable, 'must be a number in a string, like "-3/7" or "1.5e-9"')
        value = Fraction(self.value)
        self.limit(max(map(abs, value.as_integer_ratio())) < TOO_LONG, "4,000 digits")
        return value

    def numbers(self, length: int | None = None) -> list[Fraction]:
        return [element.number() for element in self.elements(length)]


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()


def digest(value: Json) -> str:
    """The hash of a JSON value, whatever its spacing and key order."""
    return sha256(json.dumps(value, sort_keys=True, separators=(",", ":")))


def _unique_keys(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    members: dict[str, Json] = {}
    for key, value in pairs:
        if key in members:
            raise Rejected(key, "this key stands twice")
        members[key] = value
    return members


def _no_float(text: str) -> NoReturn:
    raise Rejected("", f"{text[:40]} is a JSON float; write counts as integers, other numbers as strings")


def parse(data: bytes) -> Json:
    if len(data) > MAX_FILE_BYTES:
        raise PastLimit("", f"the file is over the limit of {MAX_FILE_BYTES:,} bytes")
    if sum(map(data.count, b"[{,:")) > MAX_PUNCTUATION:
        raise PastLimit("", f"the file is over the limit of {MAX_PUNCTUATION:,} brackets, commas and colons")
    try:
        return json.loads(
            data, object_pairs_hook=_unique_keys, parse_float=_no_float, parse_constant=_no_float
        )
    except Rejected:
        raise
    except ValueError as error:
        raise Rejected("", f"not JSON, or cut short: {error}") from None
    except RecursionError:
        raise PastLimit("", "the JSON is nested too deeply") from None


def load(path: Path) -> Json:
    try:
        with path.open("rb") as file:
            return parse(file.read(MAX_FILE_BYTES + 1))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
