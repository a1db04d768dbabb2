; A reference that is made of an undefined integer is null, or the checker would find a root that holds nothing.
; compile: -O2
; check: safepoint

declare void @g()
define ptr addrspace(1) @f(i1 %c, ptr addrspace(1) %a) gc "statepoint-example" {
e:
  br label %b
b:
  %u = phi i96 [ undef, %e ]
  %r = inttoptr i96 %u to ptr addrspace(1)
  br label %l
l:
  %p = phi ptr addrspace(1) [ %r, %b ], [ %a, %l ]
  call void @g()
  br i1 %c, label %l, label %x
x:
  ret ptr addrspace(1) %p
}
