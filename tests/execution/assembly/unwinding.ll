; An exception passes through frames that only `.cfi_` directives describe, in module-level and in inline assembly.
; targets: x86_64
; with: catch.cpp
; expect: caught 5
module asm ".pushsection .text.through,\22ax\22,@progbits; .globl through; .type through, @function"
module asm "through: .cfi_startproc"
module asm "pushq %rbx; .cfi_adjust_cfa_offset 8; .cfi_rel_offset %rbx, 0; xorl %ebx, %ebx"
module asm "jmp 1f; .section .text.far,\22ax\22; 2: jmp 3f; .previous; 1: jmp 2b; 3:"
module asm "callq inner; popq %rbx; .cfi_def_cfa %rsp, 8; .cfi_restore %rbx; ret"
module asm ".cfi_endproc; .size through, . - through; .popsection"
module asm "interrupted: .cfi_startproc; .cfi_signal_frame; .cfi_undefined %rip; ud2; .cfi_endproc"
module asm ".globl entry; .set entry, through"

declare void @thrower()

define void @inner() naked uwtable {
  call void asm sideeffect "subq $$24, %rsp; .cfi_def_cfa_offset 32; callq ${0:P}; ud2", "X"(ptr @thrower)
  unreachable
}
