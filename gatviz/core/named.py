"""A choice that has behaviour, and is stored as its name."""

from typing import Self


class Named(str):
    """Each subclass of one of its subclasses is one choice."""

    __slots__ = ()
    name: str

    def __new__(cls, *_: str) -> Self:
        return super().__new__(cls, cls.name)

    @classmethod
    def choices(cls) -> dict[str, Self]:
        return {choice.name: choice() for choice in cls.__subclasses__()}
