; targets: aarch64
; refuse: --stackmap-format=compact
; check: return address is signed

declare void @collect()

define void @f() "sign-return-address"="non-leaf" gc "statepoint-example" {
  call void @collect()
  ret void
}
