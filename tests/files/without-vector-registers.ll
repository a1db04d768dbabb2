; A kernel turns them off because it doesn't save them, and cairn would use them to copy memory.
; targets: aarch64
; refuse: -O2
; check: neon
define void @f() "target-features"="-neon" {
  ret void
}
