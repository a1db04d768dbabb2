; Every kind of constant that needs no linker, in one variable.

target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"

%integers = type { i1, i8, i24, i64, i64, i65, i128, i200, i128, i16 }
%floats = type { half, bfloat, float, float, float, double, double, x86_fp80, fp128, ppc_fp128, half }
%lists = type { [4 x i8], [3 x i8], [2 x i16], [2 x float], [2 x i24], [2 x i8], <3 x i32>, <4 x i16>, <8 x i1>, <2 x i4> }
%others = type { <{ i8, i32 }>, {}, ptr, ptr, [2 x ptr], i32 }

@image = global { %integers, %floats, %lists, %others } {
  %integers { i1 true, i8 200, i24 -2, i64 -9223372036854775808, i64 18446744073709551615, i65 -1,
              i128 -170141183460469231731687303715884105727, i200 -5, i128 u0x123456789ABCDEF0123, i16 s0x80 },
  %floats { half 0xH3C01, bfloat 0xR3F81, float 2.5e-1, float 0x36A0000000000000, float 0x7FF0000020000000,
            double -1.0e+300, double 0xFFF8000000000001, x86_fp80 0xK4000C90FDAA22168C235,
            fp128 0xL8469898CC51701B84000921FB54442D1, ppc_fp128 0xM400921FB54442D183CA1A62633145C07, half 1.5 },
  %lists { [4 x i8] c"a\\\22\00", [3 x i8] [i8 1, i8 2, i8 3], [2 x i16] [i16 -1, i16 258],
           [2 x float] [float 1.0, float -2.0], [2 x i24] [i24 1, i24 2], [2 x i8] [i8 undef, i8 9],
           <3 x i32> <i32 1, i32 2, i32 3>, <4 x i16> splat (i16 7),
           <8 x i1> <i1 1, i1 0, i1 0, i1 1, i1 1, i1 0, i1 0, i1 0>, <2 x i4> <i4 1, i4 -2> },
  %others { <{ i8, i32 }> <{ i8 1, i32 2 }>, {} {}, ptr null, ptr inttoptr (i64 4660 to ptr), [2 x ptr] zeroinitializer,
            i32 poison }
}
