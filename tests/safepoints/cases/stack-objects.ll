; References in allocas and byval arguments are roots, also before they are first stored and after a lifetime ends.
; prints: 4 5 4 6 7

%pair = type { i64, ptr addrspace(1) }

define void @fill(ptr %slot, i64 %value) noinline gc "statepoint-example" {
  %cell = call ptr addrspace(1) @allocate(i64 %value)
  store ptr addrspace(1) %cell, ptr %slot
  ret void
}

define void @by.value(ptr byval(%pair) align 8 %pair) noinline gc "statepoint-example" {
  call void @collect()
  %slot = getelementptr %pair, ptr %pair, i64 0, i32 1
  %cell = load ptr addrspace(1), ptr %slot
  call void @show(ptr addrspace(1) %cell, i64 0)
  ret void
}

define void @soil() noinline {
  %junk = alloca [512 x i8]
  call void @llvm.memset.p0.i64(ptr %junk, i8 90, i64 512, i1 true)
  ret void
}

define void @objects(i64 %index) noinline gc "statepoint-example" {
  %pair = alloca %pair
  %table = alloca [12 x %pair]
  %cursor = alloca ptr addrspace(1)
  call void @collect()
  call void @llvm.lifetime.start.p0(ptr %pair)
  %slot = getelementptr %pair, ptr %pair, i64 0, i32 1
  call void @fill(ptr %slot, i64 4)
  %entry = getelementptr [12 x %pair], ptr %table, i64 0, i64 %index, i32 1
  call void @fill(ptr %entry, i64 5)
  call void @collect()
  %four = load ptr addrspace(1), ptr %slot
  call void @show(ptr addrspace(1) %four, i64 0)
  %five = load ptr addrspace(1), ptr %entry
  call void @show(ptr addrspace(1) %five, i64 0)
  call void @by.value(ptr byval(%pair) align 8 %pair)
  call void @llvm.lifetime.end.p0(ptr %pair)
  %six = call ptr addrspace(1) @allocate(i64 6)
  %inside = getelementptr i8, ptr addrspace(1) %six, i64 16
  store ptr addrspace(1) %inside, ptr %cursor
  %seven = call ptr addrspace(1) @allocate(i64 7)
  %moved = load ptr addrspace(1), ptr %cursor
  call void @show(ptr addrspace(1) %moved, i64 16)
  call void @show(ptr addrspace(1) %seven, i64 0)
  ret void
}

define void @run() gc "statepoint-example" {
  call void @soil()
  call void @objects(i64 11)
  ret void
}
