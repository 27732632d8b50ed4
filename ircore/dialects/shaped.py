"""`tensor`, `vector`, `memref` and `linalg`."""

from ircore.dialects.definition import Effect, Trait, define

_READS = Effect.READ | Effect.UNDEFINED
_WRITES = Effect.WRITE | Effect.UNDEFINED

define("tensor.{empty,from_elements,splat,collapse_shape}")
define("tensor.{extract,insert,extract_slice,insert_slice,dim,cast,expand_shape}", effects=Effect.UNDEFINED)

define("vector.{from_elements,to_elements,broadcast,splat,shape_cast,transpose,shuffle,step,bitcast,fma}")
define("vector.{reduction,multi_reduction,extract_strided_slice,insert_strided_slice,extract,insert}")
define("vector.{transfer_read,load}", effects=_READS)
define("vector.{transfer_write,store,print}", effects=_WRITES)

define("memref.global", effects=Effect.UNKNOWN)
define("memref.{get_global,extract_strided_metadata}")
define("memref.{alloc,alloca}", effects=Effect.ALLOCATE)
define("memref.dealloc", effects=Effect.FREE | Effect.UNDEFINED)
define("memref.{subview,cast,dim,collapse_shape,expand_shape,reinterpret_cast}", effects=Effect.UNDEFINED)
define("memref.load affine.load", effects=_READS)
define("memref.store affine.store", effects=_WRITES)
define("memref.{copy,atomic_rmw}", effects=_READS | _WRITES)
define("memref.alloca_scope", effects=Effect.NESTED)
define("memref.alloca_scope.return linalg.yield", traits=Trait.TERMINATOR)

define("linalg.index", "-> index", effects=Effect.UNDEFINED)  # it has a meaning only where it stands
define(
    "linalg.{generic,fill,copy,matmul,batch_matmul,matvec,vecmat,dot,transpose,broadcast,map,reduce} "
    "linalg.{add,sub,mul,div,div_unsigned,max,min,abs,negf,ceil,floor,round,exp,log,sqrt,square,select}",
    effects=_READS | _WRITES | Effect.NESTED,
)
