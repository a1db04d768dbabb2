; expect: ababcdzz
; expect: abcdzzzz
@text = internal global [9 x i8] c"abcdefgh\00", align 8
declare i32 @puts(ptr)

define i32 @main() {
  %second = getelementptr i8, ptr @text, i64 2
  %last = getelementptr i8, ptr @text, i64 6
  call void @llvm.memmove.element.unordered.atomic.p0.p0.i64(ptr align 2 %second, ptr align 2 @text, i64 4, i32 2)
  call void @llvm.memset.element.unordered.atomic.p0.i64(ptr align 2 %last, i8 122, i64 2, i32 2)
  call void @llvm.memcpy.element.unordered.atomic.p0.p0.i64(ptr align 2 @text, ptr align 2 %last, i64 0, i32 2)
  call i32 @puts(ptr @text)
  call void @llvm.memmove.element.unordered.atomic.p0.p0.i64(ptr align 2 @text, ptr align 2 %second, i64 6, i32 2)
  call i32 @puts(ptr @text)
  ret i32 0
}
