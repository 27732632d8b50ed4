"""Writes terms as standard SMT-LIB, the one text that every solver reads."""

from collections.abc import Callable

from ircore.float_formats import FloatFormat
from oracles.algebra.terms import IntTerm, RealTerm, Term, subterms

_LOGIC = {"and": "(and {} {})", "or": "(or {} {})", "not": "(not {})"}
_INTEGER = {
    "__add__": "(bvadd {} {})",
    "__sub__": "(bvsub {} {})",
    "__mul__": "(bvmul {} {})",
    "__and__": "(bvand {} {})",
    "__or__": "(bvor {} {})",
    "__xor__": "(bvxor {} {})",
    "__lshift__": "(bvshl {} {})",
    "__rshift__": "(bvlshr {} {})",
    **{
        method: f"(bv{method} {{}} {{}})" for method in ("ashr", "udiv", "urem", "sdiv", "srem", "ult", "slt")
    },
    "eq": "(= {} {})",
    "as_real": "((_ to_fp {1}) {0})",
    "to_real": "((_ to_fp_unsigned {1}) RNE {0})",
    "when": "(ite {1} {0} {2})",
}
_REAL = {
    "__add__": "(fp.add RNE {} {})",
    "__sub__": "(fp.sub RNE {} {})",
    "__mul__": "(fp.mul RNE {} {})",
    "__truediv__": "(fp.div RNE {} {})",
    "__neg__": "(fp.neg {})",
    "__abs__": "(fp.abs {})",
    "fma": "(fp.fma RNE {} {} {})",
    # `fp.rem` rounds the quotient to nearest; C's `fmod` truncates it and keeps the dividend's sign.
    "fmod": "(let ((r (fp.rem (fp.abs {0}) (fp.abs {1})))) "
    "(let ((m (ite (fp.isNegative r) (fp.add RNE r (fp.abs {1})) r))) "
    "(ite (fp.isNegative {0}) (fp.neg m) m)))",
    "sqrt": "(fp.sqrt RNE {})",
    "integral": "(fp.roundToIntegral {1} {0})",
    "convert": "((_ to_fp {1}) RNE {0})",
    "to_int": "((_ fp.to_ubv {1}) RTZ {0})",
    "lt": "(fp.lt {} {})",
    "eq": "(fp.eq {} {})",
    "same": "(= {} {})",
    "is_nan": "(fp.isNaN {})",
    "is_negative": "(fp.isNegative {})",
    "when": "(ite {1} {0} {2})",
}
_MODES = {
    "to_nearest_even": "RNE",
    "downward": "RTN",
    "upward": "RTP",
    "toward_zero": "RTZ",
    "to_nearest_away": "RNA",
}


def is_opaque(term: Term) -> bool:
    """Whether solvers see the term as an unknown. `fp.rem` past 16 bits takes them gigabytes."""
    return term.method in ("variable", "approximate") or (
        term.method == "fmod" and term.sample.format.width > 16
    )


def name(term: Term) -> str:
    return f"t{term.number}"


def script(formula: Term, abstract: Callable[[Term], bool]) -> tuple[str, list[Term]]:
    """Commands that assert `formula`, and its unknowns. Each `abstract` term becomes one more unknown."""

    def unknown(term: Term) -> bool:
        return is_opaque(term) or (term.method != "constant" and abstract(term))

    unknowns, declarations, bindings, facts = [], [], [], []
    for term in subterms([formula], unknown):
        if unknown(term):
            unknowns.append(term)
        elif term.method == "bits":  # the standard has no such function, only its inverse
            number = term.arguments[0]
            facts.append(f"(= ((_ to_fp {_text(number.format)}) {name(term)}) {name(number)})")
        else:
            bindings.append(f"(let (({name(term)} {_expression(term)}))")
            continue
        declarations.append(f"(declare-const {name(term)} {_sort(term)})")
    body = f"(and {' '.join(facts)} {name(formula)})" if facts else name(formula)
    return "\n".join([*declarations, "(assert", *bindings, body + ")" * (len(bindings) + 1)]), unknowns


def _sort(term: Term) -> str:
    if isinstance(term, IntTerm):
        return f"(_ BitVec {term.width})"
    return f"(_ FloatingPoint {_text(term.format)})" if isinstance(term, RealTerm) else "Bool"


def _expression(term: Term) -> str:
    if term.method == "constant":
        if isinstance(term, RealTerm):
            return f"((_ to_fp {_text(term.format)}) #b{term.sample.bits().data:0{term.format.width}b})"
        return f"#b{term.sample.data:0{term.sample.width}b}"
    first = term.arguments[0]
    if term.method in ("unsigned_to", "signed_to"):
        added = term.sample.width - first.width
        if added < 0:
            return f"((_ extract {term.sample.width - 1} 0) {name(first)})"
        return f"((_ {'sign' if term.method == 'signed_to' else 'zero'}_extend {added}) {name(first)})"
    table = _INTEGER if isinstance(first, IntTerm) else _REAL if isinstance(first, RealTerm) else _LOGIC
    return table[term.method].format(*map(_text, term.arguments))


def _text(argument: Term | FloatFormat | str | int) -> str:
    if isinstance(argument, Term):
        return name(argument)
    if isinstance(argument, FloatFormat):
        return f"{argument.exponent_bits} {argument.fraction_bits + 1}"
    return _MODES[argument] if isinstance(argument, str) else str(argument)
