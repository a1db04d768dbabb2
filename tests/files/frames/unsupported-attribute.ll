; refuse: -O2
; check: the attribute `split-stack` is not supported

define void @f() "split-stack" {
  ret void
}
