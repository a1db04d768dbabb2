; Address space 256 is relative to %gs, so a plain load would read something else.
; targets: x86_64
; refuse:
; check: an access to address space 256 is not supported

define i64 @read(ptr addrspace(256) %p) {
  %word = load i64, ptr addrspace(256) %p
  ret i64 %word
}
