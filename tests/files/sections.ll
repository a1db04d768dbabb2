; Each kind of variable goes into the section that llc chooses for it.
; inspect: llvm-objdump-22 --syms
; check: .rodata.str1.1 0000000000000003 string
; check: .rodata.str2.2 0000000000000004 wide_string
; check: .rodata 0000000000000003 addressed_string
; check: .rodata 0000000000000003 two_strings
; check: .rodata.cst8 0000000000000008 number
; check: .rodata 0000000000000008 overaligned_number
; check: .data.rel.ro 0000000000000008 pointer
; check: .data 0000000000000004 .hidden variable
; check: .bss 0000000000000004 .protected zero
; check: .tdata 0000000000000004 per_thread
; check: .tbss 0000000000000004 zero_per_thread
; check: *COM* 0000000000000004 tentative
; check: mine 0000000000000004 placed
; check: .data.grouped 0000000000000004 grouped
; not: unused

; compile: -relocation-model=static -data-sections
; check: .section .rodata.pointer,"a",@progbits
; check: .section .bss.zero,"aw",@nobits
; check: .section .data.grouped,"awG",@progbits,grouped,comdat

$grouped = comdat any

@string = unnamed_addr constant [3 x i8] c"ab\00"
@wide_string = unnamed_addr constant [2 x i16] [i16 256, i16 0]
@addressed_string = constant [3 x i8] c"ab\00"
@two_strings = unnamed_addr constant [3 x i8] c"\00b\00"
@number = unnamed_addr constant double 1.5
@overaligned_number = unnamed_addr constant double 1.5, align 32
@pointer = constant ptr @string
@variable = hidden global i32 1
@zero = protected global i32 0
@per_thread = thread_local global i32 1
@zero_per_thread = thread_local global i32 0
@tentative = common global i32 0
@placed = global i32 0, section "mine"
@grouped = linkonce_odr global i32 1, comdat
@unused = external global i32
