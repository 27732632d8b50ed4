"""Reads the generic form. Custom syntax is a real MLIR's job."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import TypeVar

from ircore.attributes import EMPTY, Attribute, DictionaryAttr
from ircore.ir import Block, BlockArgument, Operation, Region, Value
from ircore.symbols import make_module
from ircore.text.attribute_parser import AttributeParser
from ircore.text.scanner import GAP, NAME, STRING
from ircore.types import Type

T = TypeVar("T")

RESOURCES = "irfuzz.resources"
"""The attribute in which a parsed module keeps its file's `{-# ... #-}` section, for the printer."""

_USE = rf"%{NAME}(?:#\d+)?"
_RESULTS = rf"%{NAME}(?::\d+)?"
_HEAD = re.compile(
    rf"{GAP}()(?:({_RESULTS}(?:{GAP},{GAP}{_RESULTS})*){GAP}={GAP})?({STRING}){GAP}"
    rf"\({GAP}((?:{_USE}(?:{GAP},{GAP}{_USE})*)?){GAP}\)(?=([^\n]{{0,400}}))"
)
_ITEM = re.compile(rf"//[^\n]*|(%{NAME}(?:[#:]\d+)?)")
_ARGUMENT = re.compile(rf"(%{NAME}){GAP}:")
_LABEL = re.compile(rf"\^{NAME}")
_ALIAS = re.compile(rf"([#!]{NAME})\s*=")
_LOCATION = re.compile(r"loc\s*(?=\()")
_METADATA = re.compile(rf'\{{-#(?:{STRING}|[^"#]+|#(?!-\}}))*+#-\}}')

_Tail = tuple[DictionaryAttr, DictionaryAttr, tuple[Type, ...], tuple[Type, ...]]
"""Properties, attributes, operand types and result types."""


class _Forward(Value):
    """Stands in for a value that is used before the text defines it."""

    __slots__ = ("position",)

    def __init__(self, type: Type, position: int) -> None:
        self.type, self.position, self.uses = type, position, {}


@dataclass
class _Scope:
    """The names that one region defines."""

    values: list[str] = field(default_factory=list)
    blocks: dict[str, Block] = field(default_factory=dict)
    first_mention: dict[str, int] = field(default_factory=dict)


class _Parser(AttributeParser):
    def __init__(self, text: str, file: str, first_line: int = 1) -> None:
        super().__init__(text, file, first_line)
        self.values: dict[str, Value] = {}
        self.forward: dict[str, _Forward] = {}
        self.scope = _Scope()
        self.line, self.line_counted_to = first_line, 0

    def module(self) -> Operation:
        top = Block()
        resources = None
        while True:
            self._ops(top)
            if alias := self.match(_ALIAS):
                self.define_alias(alias[1])
            elif metadata := self.match(_METADATA):
                resources = metadata[0]
            elif self.peek():
                self.expected("an op in generic form")
            else:
                break
        self._close_scope(_Scope())
        for name, use in self.forward.items():
            self.fail(f"{name} is never defined", use.position)
        module = top.first
        if module is None or module is not top.last or module.name != "builtin.module":
            module = make_module(top)
        module.unlink()
        if len(module.regions) != 1 or len(module.regions[0].blocks) != 1:
            self.fail("a module must have one region of one block", 0)
        if resources:
            module.attributes = module.attributes.updated(**{RESOURCES: Attribute(resources)})
        if any(alias.text.startswith("loc(") for alias in self.aliases.values()):
            self._resolve_locations(module)
        return module

    def _ops(self, block: Block) -> None:
        text, values = self.text, self.values
        while head := _HEAD.match(text, self.position):
            _, results, name, uses, rest = head.groups()
            start, self.position = head.start(1), head.end()
            line = self.line = self.line + text.count("\n", self.line_counted_to, start)
            self.line_counted_to = start
            # Most ops end like an earlier one, so the rest of the line is looked up before it is parsed.
            key = rest.partition(" loc(")[0]
            regions: list[Region] = []
            successors: list[Block] = []
            if tail := self.memory.get((key,)):
                self.position += len(key)
            else:
                tail = self._tail(successors, regions)
                if self.position == head.end() + len(key) and len(rest) < 400 and not (regions or successors):
                    self.remember((key,), tail)
            properties, attributes, operand_types, result_types = tail
            names = _items(uses)
            if len(names) != len(operand_types):
                self.fail(f"{name} has {len(names)} operands, but its type has {len(operand_types)}", start)
            operands = []
            for use, type in zip(names, operand_types):
                value = values.get(use)
                operands.append(value if value and value.type is type else self._resolve(use, type, start))
            op = Operation(name[1:-1], operands, result_types, properties, attributes, regions, successors)
            op.line = line
            if key is not rest or text[self.position : self.position + 1] != "\n":
                op.location = self._location()
            block.insert(op, None)
            if results:
                self._name_results(results, op, start)

    def _tail(self, successors: list[Block], regions: list[Region]) -> _Tail:
        properties = attributes = EMPTY
        if self.accept("["):
            successors += self.listed(self._block_named, "]")
        if self.accept("<"):
            properties = self.dictionary()
            self.expect(">")
        if self.accept("("):
            regions += self.listed(self._region, ")")
        if self.peek() == "{":
            attributes = self.dictionary()
        self.expect(":")
        signature = self.function_type()
        return properties, attributes, signature.inputs, signature.results

    def _location(self) -> str | None:
        return self.bracketed()[1:-1] if self.match(_LOCATION) else None

    def _resolve_locations(self, module: Operation) -> None:
        """Location aliases, alone among aliases, may be defined after their use."""
        for op in module.walk():
            arguments = [
                value for region in op.regions for block in region.blocks for value in block.arguments
            ]
            located: list[Operation | BlockArgument] = [op, *arguments]
            for item in located:
                item.location = item.location and self.expand_aliases(item.location, in_location=True)

    def _region(self) -> Region:
        self.expect("{")
        outer, self.scope = self.scope, _Scope()
        region = Region()
        if self.peek() not in ("}", "^"):
            self._ops(region.append(Block()))
        while self.peek() == "^":
            start = self.position
            block = self._block_named()
            if block.parent is not None:
                self.fail("this block's name is already taken", start)
            region.append(block)
            if self.accept("("):
                self.listed(partial(self._argument, block), ")")
            self.expect(":")
            self._ops(block)
        if not self.accept("}"):
            self.expected("an op in generic form, or '}'")
        self._close_scope(outer)
        return region

    def _close_scope(self, outer: _Scope) -> None:
        for name, block in self.scope.blocks.items():
            if block.parent is None:
                self.fail(f"the block {name} is not defined in this region", self.scope.first_mention[name])
        for name in self.scope.values:
            del self.values[name]
        self.scope = outer

    def _block_named(self) -> Block:
        label = self.match(_LABEL) or self.expected("a block's name")
        if label[0] not in self.scope.blocks:
            self.scope.blocks[label[0]], self.scope.first_mention[label[0]] = Block(), label.start()
        return self.scope.blocks[label[0]]

    def _argument(self, block: Block) -> None:
        name = self.match(_ARGUMENT) or self.expected("an argument's name and ':'")
        self._define(name[1], block.add_argument(self.type(), self._location()), name.start())

    def _name_results(self, text: str, op: Operation, start: int) -> None:
        if len(op.results) == 1 and "," not in text and ":" not in text:
            self._define(text, op.results[0], start)
            return
        groups = [
            (name, int(count or 1)) for name, _, count in (item.partition(":") for item in _items(text))
        ]
        if sum(count for _, count in groups) != len(op.results):
            self.fail(f"the names do not match the {len(op.results)} results of {op.name!r}", start)
        names = [f"{name}#{i}" if i else name for name, count in groups for i in range(count)]
        for name, result in zip(names, op.results):
            self._define(name, result, start)

    def _define(self, name: str, value: Value, position: int) -> None:
        if name in self.values:
            self.fail(f"{name} is defined twice", position)
        self.values[name] = value
        self.scope.values.append(name)
        if self.forward and (use := self.forward.pop(name, None)):
            self._resolve(name, use.type, use.position)
            use.replace_all_uses_with(value)

    def _resolve(self, name: str, type: Type, position: int) -> Value:
        name = name.removesuffix("#0")
        value = self.values.get(name) or self.forward.setdefault(name, _Forward(type, position))
        if value.type is not type:
            self.fail(f"{name} has type {value.type}, but is used as {type}", position)
        return value


def _items(text: str) -> list[str]:
    return [item for item in _ITEM.findall(text) if item] if "," in text else [text] if text else []


def parse_module(text: str, file: str = "<text>", first_line: int = 1) -> Operation:
    """The `builtin.module` in `text`; as in MLIR, other top-level ops are put into a new one."""
    return _Parser(text, file, first_line).module()


def _parse_whole(text: str, read: Callable[[AttributeParser], T]) -> T:
    parser = AttributeParser(text, "<text>")
    item = read(parser)
    return parser.expected("nothing more") if parser.peek() else item


@lru_cache(maxsize=1024)
def parse_type(text: str) -> Type:
    return _parse_whole(text, AttributeParser.type)


@lru_cache(maxsize=4096)
def parse_attribute(text: str) -> Attribute:
    return _parse_whole(text, AttributeParser.attribute)
