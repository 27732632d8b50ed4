util.func public @bounded(%n: index, %m: index) -> (index, i1) {
  %c4 = arith.constant 4 : index
  %c64 = arith.constant 64 : index
  %0 = util.assume.int %n<umin = 0, umax = 1024, udiv = 4> : index
  %1 = arith.remui %0, %c4 : index
  %2 = arith.divsi %0, %c4 : index
  %3 = arith.addi %2, %1 : index
  %4 = arith.cmpi slt, %3, %c64 : index
  util.return %3, %4 : index, i1
}

// -----

func.func @narrow(%a: i32, %b: i8) -> i64 {
  %c3 = arith.constant 3 : i64
  %0 = arith.extui %a : i32 to i64
  %1 = arith.extsi %b : i8 to i64
  %2 = arith.muli %0, %c3 : i64
  %3 = arith.addi %2, %1 : i64
  %4 = arith.index_castui %3 : i64 to index
  %5 = arith.index_cast %4 : index to i64
  return %5 : i64
}
