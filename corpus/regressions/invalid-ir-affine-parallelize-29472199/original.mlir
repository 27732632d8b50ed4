#map = affine_map<()[s0] -> (1, s0)>
func.func @f80(%arg0: index, %arg1: index, %arg2: i1, %arg3: index) -> (index, index) {
  %c1 = arith.constant 1 : index
  %c148 = arith.constant 148 : index
  %c5 = arith.constant 5 : index
  %0 = arith.ceildivsi %arg0, %arg0 : index
  %1 = affine.for %arg4 = max #map()[%arg1] to 3 iter_args(%arg5 = %0) -> (index) {
    %10 = arith.addi %arg5, %arg4 : index
    affine.yield %10 : index
  }
  %2 = arith.select %arg2, %c5, %c148 : index
  %3 = arith.ceildivsi %1, %2 : index
  %4 = arith.ceildivsi %3, %3 : index
  %5 = arith.ceildivsi %4, %arg3 : index
  %6 = arith.ceildivsi %5, %arg3 : index
  %7 = arith.ceildivsi %5, %arg3 : index
  %8 = arith.ori %arg0, %c1 : index
  %9 = arith.ceildivsi %7, %8 : index
  return %6, %9 : index, index
}
