"""Writes the generic form."""

from functools import lru_cache

from ircore.attributes import EMPTY, DictionaryAttr
from ircore.ir import Block, Operation, Value, type_of
from ircore.text.parser import RESOURCES
from ircore.types import Type, signature_text


class Printer:
    """Prints one op. Afterwards `names` and `labels` tell what each value and block was called."""

    def __init__(self, properties: bool = True, locations: bool = True) -> None:
        self.properties, self.locations = properties, locations
        self.names: dict[Value, str] = {}
        self.labels: dict[Block, str] = {}
        self.lines: list[str] = []
        self.line_of: dict[Operation, int] = {}
        """The line on which each op starts, from 1."""

    def print(self, root: Operation) -> str:
        self._op(root, "")
        if resources := root.attributes.entries.get(RESOURCES):
            self.lines.append(resources.text)
        return "\n".join(self.lines) + "\n"

    def _name(self, value: Value) -> str:
        """Values are numbered as first met, so invalid IR prints too."""
        owner = value.defining_op
        number = len(self.names)
        if owner is not None and len(owner.results) > 1:
            self.names.update({result: f"%{number}#{result.index}" for result in owner.results})
        else:
            self.names[value] = f"%{number}"
        return self.names[value]

    def _label(self, block: Block) -> str:
        return self.labels.setdefault(block, f"^bb{len(self.labels)}")

    def _op(self, op: Operation, indent: str) -> None:
        names, results = self.names, op.results
        self.line_of[op] = len(self.lines) + 1
        operands = ", ".join([names.get(value) or self._name(value) for value in op.operands])
        text = f'{indent}"{op.name}"({operands})'
        if results:
            name = names.get(results[0]) or self._name(results[0])
            name = f"{name[:-2]}:{len(results)}" if len(results) > 1 else name
            text = f'{indent}{name} = "{op.name}"({operands})'
        if op.successors:
            text += f"[{', '.join(map(self._label, op.successors))}]"
        attributes = op.attributes
        if RESOURCES in attributes.entries:
            attributes = attributes.without(RESOURCES)
        if not self.properties:
            attributes = _merged(op.properties, attributes)
        elif op.properties.entries:
            text += f" <{op.properties.text}>"
        for index, region in enumerate(op.regions):
            self.lines.append(f"{indent}}}, {{" if index else f"{text} ({{")
            for position, block in enumerate(region.blocks):
                self._block(block, indent, labelled=position > 0)
        if op.regions:
            text = f"{indent}}})"
        if attributes.entries:
            text += f" {attributes.text}"
        signature = _signature(len(op.operands), *map(type_of, op.operands + results))
        self.lines.append(f"{text} : {signature}{self._location(op.location) if op.location else ''}")

    def _block(self, block: Block, indent: str, labelled: bool) -> None:
        if labelled or block.arguments or block.uses or block.first is None:
            arguments = ", ".join(
                f"{self.names.get(value) or self._name(value)}: {value.type}{self._location(value.location)}"
                for value in block.arguments
            )
            self.lines.append(f"{indent}{self._label(block)}{f'({arguments})' if arguments else ''}:")
        indent += "  "
        op = block.first
        while op is not None:
            self._op(op, indent)
            op = op.next

    def _location(self, location: str | None) -> str:
        return f" loc({location})" if location and self.locations else ""


@lru_cache(maxsize=4096)
def _signature(operand_count: int, *types: Type) -> str:
    return signature_text(types[:operand_count], types[operand_count:])


@lru_cache(maxsize=1024)
def _merged(properties: DictionaryAttr, attributes: DictionaryAttr) -> DictionaryAttr:
    entries = {**attributes.entries, **properties.entries}
    if "operandSegmentSizes" in entries:
        entries["operand_segment_sizes"] = entries.pop("operandSegmentSizes")
    return DictionaryAttr(entries) if entries else EMPTY


def print_op(op: Operation, properties: bool = True, locations: bool = True) -> str:
    """The generic form of `op`. `properties=False` spells it for MLIR 16, which has no `<{...}>`."""
    return Printer(properties, locations).print(op)
