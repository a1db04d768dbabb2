; A name must not be able to end its line of assembly text and start a directive.
; refuse: -filetype=asm
; check: cannot spell the name

@"name\0A.byte 1" = global i32 1
