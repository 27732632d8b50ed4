import shutil
import subprocess
import sys

import pytest

from fuzz.tools import source
from fuzz.tools.reading import Reader
from ircore.identical import identical
from tests.fuzz.tools.fakes import counting_opt, function, script

CUSTOM = """// RUN: mlir-opt %s | FileCheck %s
// CHECK: caf\xe9
func.func @f(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  %1 = arith.addi %x, %x : i32
  return %1 : i32
}
"""
LOCATED = '#here = loc("a.py":70:1)\n' + CUSTOM.partition("\n")[2].replace(": i32\n", ": i32 loc(#here)\n")
UNDOMINATED = CUSTOM.replace("%0 = arith.addi %x", "%0 = arith.addi %1")


@pytest.fixture
def read(tmp_path):
    def read(data, reader=None):
        path = tmp_path / "a.mlir"
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return (reader or Reader()).read(path)

    return read


def lines(chunk):
    return [op.line for op in chunk.module.walk()[1:]]


@pytest.mark.parametrize(
    "data",
    [
        CUSTOM,
        LOCATED,
        CUSTOM.rstrip(),
        CUSTOM.replace("\n", "\r\n"),
        CUSTOM.encode("utf-8-sig"),
        CUSTOM.encode("latin-1"),
        CUSTOM.replace("// CHECK", "// ---------- CHECK"),
    ],
)
def test_reads_a_file_however_it_was_saved(read, data):
    (chunk,) = read(data)
    assert identical(chunk.module, function("f"))
    assert lines(chunk) == [3, 4, 5, 6]


@pytest.mark.parametrize("parser", ["mlir-opt-16", "mlir-opt-19", "mlir-opt-22", "iree-opt"])
def test_chunks_keep_the_lines_of_the_file(need, read, parser):
    first, broken, last = read("// -----\n".join([CUSTOM, UNDOMINATED, CUSTOM]), Reader(need(parser)))
    assert (lines(first), lines(last), last.first_line) == ([3, 4, 5, 6], [19, 20, 21, 22], 17)
    assert "a.mlir:12:8: operand #0 does not dominate" in broken.error
    assert broken.is_invalid_beside(first)


def test_generic_form_starts_no_process(read):
    text = str(function("f"))
    early_use = text.replace("(%0, %0)", "(%2, %0)", 1)
    good, bad = read(f"{text}// -----\n{early_use}", Reader(tool="no-such-opt"))
    assert lines(good) == [2, 4, 5, 6]
    assert "a.mlir:13: 'arith.addi': an operand does not dominate" in bad.error
    assert bad.is_invalid_beside(good)


def test_the_parser_that_reads_before_also_verifies_a_generic_after(mlir_opt, tmp_path):
    texts = {
        "before": CUSTOM,
        "splat": str(function("f", "tensor.splat")),
        "newer": str(function("f", "arith.new")),
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    (before,), (splat,), (newer,) = Reader(tool=mlir_opt).read_all(tmp_path / name for name in texts).values()
    assert "splat:4:" in splat.error and splat.is_invalid_beside(before)
    assert identical(newer.module, function("f", "arith.new"))


def test_many_files_share_a_process(mlir_opt, tmp_path):
    parser, runs = counting_opt(tmp_path)
    paths = [tmp_path / f"{number}.mlir" for number in range(30)]
    for path in paths:
        path.write_text(CUSTOM)
    reader = Reader(parser)
    assert reader.tool and runs()
    assert all(lines(chunk) == [3, 4, 5, 6] for (chunk,) in reader.read_all(paths).values())
    assert runs() == 1


def test_reads_bytecode(mlir_opt, read):
    data = subprocess.run([mlir_opt, "--emit-bytecode"], input=CUSTOM.encode(), capture_output=True).stdout
    (chunk,) = read(data)
    assert identical(chunk.module, function("f")) and lines(chunk) == [3, 4, 5, 6]
    (cut,) = read(data[:40])
    assert "cannot read this bytecode" in cut.error and not cut.is_invalid_beside(chunk)


def test_reads_standard_input():
    code = (
        "from fuzz.tools.reading import Reader; c, = Reader().read('-'); print(c.file, len(c.module.walk()))"
    )
    done = subprocess.run([sys.executable, "-c", code], input=CUSTOM, capture_output=True, text=True)
    assert done.stdout == "<stdin> 5\n"


def test_unregistered_ops_need_only_their_generic_form(read):
    (generic,) = read(str(function("f")))
    (mixed,) = read(CUSTOM.replace("arith.addi %x, %x : i32", '"my.add"(%x, %x) : (i32, i32) -> i32'))
    (custom,) = read(CUSTOM.replace("arith.addi", "my.add"))
    assert identical(mixed.module, function("f", "my.add"))
    assert "a.mlir:4:" in custom.error and not custom.is_invalid_beside(generic)


def test_takes_the_newest_mlir_opt_and_then_the_wheel(mlir_opt, tmp_path, monkeypatch, read):
    real = shutil.which(mlir_opt)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert read(CUSTOM)[0].parser.endswith("iree-opt")
    for name in ("mlir-opt-9", "mlir-opt-30"):
        script(tmp_path, f'exec {real} "$@"', name)
    script(tmp_path, "echo LLVM version 12.0.0", "mlir-opt")
    assert read(CUSTOM)[0].parser == "mlir-opt-30"
    assert read(CUSTOM, Reader(tool="mlir-opt-9"))[0].parser == "mlir-opt-9"
    assert read(CUSTOM, Reader(real, "mlir-opt-9"))[0].parser == real


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (CUSTOM.encode("utf-16"), "a.mlir:1: a NUL byte"),
        ("module {\n" * 5000 + "}" * 5000, "nested more than 1000 levels deep"),
        ('"a.b"() ({\n' * 5000 + "}) : () -> ()" * 5000, "nested more than 1000 levels deep"),
        (" " * 2**21, "larger than 1 MB"),
    ],
    ids=["utf-16", "deep custom", "deep generic", "large"],
)
def test_refuses_what_is_past_a_limit_without_a_parser(read, monkeypatch, data, cause):
    monkeypatch.setattr(source, "MAX_FILE_BYTES", 2**20)
    (chunk,) = read(data, Reader(tool="no-such-opt"))
    assert cause in chunk.error and chunk.parser is None


def test_a_missing_file_is_named(tmp_path):
    assert Reader().read(tmp_path / "gone.mlir")[0].error.endswith("gone.mlir: No such file or directory")
