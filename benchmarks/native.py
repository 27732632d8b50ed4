"""Holds the concrete back end to `mlir-runner`: `python -m benchmarks.native [PAIRS] [SEED]`.

Each generated program runs natively on the inputs where irfuzz calls it defined, and all that it
returns, prints and stores is compared bit for bit, but for poison and open values.
"""

import re
import shutil
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from fuzz.generator import Options, generate
from fuzz.targets.passes import PassTarget
from fuzz.tools.process import run
from ircore import DictionaryAttr, Operation, print_op
from ircore.attributes import SymbolRefAttr
from ircore.dialects.definition import expand_names
from ircore.symbols import function_type, is_public, symbol_name, symbol_table
from ircore.types import INDEX, FloatType, ShapedType, element_type
from oracles.algebra.floats import Float
from oracles.algebra.lanes import LANES, quietly
from oracles.algebra.values import any_of, unless
from oracles.effort import CHECK, FUZZ
from oracles.judge import judge
from oracles.refinement.pair import Pair
from oracles.refinement.samples import Samples
from oracles.semantics.elements import points
from oracles.semantics.values import Unsupported, scalars_of
from oracles.semantics.world import Scenario

OPT, RUNNER = "mlir-opt-22", "mlir-runner-22"
INTEGERS = ("i1", "i3", "i8", "i13", "i16", "i32", "i64", "i128", "index")
HARDWARE = Options(
    types=(*INTEGERS, "f16", "f32", "f64"), unsupported=frozenset({"arith.truncf:roundingmode"})
)
# The host rounds bf16 twice and lacks the 8-bit formats, so those go through APFloat.
SOFTWARE = Options(
    types=("i1", "i8", "i32", "f32", "bf16", "f8E5M2", "f8E4M3FN", "f8E4M3FNUZ", "f8E3M4"),
    ops=tuple(expand_names("arith.{addf,subf,mulf,divf,negf,cmpf,extf,truncf,sitofp,uitofp,bitcast}")),
    unsupported=HARDWARE.unsupported,
)
LOWERING = [
    "--lower-vector-multi-reduction",
    "--convert-elementwise-to-linalg",
    "--one-shot-bufferize=bufferize-function-boundaries copy-before-write allow-return-allocs-from-loops",
    *("--convert-linalg-to-loops", "--convert-vector-to-scf", "--expand-strided-metadata", "--lower-affine"),
    *("--memref-expand", "--convert-math-to-funcs", "--convert-scf-to-cf", "--convert-vector-to-llvm"),
    *(
        "--convert-math-to-llvm",
        "--convert-math-to-libm",
        "--convert-to-llvm",
        "--reconcile-unrealized-casts",
    ),
]
LOWERING_FAULTS = [
    ("scf.index_switch", "--convert-scf-to-cf", "the switch's index is truncated to 32 bits"),
    ("affine.apply affine.min affine.max affine.if", "--lower-affine", "`ceildiv` negates the minimum"),
    ("arith.floordivsi", "--arith-expand", "past 64 bits, the constant -1 is extended with zeros"),
    ("index.ceildivs index.floordivs", "--convert-index-to-llvm", "a negation or a sum overflows"),
    (
        "arith.index_cast arith.index_castui",
        "--canonicalize",
        "a round trip through a narrower type is dropped",
    ),
]
PACKED = {"vector.load", "vector.store", "vector.transfer_read", "vector.transfer_write"}
NAN = 2**64 - 1
END = 0xE0D0E0D0E0D0E0D0


class Inputs(Samples):
    """External functions answer 1."""

    def draw(self, name, type, width):
        return (LANES.integer(1, width), False) if name[0] == "call" else super().draw(name, type, width)


@dataclass
class Case:
    program: Operation
    text: str
    driver: str
    inputs: list
    expected: list
    """For each input, the numbers to be printed; None where any will do."""


class Code:
    """The body of a function that drives or stands in."""

    def __init__(self):
        self.lines = []

    def add(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def indices(self, point):
        return ", ".join(self.add(f"arith.constant {i} : index") for i in point)

    def resize(self, value, old, new):
        return (
            value
            if old == new
            else self.add(f"arith.{'extui' if old < new else 'trunci'} {value} : i{old} to i{new}")
        )

    def from_bits(self, bits, type):
        value = self.resize(bits, 128, width := getattr(type, "width", 64))
        cast = "index_cast" if type is INDEX else "bitcast" if isinstance(type, FloatType) else None
        return self.add(f"arith.{cast} {value} : i{width} to {type}") if cast else value

    def show(self, value, type):
        if isinstance(type, ShapedType):
            for point in points(type.shape):
                if type.kind == "vector":
                    element = self.add(f"vector.extract {value}{list(point)} : {type.element} from {type}")
                else:
                    read = "memref.load" if type.kind == "memref" else "tensor.extract"
                    element = self.add(f"{read} {value}[{self.indices(point)}] : {type}")
                self.show(element, type.element)
            return
        width, bits = getattr(type, "width", 64), value
        if type is INDEX or isinstance(type, FloatType):
            bits = self.add(
                f"arith.{'index_cast' if type is INDEX else 'bitcast'} {value} : {type} to i{width}"
            )
        words = [self.resize(bits, width, 64)]
        if width > 64:
            high = self.add(f"arith.shrui {bits}, {self.add(f'arith.constant 64 : i{width}')} : i{width}")
            words.append(self.resize(high, width, 64))
        if isinstance(type, FloatType):
            is_nan = self.add(f"arith.cmpf uno, {value}, {value} : {type}")
            words = [
                self.add(f"arith.select {is_nan}, {self.add('arith.constant -1 : i64')}, {words[0]} : i64")
            ]
        self.lines += [f"func.call @word({word}) : (i64) -> ()" for word in words]

    def function(self, name, inputs, results=()):
        arguments = ", ".join(f"%a{i}: {type}" for i, type in enumerate(inputs))
        return f"func.func @{name}({arguments}) -> ({listed(results)}) {{\n" + "\n".join(self.lines) + "\n}\n"


def listed(items):
    return ", ".join(map(str, items))


def stand_in(name, inputs, results):
    code = Code()
    for i, type in enumerate(inputs):
        code.show(f"%a{i}", type)
    answers = [code.from_bits(code.add("arith.constant 1 : i128"), type) for type in results]
    code.lines.append(f"return {listed(answers)} : {listed(results)}" if results else "return")
    return code.function(name, inputs, results)


def instrumented(program, name):
    """The text, with bodies for declarations and prints. Fastmath goes: the lowering folds on it."""
    program, texts = program.clone(), []
    for op in program.walk():
        op.properties = op.properties.without("fastmath")
        if op.name == "vector.print":
            callee = f"{name}_print{len(texts)}"
            texts.append(stand_in(callee, [value.type for value in op.operands], []))
            op.parent.insert(
                Operation("func.call", op.operands, [], DictionaryAttr(callee=SymbolRefAttr(callee))), op
            )
            op.erase()
        elif op.name == "func.func" and not op.regions[0].blocks:
            texts.append(stand_in(symbol_name(op), function_type(op).inputs, function_type(op).results))
            op.erase()
    return "".join([*texts, *map(print_op, program.body)])


def driver(function, columns, rows, visible):
    """Calls the function on each row of a table."""
    name, type, code = symbol_name(function), function_type(function), Code()
    table = f"memref<{len(rows)}x{len(columns) + 1}xi128>"
    source = code.add(f"memref.get_global @{name}_table : {table}")
    position = iter(range(len(columns)))

    def drawn(type):
        return code.from_bits(
            code.add(f"memref.load {source}[%a0, {code.indices([next(position)])}] : {table}"), type
        )

    def filled(memref, type):
        for point in points(type.shape):
            code.lines.append(f"memref.store {drawn(type.element)}, {memref}[{code.indices(point)}] : {type}")
        return memref

    arguments = []
    for kind in type.inputs:
        if not isinstance(kind, ShapedType):
            arguments.append(drawn(kind))
        elif kind.kind == "memref":
            arguments.append(filled(code.add(f"memref.alloca() : {kind}"), kind))
        else:
            elements = [drawn(kind.element) for _ in range(kind.count)]
            arguments.append(code.add(f"{kind.kind}.from_elements {listed(elements)} : {kind}"))
    shown = [(f"%r#{i}", kind) for i, kind in enumerate(type.results)]
    for label, kind in visible.items():
        is_global = label.startswith("@")
        memref = (
            filled(code.add(f"memref.get_global {label} : {kind}"), kind)
            if is_global
            else arguments[int(label[9:])]
        )
        shown.append((memref, kind))
    results = f"%r:{len(type.results)} = " if type.results else ""
    code.lines.append(f"{results}func.call @{name}({listed(arguments)}) : {type}")
    for value, kind in shown:
        code.show(value, kind)
    code.lines += [f"func.call @word({code.add(f'arith.constant {END} : i64')}) : (i64) -> ()", "return"]
    data = (
        f'memref.global "private" constant @{name}_table : {table} = dense<{[[*row, 0] for row in rows]}>\n'
    )
    return data + code.function(f"{name}_row", ["index"])


def words(scalar, lanes):
    """What `Code.show` prints, as columns."""
    value = scalar.value
    bits = value.bits() if isinstance(value, Float) else value
    data = np.broadcast_to(np.array(bits.data, dtype=object), lanes)
    columns = [data % 2**64, data >> 64] if bits.width > 64 else [data]
    if isinstance(value, Float):
        columns = [np.where(value.is_nan(), NAN, data)]
    return [np.where(any_of([scalar.poison, scalar.loose]), None, column) for column in columns]


def prepare(program, lanes):
    table = symbol_table(program)
    function = [op for op in table.values() if op.name == "func.func" and is_public(op)][-1]
    reached = [function, *(op for op in table.values() if op is not function)]
    pair = Pair(reached, reached, table, table, FUZZ)
    inputs = Inputs(pair.ops, lanes)
    run = pair.run_before(pair.world(inputs, Scenario()), FUZZ.loop_bound)
    machine, types = run.machine, function_type(function).inputs + function_type(function).results
    calls_out = any(event.label.startswith("call") for event in machine.events)
    if (calls_out and machine.memory.exposed) or any(getattr(type, "count", 1) is None for type in types):
        raise Unsupported("what the driver lacks")
    if any(op.name in PACKED and not is_bytes(op.operands[0].type) for op in pair.ops):
        raise Unsupported("LLVM packs the elements of a vector, and a memref does not")
    if any(op.name == "vector.fma" and op.result.type.element.width == 16 for op in pair.ops):
        raise Unsupported("vector.fma becomes llvm.fmuladd, which the host does not fuse for f16")
    visible, starts = {}, []
    for label, (memref, element) in machine.memory.visible.items():
        visible[label] = ShapedType("memref", memref.shape, element)
        if label.startswith("@"):  # each call starts from the same globals as in irfuzz
            starts += initial_bits(label[1:], table, inputs, visible[label].count)
    columns = [
        bits_of(x, inputs, machine) for argument in run.arguments for x in scalars_of(argument)
    ] + starts
    usable = unless(run.settled, any_of([machine.halted, *(poison for _, poison in inputs.drawn.values())]))
    chosen = np.flatnonzero(np.broadcast_to(usable, lanes))
    rows = {tuple(column.lane(lane) for column in columns): lane for lane in chosen}
    shown = [(event.guard, datum) for event in machine.events for datum in event.values]
    shown += [(True, datum) for datum in (*run.results, *run.memory.values())]
    outputs = [
        (np.broadcast_to(g, lanes), c)
        for g, datum in shown
        for x in scalars_of(datum)
        for c in words(x, lanes)
    ]
    expected = [[column[lane] for guard, column in outputs if guard[lane]] for lane in rows.values()]
    if not rows:
        raise Unsupported("no defined input")
    name = symbol_name(function)
    return Case(
        program,
        instrumented(program, name) + driver(function, columns, rows, visible),
        name,
        list(rows),
        expected,
    )


def is_bytes(type):
    return getattr(element_type(type), "width", 64) % 8 == 0


def bits_of(scalar, inputs, machine):
    return next(inputs.drawn[name][0] for name, (_, drawn) in machine.world.drawn.items() if drawn is scalar)


def initial_bits(name, table, inputs, count):
    if ("global", name, 0) in inputs.drawn:
        return [inputs.drawn["global", name, i][0] for i in range(count)]
    initial = table[name].attr("initial_value")
    return [LANES.integer(bits, 128) for bits in getattr(initial, "expanded", lambda: [0] * count)()]


def execute(cases, software):
    """For each case, what each input printed; or why it did not run."""
    loops = "".join(
        f"%n{i} = arith.constant {len(case.inputs)} : index\n"
        f"scf.for %i = %zero to %n{i} step %one {{ func.call @{case.driver}_row(%i) : (index) -> () }}\n"
        for i, case in enumerate(cases)
    )
    text = f"""func.func private @printU64(i64)
    func.func private @printNewline()
    func.func @word(%w: i64) {{ call @printU64(%w) : (i64) -> ()  call @printNewline() : () -> ()  return }}
    func.func @main() {{ %zero = arith.constant 0 : index  %one = arith.constant 1 : index  {loops} return }}
    {"".join(case.text for case in cases)}"""
    lib = Path(shutil.which(RUNNER)).resolve().parent.parent / "lib"
    libraries = f"--shared-libs={lib}/libmlir_c_runner_utils.so,{lib}/libmlir_apfloat_wrappers.so"
    lower = [OPT, "--mlir-disable-threading", *["--convert-arith-to-apfloat"] * software, *LOWERING]
    for command in (lower, [RUNNER, "--entry-point-result=void", libraries]):
        done = run(command, text, timeout=1 + len(cases) / 10)  # some lowerings never end
        if done.code:
            if len(cases) > 1:
                return execute(cases[: len(cases) // 2], software) + execute(
                    cases[len(cases) // 2 :], software
                )
            if done.exceeded:
                return [f"{command[0]} passes its {done.exceeded} limit"]
            trapped = command is not lower and done.code < 0 and "LLVM ERROR" not in done.stderr
            return [
                "trapped" if trapped else re.sub(r".*error: |%\w+", "", done.stderr.partition("\n")[0])[:70]
            ]
        text = done.stdout
    rows = iter(text.split(str(END)))
    return [[list(map(int, next(rows).split())) for _ in case.inputs] for case in cases]


@dataclass
class Tally:
    pairs: int = 0
    ops: set = field(default_factory=set)
    skipped: Counter = field(default_factory=Counter)
    explained: Counter = field(default_factory=Counter)
    differences: list = field(default_factory=list)


def compare(seed, count, lanes, tally, software=False, focus=None):
    cases = []
    for program in generate(SOFTWARE if software else HARDWARE, seed, count, focus):
        try:
            with quietly():
                cases.append(prepare(program, lanes))
        except Unsupported as lack:
            tally.skipped[str(lack)] += 1
    for case, printed in zip(cases, execute(cases, software)):
        if printed == "trapped":
            note(tally, case.program, "trapped")
        elif isinstance(printed, str):
            tally.skipped[f"MLIR cannot run it: {printed}"] += 1
        else:
            tally.pairs += len(case.inputs)
            tally.ops |= {op.name for op in case.program.walk()}
            wrong = (
                f"inputs {list(map(hex, row))}: irfuzz {want}, native {got}"
                for row, want, got in zip(case.inputs, case.expected, printed)
                if len(want) != len(got) or any(a not in (None, b) for a, b in zip(want, got))
            )
            if first := next(wrong, None):
                note(tally, case.program, first)


def note(tally, program, difference):
    """A difference is explained by an op that MLIR lowers wrongly, if irfuzz refutes that very step."""
    names = {op.name for op in program.walk()}
    for ops, flag, fault in LOWERING_FAULTS:
        if names.isdisjoint(ops.split()):
            continue
        judgement = judge(program, PassTarget(OPT, (flag,)).apply([program])[0], CHECK)
        if judgement.problem or "repeated case" in (judgement.unsupported or ""):
            tally.explained[f"{flag}: {fault}"] += 1
            return
    tally.differences.append(print_op(program) + difference)


def main(pairs=1_000_000, seed=0):
    tally = Tally()
    while tally.pairs < pairs:
        seed += 1
        compare(seed, 50, 256, tally, software=seed % 10 == 0)
    print(*tally.differences, sep="\n\n")
    print(f"{tally.pairs} pairs over {len(tally.ops)} kinds of op; {len(tally.differences)} programs differ")
    print(*(f"explained {count}: {reason}" for reason, count in tally.explained.most_common()), sep="\n")
    print(*(f"skipped {count}: {reason}" for reason, count in tally.skipped.most_common()), sep="\n")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
