; inspect: llvm-nm-22
; check: T new
; check: T new@@V2
; check: U old@V1
module asm ".symver new, new@@V2; .symver old, old@V1"
declare void @old()
define void @new() {
  call void @old()
  ret void
}
