; Loads through a select and a phi, an aggregate value, lanes of a vector and an alloca outside the entry block.
; opt: --passes=sroa
; check: define i32 @choose(
; not: alloca
; not: load
; not: store

define i32 @choose(i1 %first, i1 %second, { i32, i32 } %given, <4 x i32> %lanes) {
entry:
  %pair = alloca { i32, i32 }
  %array = alloca [4 x i32], align 16
  store { i32, i32 } %given, ptr %pair
  store <4 x i32> %lanes, ptr %array
  %high = getelementptr i32, ptr %pair, i64 1
  %selected = select i1 %first, ptr %pair, ptr %high
  %a = load i32, ptr %selected
  %third = getelementptr i32, ptr %array, i64 2
  store i32 %a, ptr %third
  br i1 %second, label %other, label %join
other:
  br label %join
join:
  %merged = phi ptr [ %third, %entry ], [ %high, %other ]
  %b = load i32, ptr %merged
  %late = alloca i32
  store i32 %b, ptr %late
  %result = load i32, ptr %late
  ret i32 %result
}
