; Roots start out null, those with a description come first, and an entry is unlinked by a return or an exception.
; expect: 2
; expect: 1
; expect: 55
; expect: 0
; expect: 7
; expect: 0
; expect: 0

@llvm_gc_root_chain = external global ptr
@description = constant i64 55

@format = private constant [5 x i8] c"%ld\0A\00"

declare i32 @printf(ptr, ...)

define void @print(i64 %number) nounwind {
  call i32 (ptr, ...) @printf(ptr @format, i64 %number)
  ret void
}

@exception = global [8 x i64] zeroinitializer, align 16

declare i32 @__gcc_personality_v0(...)
declare i32 @_Unwind_ForcedUnwind(ptr, ptr, ptr)

define i32 @keep.unwinding() {
  ret i32 0
}

define void @throw() uwtable {
  call i32 @_Unwind_ForcedUnwind(ptr @exception, ptr @keep.unwinding, ptr null)
  unreachable
}

define void @print.word(ptr %address) nounwind {
  %word = load i64, ptr %address
  call void @print(i64 %word)
  ret void
}

define void @inspect() {
  %entry = load ptr, ptr @llvm_gc_root_chain
  %fields = load [4 x ptr], ptr %entry
  %map.address = extractvalue [4 x ptr] %fields, 1
  %map = load { i32, i32, ptr }, ptr %map.address
  %roots = extractvalue { i32, i32, ptr } %map, 0
  %roots.wide = zext i32 %roots to i64
  call void @print(i64 %roots.wide)
  %described = extractvalue { i32, i32, ptr } %map, 1
  %described.wide = zext i32 %described to i64
  call void @print(i64 %described.wide)
  %description = extractvalue { i32, i32, ptr } %map, 2
  call void @print.word(ptr %description)
  %first = getelementptr ptr, ptr %entry, i64 2
  call void @print.word(ptr %first)
  %second = getelementptr ptr, ptr %entry, i64 3
  call void @print.word(ptr %second)
  ret void
}

define void @managed(ptr %action) gc "shadow-stack" {
  %plain = alloca ptr
  %described = alloca ptr
  call void @llvm.gcroot(ptr %plain, ptr null)
  call void @llvm.gcroot(ptr %described, ptr @description)
  call void @llvm.gcwrite(ptr inttoptr (i64 7 to ptr), ptr %plain, ptr %plain)
  %read = call ptr @llvm.gcread(ptr %plain, ptr %plain)
  store ptr %read, ptr %plain
  call void %action()
  ret void
}

define i32 @main() personality ptr @__gcc_personality_v0 {
  call void @managed(ptr @inspect)
  call void @print.word(ptr @llvm_gc_root_chain)
  invoke void @managed(ptr @throw) to label %wrong unwind label %caught
wrong:
  ret i32 1
caught:
  landingpad { ptr, i32 } cleanup
  call void @print.word(ptr @llvm_gc_root_chain)
  ret i32 0
}
