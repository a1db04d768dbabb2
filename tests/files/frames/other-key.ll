; refuse: -O2
; check: "sign-return-address-key" is only supported with `a_key`

define void @f() "sign-return-address"="all" "sign-return-address-key"="b_key" {
  ret void
}
