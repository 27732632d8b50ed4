import pytest

from fuzz.tools.diagnostics import fault_of, first_error
from fuzz.tools.process import Finished

STRIPPED = """PLEASE submit a bug report
0  libLLVM.so.22.1 0x00007f0790ab8786 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) + 54
1  libc.so.6       0x00007f078b65a050
2  libLLVM.so.22.1 0x00007f07909ab94a llvm::APInt::udiv(llvm::APInt const&) const + 266
3  libMLIR.so.22.1 0x00007f079ad81e5d mlir::foo::divide(llvm::ArrayRef<mlir::Range>) + 61
4  libMLIR.so.22.1 0x00007f0797c123ca mlir::foo::caller() + 74
"""
SYMBOLISED = """Stack dump:
 #0 0x000055d4a49d78e6 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) /src/Signals.inc:723:13
 #1 0x000055d4a49d78e7 SignalHandler(int) Signals.cpp:0:0
 #2 0x00007f078b65a050 (/lib/x86_64-linux-gnu/libc.so.6+0x3c050)
 #3 0x000055d4a49d78e8 bool mlir::foo::divide<mlir::Pair<int>>(int) /src/Foo.cpp:12:3
"""


@pytest.mark.parametrize("stack", [STRIPPED, SYMBOLISED])
@pytest.mark.parametrize("code", [-8, 136, 248])
def test_a_crash_is_known_by_its_top_frame_in_any_build(stack, code):
    fault = fault_of(Finished(code, "", stack))
    assert (fault.kind, fault.signature) == ("crash", "mlir::foo::divide")
    assert "SIGFPE" in fault.message


def test_a_crash_in_the_ir_core_also_names_its_caller():
    stack = STRIPPED.replace("mlir::foo::divide", "mlir::Value::getDefiningOp")
    assert fault_of(Finished(-11, "", stack)).signature == "mlir::Value::getDefiningOp < mlir::foo::caller"


def test_a_failure_is_no_crash():
    assert fault_of(Finished(1, "", "<stdin>:1:1: error: no")) is None


def test_a_python_tool_crashes_by_an_exception_unless_it_is_declining():
    traceback = 'Traceback (most recent call last):\n  File "/a/b/fold.py", line 3, in fold\n{}: 7\n'
    assert fault_of(Finished(1, "", traceback.format("KeyError"))).signature == "KeyError in fold.py:fold"
    assert fault_of(Finished(1, "", traceback.format("NotImplementedError"))) is None


@pytest.mark.parametrize("place", ["<stdin>:11:19", "within split at <stdin>:9 offset :3:19"])
def test_an_error_has_a_place_and_a_signature(place):
    error = first_error(f"{place}: error: 'arith.addi' op operand #1 is not 'i32'\n  %0 = x\n")
    assert (error.line, error.column, error.signature) == (11, 19, "_ op operand _ is not _")


def test_an_apostrophe_opens_no_quotation():
    messages = (f"type of operand 0 ('{type}') doesn't match ('{type}')" for type in ("f32", "i8"))
    assert {first_error(f"error: {message}").signature for message in messages} == {
        "type of operand _ (_) doesn't match (_)"
    }
