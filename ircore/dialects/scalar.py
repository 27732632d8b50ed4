"""`arith`, `index`, `math`, `ub`, and a little of `llvm`."""

from ircore.dialects.definition import Effect, Option, Trait, define

INTEGER_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
FLOAT_PREDICATES = (
    *("false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord"),
    *("ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"),
)
ROUNDING_MODES = ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away")
"""In each of these three, a case's position is its value in the generic form."""

_FASTMATH_SETS = (
    "nnan",
    "ninf",
    "nsz",
    "contract",
    "reassoc",
    "arcp",
    "afn",
    "nnan,nsz",
    "nnan,ninf",
    "fast",
)

OVERFLOW = Option("overflowFlags", tuple(f"#arith.overflow<{flags}>" for flags in ("nsw", "nuw", "nsw, nuw")))
EXACT = Option("isExact", ("unit",))
FASTMATH = Option("fastmath", tuple(f"#arith.fastmath<{flags}>" for flags in _FASTMATH_SETS))
ROUNDING = Option("roundingmode", tuple(f"{mode} : i32" for mode in range(len(ROUNDING_MODES))))
_CMPI = Option("predicate", tuple(f"{case} : i64" for case in range(len(INTEGER_PREDICATES))), required=True)
_CMPF = Option("predicate", tuple(f"{case} : i64" for case in range(len(FLOAT_PREDICATES))), required=True)
_INDEX_CMP = Option(
    "pred", tuple(f"#index<cmp_predicate {case}>" for case in INTEGER_PREDICATES), required=True
)

_EACH = Trait.ELEMENTWISE
_EITHER_WAY = Trait.ELEMENTWISE | Trait.COMMUTATIVE

define("arith.constant ub.poison", "-> any", Trait.CONSTANT)
define("arith.{addi,muli}", "int, int -> int", _EITHER_WAY, options=[OVERFLOW])
define("arith.{subi,shli}", "int, int -> int", _EACH, options=[OVERFLOW])
define("arith.{andi,ori,xori,maxsi,maxui,minsi,minui}", "int, int -> int", _EITHER_WAY)
define("arith.{shrsi,shrui}", "int, int -> int", _EACH, options=[EXACT])
define("arith.{divsi,divui}", "int, int -> int", _EACH, Effect.UNDEFINED, [EXACT])
define("arith.{remsi,remui,ceildivsi,ceildivui,floordivsi}", "int, int -> int", _EACH, Effect.UNDEFINED)
define("arith.addui_extended", "fixed, fixed -> fixed, bool", _EITHER_WAY)
define("arith.{mulsi_extended,mului_extended}", "fixed, fixed -> fixed, fixed", _EITHER_WAY)
define("arith.cmpi", "int, int -> bool", _EACH, options=[_CMPI])
define("arith.select", "bool, any, any -> any", _EACH)
define("arith.{extsi,extui}", "fixed -> wider", _EACH)
define("arith.trunci", "fixed -> narrower", _EACH, options=[OVERFLOW])
define("arith.{index_cast,index_castui}", "int -> index-cast", _EACH)
define("arith.bitcast", "any -> bits", _EACH)
define("arith.negf", "float -> float", _EACH, options=[FASTMATH])
define("arith.{subf,divf,remf}", "float, float -> float", _EACH, options=[FASTMATH])
define(
    "arith.{addf,mulf,maximumf,minimumf,maxnumf,minnumf}",
    "float, float -> float",
    _EITHER_WAY,
    options=[FASTMATH],
)
define("arith.cmpf", "float, float -> bool", _EACH, options=[_CMPF, FASTMATH])
define("arith.extf", "float -> wider", _EACH, options=[FASTMATH])
define("arith.truncf", "float -> narrower", _EACH, options=[FASTMATH, ROUNDING])
define("arith.{sitofp,uitofp}", "fixed -> float", _EACH)
define("arith.{fptosi,fptoui}", "float -> fixed", _EACH)
define("arith.{scaling_extf,scaling_truncf}", traits=_EACH, options=[FASTMATH, ROUNDING])

define("index.{constant,sizeof}", "-> index", Trait.CONSTANT)
define("index.bool.constant", "-> bool", Trait.CONSTANT)
define("index.{add,mul,and,or,xor,maxs,maxu,mins,minu}", "index, index -> index", Trait.COMMUTATIVE)
define("index.{sub,shl,shrs,shru}", "index, index -> index")
define(
    "index.{divs,divu,ceildivs,ceildivu,floordivs,rems,remu}",
    "index, index -> index",
    effects=Effect.UNDEFINED,
)
define("index.cmp", "index, index -> bool", options=[_INDEX_CMP])
define("index.{casts,castu}", "int -> index-cast")

define("math.{absi,ctlz,cttz,ctpop}", "int -> int", _EACH)
define("math.ipowi", "fixed, fixed -> fixed", _EACH, Effect.UNDEFINED)
define(
    "math.{absf,ceil,floor,round,roundeven,trunc,sqrt,rsqrt,cbrt}",
    "float -> float",
    _EACH,
    options=[FASTMATH],
)
define("math.{exp,exp2,expm1,log,log2,log10,log1p,erf,erfc}", "float -> float", _EACH, options=[FASTMATH])
define("math.{sin,cos,tan,asin,acos,atan}", "float -> float", _EACH, options=[FASTMATH])
define("math.{sinh,cosh,tanh,asinh,acosh,atanh}", "float -> float", _EACH, options=[FASTMATH])
define("math.sincos", "float -> float, float", _EACH, options=[FASTMATH])
define("math.{copysign,powf,atan2}", "float, float -> float", _EACH, options=[FASTMATH])
define("math.fpowi", "float, fixed -> float", _EACH, options=[FASTMATH])
define("math.{fma,clampf}", "float, float, float -> float", _EACH, options=[FASTMATH])
define("math.{isnan,isinf,isfinite,isnormal}", "float -> bool", _EACH, options=[FASTMATH])

# What the lowering of `index` emits. Without a signature, these are judged but not generated.
define("llvm.mlir.constant", traits=Trait.CONSTANT)
define(
    "llvm.{add,sub,mul,and,or,xor,shl,lshr,ashr,icmp,select,sext,zext,trunc} llvm.intr.{smax,smin,umax,umin}"
)
define("llvm.{sdiv,udiv,srem,urem}", effects=Effect.UNDEFINED)
define("builtin.unrealized_conversion_cast")
