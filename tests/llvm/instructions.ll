; Every instruction, with its flags and options.

target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"

%pair = type { i32, [3 x i16] }

declare i32 @personality(...)
declare i32 @printf(ptr, ...)
declare fastcc signext i8 @narrow(i8 zeroext, ptr byval(%pair) align 4)
declare void @may_throw()

define i64 @integers(i64 %a, i64 %b) {
  %add = add nuw nsw i64 %a, %b
  %sub = sub nsw i64 %add, -1
  %mul = mul nuw i64 %sub, 9223372036854775807
  %udiv = udiv exact i64 %mul, -9223372036854775808
  %sdiv = sdiv i64 %udiv, %b
  %urem = urem i64 %sdiv, %b
  %srem = srem i64 %urem, %b
  %shl = shl nuw i64 %srem, 3
  %lshr = lshr exact i64 %shl, 2
  %ashr = ashr i64 %lshr, 1
  %and = and i64 %ashr, %a
  %or = or disjoint i64 %and, 1
  %xor = xor i64 %or, %b
  %less = icmp samesign ult i64 %xor, %a
  %chosen = select i1 %less, i64 7, i64 8
  %frozen = freeze i64 %chosen
  ret i64 %frozen
}

define double @floats(double %a, double %b) {
  %add = fadd fast double %a, 1.5e+3
  %sub = fsub nnan ninf double %add, %b
  %mul = fmul reassoc contract double %sub, %b
  %div = fdiv arcp afn double %mul, %b
  %rem = frem double %div, %b
  %neg = fneg nsz double %rem
  %unordered = fcmp nnan ule double %neg, %a
  %chosen = select nsz i1 %unordered, double %a, double -0.0
  %root = call afn double @llvm.sqrt.f64(double %chosen)
  ret double %root
}

define ptr addrspace(1) @casts(i59 %odd) {
  %trunc = trunc nuw i59 %odd to i24
  %zext = zext nneg i24 %trunc to i32
  %sext = sext i32 %zext to i200
  %signed = sitofp i200 %sext to x86_fp80
  %narrow = fptrunc x86_fp80 %signed to half
  %wide = fpext half %narrow to fp128
  %whole = fptoui fp128 %wide to i32
  %unsigned = uitofp nneg i32 %whole to double
  %back = fptosi double %unsigned to i64
  %lanes = bitcast i64 %back to <2 x float>
  %pointer = inttoptr i64 %back to ptr
  %address = ptrtoint ptr %pointer to i16
  %reference = addrspacecast ptr %pointer to ptr addrspace(1)
  ret ptr addrspace(1) %reference
}

define <3 x i8> @vectors(<4 x i8> %a, <2 x ptr> %bases, i32 %lane) {
  %element = extractelement <4 x i8> %a, i32 %lane
  %inserted = insertelement <4 x i8> <i8 1, i8 poison, i8 3, i8 4>, i8 %element, i64 1
  %mask = icmp sgt <4 x i8> %inserted, splat (i8 5)
  %merged = select <4 x i1> %mask, <4 x i8> %a, <4 x i8> zeroinitializer
  %fields = getelementptr %pair, <2 x ptr> %bases, <2 x i64> <i64 1, i64 2>, i32 1
  %shuffled = shufflevector <4 x i8> %merged, <4 x i8> undef, <3 x i32> <i32 7, i32 poison, i32 0>
  ret <3 x i8> %shuffled
}

define %pair @aggregates(i16 %x) {
  %filled = insertvalue %pair { i32 1, [3 x i16] [i16 2, i16 3, i16 4] }, i16 %x, 1, 2
  %array = extractvalue %pair %filled, 1
  %byte = extractvalue [2 x i8] c"ab", 1
  ret %pair %filled
}

define void @memory(ptr %p, i64 %count) {
  %one = alloca %pair, align 8
  %many = alloca i8, i64 %count, align 4096
  %field = getelementptr inbounds nuw %pair, ptr %one, i64 0, i32 1, i64 %count
  %plain = load i16, ptr %field
  store volatile i16 %plain, ptr %many, align 1
  %acquired = load atomic volatile i32, ptr %p syncscope("singlethread") acquire, align 4
  store atomic i32 %acquired, ptr %p release, align 16
  %old = atomicrmw volatile umax ptr %p, i32 7 acq_rel
  %sum = atomicrmw fadd ptr %p, float 1.0 monotonic, align 8
  %swapped = cmpxchg weak ptr %p, ptr null, ptr %one seq_cst acquire
  fence syncscope("singlethread") seq_cst
  %argument = va_arg ptr %p, i64
  ret void
}

define i32 @control(i32 %n) {
entry:
  br label %head
latch:
  %next = add i32 %later, 1
  br i1 true, label %head, label %done, !prof !0
head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %later = mul i32 %i, 3
  switch i32 %later, label %latch [
    i32 -1, label %done
    i32 5, label %done
    i32 6, label %never
  ], !prof !1
never:
  unreachable
done:
  %result = phi i32 [ %next, %latch ], [ 4, %head ], [ 4, %head ]
  %lanes = phi <2 x i8> [ poison, %latch ], [ <i8 1, i8 2>, %head ], [ <i8 1, i8 2>, %head ]
  ret i32 %result
}

define i32 @calls(ptr %callee) personality ptr @personality {
entry:
  %small = notail call fastcc signext i8 @narrow(i8 zeroext 1, ptr byval(%pair) align 4 %callee)
  tail call cc 77 void %callee() cold "key"="value"
  call void @may_throw() [ "deopt"(i32 1, i8 %small), "gc-transition"() ]
  %sp = call i64 @llvm.read_register.i64(metadata !2)
  %both = call { i32, i32 } asm sideeffect alignstack "# \22$0\22\0A", "=r,=&r,r,~{memory}"(i8 %small)
  %printed = invoke i32 (ptr, ...) @printf(ptr null, double 1.0) to label %next unwind label %pad
next:
  %count = phi i32 [ %printed, %entry ]
  callbr void asm "", "!i"() to label %end [label %jumped]
jumped:
  ret i32 0
end:
  ret i32 %count
pad:
  %exception = landingpad { ptr, i32 } cleanup catch ptr null filter [1 x ptr] [ptr @may_throw]
  resume { ptr, i32 } %exception
}

define i32 @forward(ptr %format, ...) {
  %result = musttail call i32 (ptr, ...) @printf(ptr %format, ...)
  ret i32 %result
}

declare double @llvm.sqrt.f64(double)
declare i64 @llvm.read_register.i64(metadata)

!0 = !{!"branch_weights", i32 4000000000, i32 1}
!1 = !{!"branch_weights", i32 1, i32 2, i32 3, i32 0}
!2 = !{!"sp"}
