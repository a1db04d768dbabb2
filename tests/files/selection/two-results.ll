; One instruction gives both a quotient and a remainder, or both halves of a product, and a carry stays in the flags.
; targets: x86_64
; compile: -O2
; check: digits:
; check: divq
; check: accumulate:
; check: mulq
; check: addq
; check: adcq
; not: imul
; not: cmp

define i64 @digits(i64 %number, i64 %base) {
  %digit = urem i64 %number, %base
  %rest = udiv i64 %number, %base
  %sum = xor i64 %digit, %rest
  ret i64 %sum
}

define i128 @accumulate(i128 %sum, i64 %a, i64 %b) {
  %wide.a = zext i64 %a to i128
  %wide.b = zext i64 %b to i128
  %product = mul i128 %wide.a, %wide.b
  %more = add i128 %sum, %product
  ret i128 %more
}
