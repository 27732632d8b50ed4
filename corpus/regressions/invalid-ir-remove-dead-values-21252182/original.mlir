func.func @f3_helper1(%arg0: i64, %arg1: f64) -> i64 {
  %c9223372036854775807_i64 = arith.constant 9223372036854775807 : i64
  %0 = arith.subi %arg0, %c9223372036854775807_i64 : i64
  return %0 : i64
}
func.func @f3(%arg0: i64, %arg1: memref<2x2xf64>, %arg2: f64) -> (i64, i64) {
  %cst = arith.constant 2.500000e-01 : f64
  %c-5_i64 = arith.constant -5 : i64
  %c1 = arith.constant 1 : index
  %0 = arith.subi %arg0, %arg0 : i64
  %alloca = memref.alloca() : memref<2x2xf64>
  memref.copy %arg1, %alloca : memref<2x2xf64> to memref<2x2xf64>
  memref.store %arg2, %alloca[%c1, %c1] : memref<2x2xf64>
  %1 = arith.subi %0, %0 : i64
  %2 = call @f3_helper1(%c-5_i64, %cst) : (i64, f64) -> i64
  memref.copy %alloca, %arg1 : memref<2x2xf64> to memref<2x2xf64>
  return %1, %2 : i64, i64
}
