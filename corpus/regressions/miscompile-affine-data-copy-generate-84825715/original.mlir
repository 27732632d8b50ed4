#map = affine_map<()[s0] -> (0, s0)>
memref.global "private" @f30_global1 : memref<5xi32> = dense<[2147483646, -1073741825, -257, 2147483646, 17]>
func.func @f30(%arg0: i32, %arg1: index) -> i32 {
  %c4 = arith.constant 4 : index
  %c-2147483647_i32 = arith.constant -2147483647 : i32
  %c-1073741825_i32 = arith.constant -1073741825 : i32
  %c1073741825_i32 = arith.constant 1073741825 : i32
  %c-2147483648_i32 = arith.constant -2147483648 : i32
  %0 = arith.addi %arg0, %c-2147483648_i32 : i32
  %1 = memref.get_global @f30_global1 : memref<5xi32>
  affine.for %arg2 = max #map()[%arg1] to 3 {
    affine.for %arg3 = 0 to 5 {
      %6 = affine.load %1[1] : memref<5xi32>
      %7 = arith.index_cast %arg3 : index to i32
      %8 = arith.subi %6, %7 : i32
      affine.store %8, %1[%arg3] : memref<5xi32>
    }
  }
  %2 = arith.addi %0, %0 : i32
  %3 = arith.addi %2, %c1073741825_i32 : i32
  affine.for %arg2 = 0 to 3 {
    %6 = arith.addi %3, %c1073741825_i32 : i32
    affine.store %6, %1[%arg2 + 2] : memref<5xi32>
  }
  %4 = arith.addi %3, %c-1073741825_i32 : i32
  affine.store %4, %1[0] : memref<5xi32>
  affine.store %c-2147483647_i32, %1[2] : memref<5xi32>
  %5 = memref.load %1[%c4] : memref<5xi32>
  return %5 : i32
}
