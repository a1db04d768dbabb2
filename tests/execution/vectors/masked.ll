; Masked accesses touch only the lanes that are on; a gather's other pointers may be null.
; expect: 10 -2 30 -4
; expect: -1 10 -3 20
; expect: 40 -2 -3 10
; expect: 1 20 3 40
; expect: 2 4 3 40
; expect: 2 4 7 5

@format = constant [13 x i8] c"%d %d %d %d\0A\00"
@numbers = global [4 x i32] [i32 10, i32 20, i32 30, i32 40]
declare i32 @printf(ptr, ...)

define void @show(<4 x i32> %v) noinline {
  %a = extractelement <4 x i32> %v, i32 0
  %b = extractelement <4 x i32> %v, i32 1
  %c = extractelement <4 x i32> %v, i32 2
  %d = extractelement <4 x i32> %v, i32 3
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d)
  ret void
}

define void @show_memory() noinline {
  %v = load <4 x i32>, ptr @numbers, align 4
  call void @show(<4 x i32> %v)
  ret void
}

define void @access(<4 x i1> %even, <4 x i1> %ends, <4 x i32> %otherwise, <4 x i32> %stored) noinline {
  %odd = xor <4 x i1> %even, splat (i1 true)
  %loaded = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr @numbers, <4 x i1> %even, <4 x i32> %otherwise)
  call void @show(<4 x i32> %loaded)
  %expanded = call <4 x i32> @llvm.masked.expandload.v4i32(ptr @numbers, <4 x i1> %odd, <4 x i32> %otherwise)
  call void @show(<4 x i32> %expanded)
  %backward = getelementptr i32, ptr @numbers, <4 x i64> <i64 3, i64 2, i64 1, i64 0>
  %pointers = select <4 x i1> %ends, <4 x ptr> %backward, <4 x ptr> zeroinitializer
  %gathered = call <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr> %pointers, <4 x i1> %ends, <4 x i32> %otherwise)
  call void @show(<4 x i32> %gathered)

  call void @llvm.masked.store.v4i32.p0(<4 x i32> %stored, ptr @numbers, <4 x i1> %even)
  call void @show_memory()
  call void @llvm.masked.compressstore.v4i32(<4 x i32> %stored, ptr @numbers, <4 x i1> %odd)
  call void @show_memory()
  call void @llvm.masked.scatter.v4i32.v4p0(<4 x i32> <i32 5, i32 7, i32 9, i32 9>, <4 x ptr> %backward,
                                            <4 x i1> <i1 true, i1 true, i1 false, i1 false>)
  call void @show_memory()
  ret void
}

define i32 @main() {
  call void @access(<4 x i1> <i1 1, i1 0, i1 1, i1 0>, <4 x i1> <i1 1, i1 0, i1 0, i1 1>,
                    <4 x i32> <i32 -1, i32 -2, i32 -3, i32 -4>, <4 x i32> <i32 1, i32 2, i32 3, i32 4>)
  ret i32 0
}

declare <4 x i32> @llvm.masked.load.v4i32.p0(ptr, <4 x i1>, <4 x i32>)
declare <4 x i32> @llvm.masked.expandload.v4i32(ptr, <4 x i1>, <4 x i32>)
declare <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr>, <4 x i1>, <4 x i32>)
declare void @llvm.masked.store.v4i32.p0(<4 x i32>, ptr, <4 x i1>)
declare void @llvm.masked.compressstore.v4i32(<4 x i32>, ptr, <4 x i1>)
declare void @llvm.masked.scatter.v4i32.v4p0(<4 x i32>, <4 x ptr>, <4 x i1>)
