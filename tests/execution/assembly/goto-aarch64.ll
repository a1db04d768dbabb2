; targets: aarch64
; expect: 110 211 12
@format = private constant [13 x i8] c"%ld %ld %ld\0A\00"
declare i32 @printf(ptr, ...)

define i64 @choose(i64 %key) noinline {
entry:
  %more = callbr i64 asm "add $0, $1, #10; cmp $1, #1; b.lo ${2:l}; b.eq ${3:l}", "=&r,r,!i,!i"(i64 %key)
          to label %done [label %zero, label %one]
zero:
  br label %done
one:
  br label %done
done:
  %bonus = phi i64 [0, %entry], [100, %zero], [200, %one]
  %sum = add i64 %more, %bonus
  ret i64 %sum
}

define i32 @main() {
  %a = call i64 @choose(i64 0)
  %b = call i64 @choose(i64 1)
  %c = call i64 @choose(i64 2)
  call i32 (ptr, ...) @printf(ptr @format, i64 %a, i64 %b, i64 %c)
  ret i32 0
}
