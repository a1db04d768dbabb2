; targets: riscv64
; inspect: llvm-readelf-22 --arch-specific
; check: TagName: arch
; check: Value: rv64i2p1_m2p0_a2p1_f2p2_d2p2_c2p0
; refuse: -mattr=-c
; check: the feature `c` is turned off

define void @nothing() {
  ret void
}
