; Every conversion between x86_fp80 and an integer, since libgcc has routines for only some.
; targets: x86_64
; expect: 200 -100 60000 -30000 4000000000 -2000000000 4000000000 -2000000000

@format = constant [32 x i8] c"%ld %ld %ld %ld %ld %ld %ld %ld\00"
declare i32 @printf(ptr, ...)

define i64 @u8(i8 %n) noinline {
  %real = uitofp i8 %n to x86_fp80
  %back = fptoui x86_fp80 %real to i8
  %wide = zext i8 %back to i64
  ret i64 %wide
}

define i64 @s8(i8 %n) noinline {
  %real = sitofp i8 %n to x86_fp80
  %back = fptosi x86_fp80 %real to i8
  %wide = sext i8 %back to i64
  ret i64 %wide
}

define i64 @u16(i16 %n) noinline {
  %real = uitofp i16 %n to x86_fp80
  %back = fptoui x86_fp80 %real to i16
  %wide = zext i16 %back to i64
  ret i64 %wide
}

define i64 @s16(i16 %n) noinline {
  %real = sitofp i16 %n to x86_fp80
  %back = fptosi x86_fp80 %real to i16
  %wide = sext i16 %back to i64
  ret i64 %wide
}

define i64 @u32(i32 %n) noinline {
  %real = uitofp i32 %n to x86_fp80
  %back = fptoui x86_fp80 %real to i32
  %wide = zext i32 %back to i64
  ret i64 %wide
}

define i64 @s32(i32 %n) noinline {
  %real = sitofp i32 %n to x86_fp80
  %back = fptosi x86_fp80 %real to i32
  %wide = sext i32 %back to i64
  ret i64 %wide
}

define i64 @u64(i64 %n) noinline {
  %real = uitofp i64 %n to x86_fp80
  %back = fptoui x86_fp80 %real to i64
  ret i64 %back
}

define i64 @s64(i64 %n) noinline {
  %real = sitofp i64 %n to x86_fp80
  %back = fptosi x86_fp80 %real to i64
  ret i64 %back
}

define i32 @main() {
  %a = call i64 @u8(i8 200)
  %b = call i64 @s8(i8 -100)
  %c = call i64 @u16(i16 60000)
  %d = call i64 @s16(i16 -30000)
  %e = call i64 @u32(i32 4000000000)
  %f = call i64 @s32(i32 -2000000000)
  %g = call i64 @u64(i64 4000000000)
  %h = call i64 @s64(i64 -2000000000)
  call i32 (ptr, ...) @printf(ptr @format, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h)
  ret i32 0
}
