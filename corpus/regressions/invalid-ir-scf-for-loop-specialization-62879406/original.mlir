#map = affine_map<(d0) -> (3, d0)>
func.func @f93(%arg0: index, %arg1: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = affine.min #map(%arg0)
  %1:2 = scf.for %arg2 = %arg0 to %0 step %c1 iter_args(%arg3 = %arg0, %arg4 = %arg1) -> (index, index) {
    %2 = arith.subi %c0, %arg4 : index
    %3 = arith.subi %c0, %2 : index
    %4 = arith.addi %arg3, %3 : index
    %5 = arith.subi %arg2, %arg4 : index
    scf.yield %4, %5 : index, index
  }
  return %1#0 : index
}
