import pytest

from fuzz.tools.reading import Reader
from fuzz.tools.tool import Tool
from ircore import InputError, parse_module
from ircore.identical import identical
from tests.fuzz.tools.fakes import function, script

TOOLS = ["mlir-opt-16", "mlir-opt-19", "mlir-opt-22", "iree-opt"]


@pytest.mark.parametrize("name", TOOLS)
def test_each_tool_reads_our_text_and_verifies_it(need, name):
    tool = Tool(need(name))
    wrong, foreign = function("b", "arith.addf"), function("c", "my.add")
    assert tool.accepts([function("a"), wrong, foreign]) == [True, False, True]
    assert "arith.addi %arg0, %arg0 : i32" in tool.custom_form(function("a"))
    assert "version" in tool.version


def test_offers_goes_by_the_help(mlir_opt):
    tool = Tool(mlir_opt)
    assert tool.offers("--cse") and tool.offers("--affine-loop-tile=tile-size=4 separate")
    assert not tool.offers("--no-such-pass") and not tool.offers("--affine-loop-tile=colour=red")
    assert not tool.offers("--tile-size")


def test_a_strict_tool_rejects_a_foreign_dialect(mlir_opt):
    assert Tool(mlir_opt).accepts([function("c", "my.add")], unregistered=False) == [False]
    assert Tool(mlir_opt).custom_form(function("b", "arith.addf")) is None


@pytest.mark.parametrize(
    ("body", "cause"),
    [("echo hello", "prints no IR"), ("echo broken >&2; exit 1", "broken"), ("kill -SEGV $$", "SIGSEGV")],
)
def test_a_program_that_is_no_opt_is_bad_input(tmp_path, body, cause):
    with pytest.raises(InputError, match=cause):
        Tool(script(tmp_path, body))


@pytest.mark.parametrize("name", TOOLS)
def test_reduction_kinds_mean_the_same_in_every_version(need, mlir_opt, tmp_path, name):
    path = tmp_path / "a.mlir"
    path.write_text("""func.func @f(%v: i32, %m: memref<i32>) {
      %0 = memref.atomic_rmw andi %v, %m[] : (i32, memref<i32>) -> i32
      %1 = affine.parallel (%i) = (0) to (2) reduce ("muli") -> i32 { affine.yield %v : i32 }
      return
    }""")
    module = Reader(mlir_opt).read(path)[0].module
    assert identical(Reader(need(name)).read(path)[0].module, module)
    printed = Tool(name).custom_form(module)
    assert "atomic_rmw andi" in printed and '"muli"' in printed


def test_a_tool_with_no_names_for_reduction_kinds_keeps_their_numbers():
    module = parse_module("""
    "func.func"() <{sym_name = "f", function_type = (i8, memref<i8>) -> ()}> ({
    ^bb0(%v: i8, %m: memref<i8>):
      %0 = "memref.atomic_rmw"(%v, %m) <{kind = 2 : i64}> : (i8, memref<i8>) -> i8
      "func.return"() : () -> ()
    }) : () -> ()""")
    assert "kind = 2 : i64" in Tool("xdsl-opt").generic_text(module)
