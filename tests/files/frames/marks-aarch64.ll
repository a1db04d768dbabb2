; targets: aarch64
; inspect: llvm-objdump-22 -d
; check: <caller>:
; check: bti c
; check: paciasp
; check: bl
; check: autiasp
; check: ret
; check: <dispatch>:
; check: bti c
; check: bti j
; inspect: llvm-dwarfdump-22 --eh-frame
; check: DW_CFA_AARCH64_negate_ra_state
; inspect: llvm-readelf-22 --notes
; check: aarch64 feature: BTI, PAC

@place = global ptr blockaddress(@dispatch, %there)

declare void @callee()

define void @caller() #0 {
  call void @callee()
  ret void
}

define i32 @dispatch(ptr %to) #0 {
  indirectbr ptr %to, [label %there, label %other]
there:
  ret i32 1
other:
  ret i32 0
}

attributes #0 = { "branch-target-enforcement" "sign-return-address"="non-leaf" "sign-return-address-key"="a_key" }

!llvm.module.flags = !{!0, !1}
!0 = !{i32 8, !"branch-target-enforcement", i32 2}
!1 = !{i32 8, !"sign-return-address", i32 2}
