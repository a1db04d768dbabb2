; Appended to every case. `allocate` moves every object first; a cell is { next, value, reserved }.

@format = private constant [5 x i8] c"%ld\0A\00"

declare ptr addrspace(1) @allocate(i64)
declare i32 @printf(ptr, ...)

define void @print(i64 %number) "gc-leaf-function" {
  call i32 (ptr, ...) @printf(ptr @format, i64 %number)
  ret void
}

; Prints the value of the cell that starts `offset` bytes before `pointer`.
define void @show(ptr addrspace(1) %pointer, i64 %offset) "gc-leaf-function" {
  %back = sub i64 8, %offset
  %field = getelementptr i8, ptr addrspace(1) %pointer, i64 %back
  %value = load i64, ptr addrspace(1) %field
  call void @print(i64 %value)
  ret void
}

define void @collect() gc "statepoint-example" {
  call ptr addrspace(1) @allocate(i64 0)
  ret void
}
