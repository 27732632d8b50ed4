func.func @f44(%arg0: vector<4xf16>, %arg1: vector<4xf16>, %arg2: i1) -> vector<4xf16> {
  %0 = arith.maxnumf %arg1, %arg0 : vector<4xf16>
  %1 = arith.maxnumf %0, %0 : vector<4xf16>
  %2 = math.fma %0, %1, %1 : vector<4xf16>
  return %2 : vector<4xf16>
}
