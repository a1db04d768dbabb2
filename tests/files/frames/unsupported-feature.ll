; A feature that changes the convention can't be passed over like one that adds instructions.
; refuse: -O2
; check: the feature `+soft-float` is not supported

define double @same(double %x) "target-features"="+unheard-of,+soft-float" {
  ret double %x
}
