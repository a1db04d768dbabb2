; Functions are padded with instructions, so a disassembler stays in step.
; inspect: llvm-objdump-22 --disassemble --disassemble-zeroes
; check: <first>:
; check: nop
; check: <second>:

define void @first() {
  ret void
}

define void @second() align 64 {
  ret void
}
