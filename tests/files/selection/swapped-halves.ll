; Loads and stores exchange the halves of a vector, which lanewise arithmetic between them needn't undo.
; targets: powerpc64le
; compile: -O2
; check: lxvd2x
; check: xvmuldp
; check: stxvd2x
; not: xxswapd

define void @product(ptr %a, ptr %b) {
  %left = load <2 x double>, ptr %a
  %right = load <2 x double>, ptr %b
  %product = fmul <2 x double> %left, %right
  store <2 x double> %product, ptr %a
  ret void
}
