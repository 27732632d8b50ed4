"""Reads types and attributes. What has no class of its own is kept as text, with aliases spelt out."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any, TypeVar, cast

from ircore.attributes import (
    UNIT,
    ArrayAttr,
    Attribute,
    DenseArrayAttr,
    DenseElementsAttr,
    DictionaryAttr,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    TypeAttr,
)
from ircore.errors import LimitError
from ircore.float_formats import FORMATS
from ircore.limits import MAX_ELEMENTS, MAX_FILE_BYTES
from ircore.text.affine_parser import AffineParser
from ircore.text.scanner import NAME, STRING, Scanner, unquoted
from ircore.types import (
    F64,
    I1,
    I64,
    INDEX,
    FloatType,
    FunctionType,
    IndexType,
    IntegerType,
    ShapedKind,
    ShapedType,
    Type,
)

T = TypeVar("T")

_WORD = re.compile(r"[A-Za-z_][\w$.]*")
_STRING = re.compile(STRING)
_NUMBER = re.compile(r"-?0x[0-9A-Fa-f]+|-?\d+(?:\.\d*(?:[eE][-+]?\d+)?)?|true\b|false\b", re.ASCII)
_SYMBOL = re.compile(rf"@({NAME}|{STRING})((?:::@(?:{NAME}|{STRING}))*)")
_DIALECT_NAME = re.compile(rf"[#!]{NAME}")
_ALIAS_USE = re.compile(rf"{STRING}|[#!]{NAME}(?!<)")
_INTEGER_TYPE = re.compile(r"([su]?)i(\d{1,8})")
_SIZES = re.compile(r"(?:(?:\d{1,19}|\?)\s*x\s*)*")
_HEX_BLOB = re.compile(r'\s*"0x((?:[0-9A-Fa-f]{2})*)"\s*')
_COMMON_TYPES = {t.text: t for t in (INDEX, *map(FloatType, FORMATS), *map(IntegerType, (1, 8, 16, 32, 64)))}
_BUILTIN_TYPES = {"none", "f80", "f128", "complex", "tuple", "tensor", "vector", "memref"}
_BUILTIN_ATTRIBUTES = {"dense_resource", "sparse", "strided", "loc"}
_MAX_INTEGER_WIDTH = 2**24 - 1
_SHORT_DICTIONARY = re.compile(r"\{[^{}\n]{0,400}\}")
_SHORT_TYPE = re.compile(r"\w++(?:<[^<>\n]{0,200}(?:<[^<>\n]{0,200}>)?>|(?![$.]|\s*<))")
_SHORT_SIGNATURE = re.compile(rf"\([^()\n]{{0,400}}\) -> (?:\([^()\n]{{0,400}}\)|{_SHORT_TYPE.pattern})")

_MAX_REMEMBERED = 20_000
_remembered: dict[Any, Any] = {}
"""What pieces of text were read as. Programs repeat them, so most are looked up and not parsed."""


class AttributeParser(Scanner):
    def __init__(self, text: str, file: str, first_line: int = 1) -> None:
        super().__init__(text, file, first_line)
        self.aliases: dict[str, Attribute | Type] = {}
        self._alias_bytes = 0
        self.memory = _remembered

    def define_alias(self, name: str) -> None:
        self.aliases[name] = self.type() if name[0] == "!" else self.attribute()
        self.memory = {}  # from here on, what a text means depends on this file

    def remember(self, key: object, item: object) -> None:
        if len(self.memory) >= _MAX_REMEMBERED:
            self.memory.clear()
        self.memory[key] = item

    def _recall(self, likely_extent: re.Pattern[str], read: Callable[[], T]) -> T:
        self.peek()
        guess = likely_extent.match(self.text, self.position)
        if guess is None:
            return read()
        if (item := self.memory.get(guess[0])) is None:
            item = read()
            if self.position == guess.end():
                self.remember(guess[0], item)
        else:
            self.position = guess.end()
        return cast(T, item)

    def type(self) -> Type:
        return self._recall(_SHORT_TYPE, self._type)

    def _type(self) -> Type:
        if self.peek() == "(":
            return self.function_type()
        start = self.position
        if self.text.startswith("!", start):
            alias = self._dialect_item()
            return alias if isinstance(alias, Type) else Type(str(alias))
        word = (self.match(_WORD) or self.expected("a type"))[0]
        if word in _COMMON_TYPES:
            return _COMMON_TYPES[word]
        if integer := _INTEGER_TYPE.fullmatch(word):
            if int(integer[2]) > _MAX_INTEGER_WIDTH:
                self.fail(f"an integer has at most {_MAX_INTEGER_WIDTH} bits", start)
            return IntegerType(int(integer[2]), integer[1])
        if word not in _BUILTIN_TYPES:
            self.fail(f"unknown type {word!r}", start)
        if word in ("tensor", "vector", "memref") and (shaped := self._shaped(cast(ShapedKind, word))):
            return shaped
        return Type(word + self._body())

    def function_type(self) -> FunctionType:
        return self._recall(_SHORT_SIGNATURE, self._function_type)

    def _function_type(self) -> FunctionType:
        self.expect("(")
        inputs = self.listed(self.type, ")")
        self.expect("->")
        return FunctionType(inputs, self.listed(self.type, ")") if self.accept("(") else [self.type()])

    def _shaped(self, kind: ShapedKind) -> ShapedType | None:
        start = self.position
        self.expect("<")
        sizes = cast(re.Match[str], self.match(_SIZES))[0]
        if self.peek() in ("*", "["):  # unranked or scalable
            self.position = start
            return None
        self.descend()
        element = self.type()
        self.depth -= 1
        extras = [extra.text for extra in self.listed(self.attribute, ">")] if self.accept(",") else None
        if extras is None:
            self.expect(">")
        shape = [None if "?" in size else int(size) for size in sizes.split("x")[:-1]]
        return ShapedType(kind, shape, element, [extra.removesuffix(" : i64") for extra in extras or ()])

    def attribute(self) -> Attribute:
        first = self.peek()
        if first == "{":
            return self.dictionary()
        if self.accept("["):
            return ArrayAttr(self.listed(self.attribute, "]"))
        if first == "#":
            alias = self._dialect_item()
            return alias if isinstance(alias, Attribute) else Attribute(self._typed(str(alias)))
        if number := self.match(_NUMBER):
            return self._scalar(number[0])
        if string := self.match(_STRING):
            text = self._typed(string[0])
            return StringAttr(unquoted(text)) if text == string[0] else Attribute(text)
        if found := self.match(_SYMBOL):
            name = unquoted(found[1]) if found[1][0] == '"' else found[1]
            return Attribute(found[0]) if found[2] else SymbolRefAttr(name)
        start = self.position
        word = self.match(_WORD)
        if word and (keyword_attribute := self._after_keyword(word[0])) is not None:
            return keyword_attribute
        self.position = start
        return TypeAttr(self.type()) if word or first in ("(", "!") else self.expected("an attribute")

    def _after_keyword(self, word: str) -> Attribute | None:
        if word in _BUILTIN_ATTRIBUTES:
            return Attribute(self._typed(word + self._body("(" if word == "loc" else "<")))
        readers: dict[str, Callable[[], Attribute]] = {
            "unit": lambda: UNIT,
            "array": self._dense_array,
            "dense": self._dense_elements,
            "affine_map": lambda: AffineParser(self).map(),
            "affine_set": lambda: AffineParser(self).set(),
            "distinct": lambda: Attribute(word + self._body("[") + self._body()),
        }
        return readers[word]() if word in readers else None

    def dictionary(self) -> DictionaryAttr:
        return self._recall(_SHORT_DICTIONARY, self._dictionary)

    def _dictionary(self) -> DictionaryAttr:
        self.expect("{")
        entries = self.listed(self._entry, "}")
        if len(dict(entries)) < len(entries):
            self.fail("a name occurs twice in this dictionary")
        return DictionaryAttr(dict(entries))

    def _entry(self) -> tuple[str, Attribute]:
        key = (self.match(_WORD) or self.match(_STRING) or self.expected("an attribute's name"))[0]
        return unquoted(key) if key[0] == '"' else key, self.attribute() if self.accept("=") else UNIT

    def _scalar(self, literal: str) -> Attribute:
        if literal in ("true", "false"):
            return IntegerAttr(literal == "true", I1)
        type = self.type() if self.accept(":") else F64 if "." in literal else I64
        if isinstance(type, FloatType):
            return FloatAttr(self._element(literal, type), type)
        if isinstance(type, IntegerType | IndexType):
            return IntegerAttr(self._element(literal, type), type)
        return Attribute(f"{literal} : {type.text}")

    def _element(self, literal: str, type: Type) -> int:
        """An integer's value, or a float's bits."""
        if isinstance(type, FloatType) and "." in literal:
            return type.format.encode(float(literal))  # MLIR, too, reads a decimal as a double first
        if "." in literal or (isinstance(type, FloatType) and not literal.startswith("0x")):
            self.fail(f"{literal} is not a literal of type {type}")
        if literal in ("true", "false"):
            return literal == "true"
        value = int(literal, 16) if "x" in literal else int(Decimal(literal))
        if (value if value >= 0 else ~value << 1).bit_length() > getattr(type, "width", 64):
            self.fail(f"{literal} is out of range for {type}")
        return value

    def _dense_array(self) -> Attribute:
        body = self._body()
        integer = _INTEGER_TYPE.match(body[1:].lstrip())
        if not integer:
            return Attribute(f"array{body}")
        type = IntegerType(int(integer[2]), integer[1])
        return DenseArrayAttr([self._element(n, type) for n in _NUMBER.findall(body.partition(":")[2])], type)

    def _dense_elements(self) -> Attribute:
        body = self._body()
        self.expect(":")
        type = self.type()
        if (
            isinstance(type, ShapedType)
            and isinstance(type.element, IntegerType | IndexType | FloatType)
            and 0 < (count := type.count or 0) <= MAX_ELEMENTS
        ):
            if blob := _HEX_BLOB.fullmatch(body[1:-1]):
                elements = _unpacked(bytes.fromhex(blob[1]), getattr(type.element, "width", 64), count)
            else:
                elements = [self._element(number, type.element) for number in _NUMBER.findall(body)]
            if len(elements) not in (1, count):
                self.fail(f"{len(elements)} elements do not fill a {type}")
            return DenseElementsAttr(elements, type)
        return Attribute(f"dense{body} : {type.text}")

    def _typed(self, text: str) -> str:
        return f"{text} : {self.type().text}" if self.accept(":") else text

    def _dialect_item(self) -> Attribute | Type | str:
        """What an alias stands for, or the text of a dialect's own type or attribute."""
        name = (self.match(_DIALECT_NAME) or self.expected("a name"))[0]
        if "." in name or self.text.startswith("<", self.position):
            return name + self._body()
        return self._alias(name) if name in self.aliases else self.fail(f"the alias {name} is not defined")

    def _alias(self, name: str) -> Attribute | Type:
        alias = self.aliases[name]
        self._alias_bytes += len(alias.text)
        if self._alias_bytes > 4 * MAX_FILE_BYTES:
            self.fail("spelt out, the aliases pass the limit on a file's size", error=LimitError)
        return alias

    def _body(self, opener: str = "<") -> str:
        if not self.text.startswith(opener, self.position):
            return ""
        return self.expand_aliases(self.bracketed(), in_location=opener == "(")

    def expand_aliases(self, text: str, in_location: bool) -> str:
        def spelt_out(use: re.Match[str]) -> str:
            if use[0] not in self.aliases:
                return use[0]
            meaning = self._alias(use[0]).text
            return meaning[4:-1] if in_location and meaning.startswith("loc(") else meaning

        return _ALIAS_USE.sub(spelt_out, text) if self.aliases else text


def _unpacked(data: bytes, width: int, count: int) -> list[int]:
    """The elements of a hexadecimal blob: little-endian whole bytes each, but `i1` is packed."""
    if width == 1 and len(data) != count:
        return (
            [data[0] & 1]
            if data in (b"\0", b"\xff")
            else [b >> i & 1 for b in data for i in range(8)][:count]
        )
    size = max((width + 7) // 8, 1)
    return [int.from_bytes(data[i : i + size], "little") for i in range(0, len(data), size)]
