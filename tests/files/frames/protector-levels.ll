; What each level guards.
; inspect: llvm-objdump-22 -dr
; check: <large_under_ssp>:
; check: __stack_chk_fail
; check: <escaping_under_strong>:
; check: __stack_chk_fail
; check: <nothing_under_req>:
; check: __stack_chk_fail

declare void @use(ptr)

define void @large_under_ssp() ssp {
  %a = alloca {i32, [8 x i8]}
  call void @use(ptr %a)
  ret void
}

define void @escaping_under_strong() sspstrong {
  %a = alloca i64
  call void @use(ptr %a)
  ret void
}

define void @nothing_under_req() sspreq {
  ret void
}
