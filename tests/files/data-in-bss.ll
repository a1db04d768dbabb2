; refuse:
; check: case.ll:4:
; check: the section .bss.mine can hold only zeros
@number = global i32 1, section ".bss.mine"
