"""Pairs with a known answer. Each row of the tables is a signature, a body before, and a body after."""

from itertools import permutations

PRELUDE = """
func.func private @get() -> i32
func.func private @put(i32)
memref.global "private" @g : memref<2xi32> = dense<[1, 2]>
memref.global @open : memref<i32> = dense<0>
"""
COUNTING = "%c0 = arith.constant 0 : index; %c1 = arith.constant 1 : index; %c2 = arith.constant 2 : index;"


def loop(body, bound="%n", start="%x"):
    return f"""{COUNTING} %r = scf.for %i = %c0 to {bound} step %c1 iter_args(%a = {start}) -> i32 {{
        {body}; scf.yield %b : i32 }}; return %r : i32"""


def rarely(value, at):
    """`%b` is `value`, but 7 in trip `at`."""
    return f"""%at = arith.constant {at} : index; %is = arith.cmpi eq, %i, %at : index
        %k = arith.constant 7 : i32; %b = arith.select %is, %k, {value} : i32"""


def cf_loop(step):
    return f"""%one = arith.constant 1 : i32; cf.br ^head(%x, %n : i32, i32)
        ^head(%a: i32, %i: i32): {step}; %j = arith.subi %i, %one : i32
        %go = arith.cmpi sgt, %j, %one : i32; cf.cond_br %go, ^head(%b, %j : i32, i32), ^done
        ^done: return %b : i32"""


def parallel(body, order="scf.parallel (%i) = (%c0) to (%c2) step (%c1)"):
    return f"{COUNTING} {order} {{ {body} }}; return"


II, FF, LOOP = "(%x: i32, %y: i32) -> i32", "(%x: f32, %y: f32) -> f32", "(%x: i32, %n: index) -> i32"
MEMORY = "(%p: memref<2xi32>, %q: memref<2xi32>, %x: i32) -> i32"
SERIAL = "scf.for %i = %c0 to %c2 step %c1"
DOUBLE, SHIFT = "%b = arith.addi %a, %a : i32", "%k = arith.constant 1 : i32; %b = arith.shli %a, %k : i32"
NAN_BITS = "%s = arith.divf %x, %y : f32; %a = arith.bitcast %s : f32 to i32"
SHIFTED = "%v = memref.load %m[%c0] : memref<2xi32>; memref.store %v, %m[%i] : memref<2xi32>"


def one(op, type="f32"):
    return f"%r = {op}; return %r : {type}"


def round_trip(inner, outer):
    return f"%n = arith.truncf %x {inner} : f32 to f16; " + one(f"arith.extf %n {outer} : f16 to f32")


def sliced(sizes, type):
    return f"""{COUNTING}
        %s = tensor.extract_slice %t[0, 0, 0] [{sizes}] [1, 1, 1] : tensor<2x2x2xi8> to {type}"""


def guarded_read(before, within):
    return f"""{before} %r = scf.if %c -> i32 {{ {within} scf.yield %e : i32 }} else {{ scf.yield %x : i32 }}
        return %r : i32"""


READ, READING = (
    "%e = tensor.extract %t[%i] : tensor<2xi32>;",
    "(%t: tensor<2xi32>, %i: index, %c: i1, %x: i32) -> i32",
)

PROVED = {
    "terms cancel": (
        II,
        "%s = arith.addi %x, %y : i32; %t = arith.subi %s, %x : i32; %u = arith.subi %x, %t : i32;"
        + one("arith.subi %x, %u : i32", "i32"),
        "return %y : i32",
    ),
    "signs cancel": (
        FF,
        "%a = arith.negf %x : f32; %b = arith.negf %y : f32;" + one("arith.divf %a, %b : f32"),
        one("arith.divf %x, %y : f32"),
    ),
    "a quotient that the format cannot hold": (
        "() -> f4E2M1FN",
        "%x = arith.constant 1.0 : f4E2M1FN; %y = arith.constant 0.0 : f4E2M1FN;"
        + one("arith.divf %x, %y : f4E2M1FN", "f4E2M1FN"),
        one("arith.constant 0.0 : f4E2M1FN", "f4E2M1FN"),
    ),
    "a power of infinity": (
        "() -> f32",
        "%x = arith.constant 0xFF800000 : f32; %y = arith.constant 0.5 : f32;"
        + one("math.powf %x, %y : f32"),
        one("arith.constant 0x7F800000 : f32"),
    ),
    "a dynamic size of 1 is not dropped": (
        "(%t: tensor<2x2x2xi8>) -> index",
        sliced("%c1, %c2, 1", "tensor<?x?xi8>;") + one("tensor.dim %s, %c0 : tensor<?x?xi8>", "index"),
        one("arith.constant 1 : index", "index"),
    ),
    "commuted": (II, one("arith.muli %x, %y : i32", "i32"), one("arith.muli %y, %x : i32", "i32")),
    "flag dropped": (
        II,
        one("arith.addi %x, %y overflow<nsw> : i32", "i32"),
        one("arith.addi %x, %y : i32", "i32"),
    ),
    "wide": (
        "(%x: i128) -> i128",
        one("arith.addi %x, %x : i128", "i128"),
        "%k = arith.constant 1 : i128;" + one("arith.shli %x, %k : i128", "i128"),
    ),
    "loop with an equivalent body": (LOOP, loop(DOUBLE), loop(SHIFT)),
    "loop with effects": (
        LOOP,
        *(loop(f"{step}; func.call @put(%b) : (i32) -> ()") for step in (DOUBLE, SHIFT)),
    ),
    "cf loop": ("(%x: i32, %n: i32) -> i32", cf_loop(DOUBLE), cf_loop(SHIFT)),
    "long constant loop": (
        LOOP,
        *("%k9 = arith.constant 1000000 : index;" + loop(s, "%k9") for s in (DOUBLE, SHIFT)),
    ),
    "bounded loop, unrolled": (
        "(%x: i32, %c: i1) -> i32",
        "%n = arith.index_castui %c : i1 to index;" + loop(DOUBLE),
        "%b = arith.addi %x, %x : i32;" + one("arith.select %c, %b, %x : i32", "i32"),
    ),
    "shared transcendental": (
        FF,
        "%e = math.exp %x : f32;" + one("arith.addf %e, %y : f32"),
        "%e = math.exp %x : f32;" + one("arith.addf %y, %e : f32"),
    ),
    "permission dropped": (FF, one("arith.addf %x, %y fastmath<fast> : f32"), one("arith.addf %x, %y : f32")),
    "permission kept": (
        FF,
        *(one(f"arith.addf {xy} fastmath<reassoc> : f32") for xy in ("%x, %y", "%y, %x")),
    ),
    "contract on both": (FF, round_trip(*["fastmath<contract>"] * 2), "return %x : f32"),
    "computed NaN, seen alike": (
        "(%x: f32, %y: f32) -> i32",
        f"%dead = arith.negf %x : f32; {NAN_BITS}; return %a : i32",
        f"{NAN_BITS}; return %a : i32",
    ),
    "store forwarded": (
        MEMORY,
        f"{COUNTING} memref.store %x, %p[%c0] : memref<2xi32>;"
        + one("memref.load %p[%c0] : memref<2xi32>", "i32"),
        f"{COUNTING} memref.store %x, %p[%c0] : memref<2xi32>; return %x : i32",
    ),
    "parallel without a race": (
        "(%m: memref<2xi32>, %x: i32)",
        *(parallel("memref.store %x, %m[%i] : memref<2xi32>", *order) for order in ([SERIAL], [])),
    ),
    "branches swapped": (
        "(%c: i1, %x: i32, %y: i32)",
        "scf.if %c { func.call @put(%x) : (i32) -> () } else { func.call @put(%y) : (i32) -> () }; return",
        "%v = arith.select %c, %x, %y : i32; call @put(%v) : (i32) -> (); return",
    ),
}

REFUTED = {
    "the wrong term of a sum is left": (
        II,
        "%s = arith.addi %x, %y : i32;" + one("arith.subi %s, %x : i32", "i32"),
        "return %x : i32",
    ),
    "a write out of bounds after a read": (
        "(%t: tensor<2xi32>, %i: index) -> tensor<2xi32>",
        "return %t : tensor<2xi32>",
        READ + one("tensor.insert %e into %t[%i] : tensor<2xi32>", "tensor<2xi32>"),
    ),
    "a read out of bounds is used": (
        READING,
        "return %x : i32",
        READ + "%z = arith.xori %e, %e : i32;" + one("arith.addi %x, %z : i32", "i32"),
    ),
    "one input in four billion": (
        "(%x: i32) -> i1",
        "%a = arith.muli %x, %x : i32; %b = arith.addi %a, %x : i32; %k = arith.constant -1754714992 : i32;"
        + one("arith.cmpi eq, %b, %k : i32", "i1"),
        one("arith.constant false", "i1"),
    ),
    "flag added": (II, one("arith.shrui %x, %y : i32", "i32"), one("arith.shrui %x, %y exact : i32", "i32")),
    "select to branch": (
        "(%c: i1, %x: i32) -> i32",
        "return %x : i32",
        "cf.cond_br %c, ^a, ^a; ^a: return %x : i32",
    ),
    "calls reordered": (
        II,
        "call @put(%x) : (i32) -> (); call @put(%y) : (i32) -> (); return %x : i32",
        "call @put(%y) : (i32) -> (); call @put(%x) : (i32) -> (); return %x : i32",
    ),
    "answers swapped": (
        II,
        *(
            "%a = call @get() : () -> i32; %b = call @get() : () -> i32; return " + v + " : i32"
            for v in ("%a", "%b")
        ),
    ),
    "division above its assertion": (
        "(%x: i32, %c: i1) -> i32",
        'cf.assert %c, "no"; %r = arith.divui %x, %x : i32; return %r : i32',
        '%r = arith.divui %x, %x : i32; cf.assert %c, "no"; return %r : i32',
    ),
    "contract on one": (FF, round_trip("", "fastmath<contract>"), "return %x : f32"),
    "contract on the other": (FF, round_trip("fastmath<contract>", ""), "return %x : f32"),
    "rounding mode": (
        "(%x: f32) -> f16",
        *(one(f"arith.truncf %x {m} : f32 to f16", "f16") for m in ("", "upward")),
    ),
    "another function": (FF, one("math.exp %x : f32"), one("math.exp2 %x : f32")),
    "an argument's NaN keeps its bits": (
        "(%x: f32) -> i32",
        one("arith.bitcast %x : f32 to i32", "i32"),
        "%a = arith.bitcast %x : f32 to i32; %n = math.isnan %x : f32; %k = arith.constant 0x7FC00000 : i32;"
        + one("arith.select %n, %k, %a : i32", "i32"),
    ),
    "a late trip": (LOOP, loop("%b = arith.ori %a, %a : i32"), loop(rarely("%a", 30))),
    "arguments alias": (
        MEMORY,
        f"{COUNTING} memref.store %x, %q[%c1] : memref<2xi32>;"
        + one("memref.load %p[%c0] : memref<2xi32>", "i32"),
        f"{COUNTING} %r = memref.load %p[%c0] : memref<2xi32>;"
        "memref.store %x, %q[%c1] : memref<2xi32>; return %r : i32",
    ),
    "an argument lies in a global": (
        "(%p: memref<i32>, %x: i32) -> i32",
        *(
            f"%m = memref.get_global @open : memref<i32>; {first}; {second}; return %r : i32"
            for first, second in permutations(
                ["memref.store %x, %p[] : memref<i32>", "%r = memref.load %m[] : memref<i32>"]
            )
        ),
    ),
    "store dropped": (
        MEMORY,
        f"{COUNTING} memref.store %x, %p[%c0] : memref<2xi32>; return %x : i32",
        "return %x : i32",
    ),
    "a race": ("(%m: memref<2xi32>)", parallel(SHIFTED, SERIAL), parallel(SHIFTED)),
    "use after free": (
        "(%x: i32) -> i32",
        "return %x : i32",
        "%m = memref.alloc() : memref<i32>; memref.dealloc %m : memref<i32>;"
        "memref.store %x, %m[] : memref<i32>; return %x : i32",
    ),
    "irreducible": (
        "(%c: i1, %x: i32) -> i32",
        """%k = arith.constant 3 : i32; %z = arith.constant 0 : i32; cf.cond_br %c, ^a(%z : i32), ^b(%z : i32)
        ^a(%i: i32): %j = arith.addi %i, %k : i32; cf.br ^b(%j : i32)
        ^b(%m: i32): %go = arith.cmpi slt, %m, %x : i32; cf.cond_br %go, ^a(%m : i32), ^end
        ^end: return %m : i32""",
        "%k = arith.constant 3 : i32; %z = arith.constant 0 : i32;"
        + one("arith.select %c, %k, %z : i32", "i32"),
    ),
}

INCONCLUSIVE = {
    "a pure read is hoisted": (READING, guarded_read("", READ), guarded_read(READ, "")),
    "a very late trip": (LOOP, loop("%b = arith.ori %a, %a : i32"), loop(rarely("%a", 123456))),
    "an effect in a very late trip": (
        LOOP,
        loop("%b = arith.ori %a, %a : i32; func.call @put(%a) : (i32) -> ()"),
        loop(
            rarely("%a", 123456).replace("%b", "%v")
            + "; %b = arith.ori %a, %a : i32; func.call @put(%v) : (i32) -> ()"
        ),
    ),
    "an endless loop brought in": (
        II,
        "return %x : i32",
        "%t = arith.constant true; scf.while : () -> () { scf.condition(%t) } do { scf.yield };"
        "return %x : i32",
    ),
    "permission added": (
        FF,
        one("arith.addf %x, %y : f32"),
        one("arith.addf %x, %y fastmath<reassoc> : f32"),
    ),
    "permission added, few inputs": (
        "(%x: f8E5M2) -> f8E5M2",
        *(one(f"arith.addf %x, %x {flag} : f8E5M2", "f8E5M2") for flag in ("", "fastmath<contract>")),
    ),
    "nsz added": (FF, one("arith.mulf %x, %y : f32"), one("arith.mulf %x, %y fastmath<nsz> : f32")),
    "an open zero brought in": (
        FF,
        *(one(f"arith.{op} %x, %y fastmath<nnan> : f32") for op in ("maximumf", "maxnumf")),
    ),
    "an open choice made twice": (
        "(%x: f32, %y: f32) -> i32",
        f"{NAN_BITS};" + one("arith.xori %a, %a : i32", "i32"),
        f"{NAN_BITS}; %t = arith.divf %x, %y : f32; %b = arith.bitcast %t : f32 to i32;"
        + one("arith.xori %a, %b : i32", "i32"),
    ),
    "a NaN computed anew": (
        "(%x: f32) -> i32",
        one("arith.bitcast %x : f32 to i32", "i32"),
        "%k = arith.constant 1.0 : f32; %m = arith.mulf %x, %k : f32;"
        + one("arith.bitcast %m : f32 to i32", "i32"),
    ),
    "last bits": (
        FF,
        "%k = arith.constant 2.0 : f32;" + one("math.powf %x, %k : f32"),
        one("arith.mulf %x, %x : f32"),
    ),
    "a global's history": (
        II,
        f"{COUNTING} %m = memref.get_global @g : memref<2xi32>;"
        + one("memref.load %m[%c0] : memref<2xi32>", "i32"),
        one("arith.constant 1 : i32", "i32"),
    ),
    "an affine divisor that is not positive": (
        "(%x: index, %y: index)",
        "%r = affine.apply affine_map<(d0)[s0] -> (d0 floordiv s0)>(%x)[%y]; return",
        "%r = arith.divsi %x, %y : index; return",
    ),
    "a vector that passes the end of a row": (
        "(%m: memref<2x2xi32>) -> vector<2xi32>",
        f"{COUNTING} %f = memref.collapse_shape %m [[0, 1]] : memref<2x2xi32> into memref<4xi32>;"
        + one("vector.load %f[%c1] : memref<4xi32>, vector<2xi32>", "vector<2xi32>"),
        COUNTING + one("vector.load %m[%c0, %c1] : memref<2x2xi32>, vector<2xi32>", "vector<2xi32>"),
    ),
    "dynamic shape": (
        "(%t: tensor<?xi32>) -> tensor<?xi32>",
        one("arith.andi %t, %t : tensor<?xi32>", "tensor<?xi32>"),
        "return %t : tensor<?xi32>",
    ),
    "unknown op": (II, *(one(f'"u.op"({v}) : (i32) -> i32', "i32") for v in ("%x", "%y"))),
}
