; Every kind of global, with its options and attributes.

source_filename = "gr\C3\B6\C3\9Fe.c"
target triple = "x86_64-unknown-linux-gnu"

module asm "first:"
module asm "\09.ascii \22second\22"

%opaque = type opaque
%"outer struct" = type <{ i8, %inner }>
%inner = type {
  i64
}

$shared = comdat any
$"other group" = comdat nodeduplicate

@declared = external global %opaque
@maybe = extern_weak hidden global i32
@private = private unnamed_addr constant i8 1, align 64
@internal = internal local_unnamed_addr global %"outer struct" zeroinitializer, section ".data.mine"
@shared = linkonce_odr dso_local global ptr @later, comdat
@weak = weak protected global i32 2, comdat($"other group")
@common = common global i32 0
@elsewhere = available_externally global i32 3
@general = thread_local global i32 0
@fast = thread_local(localexec) global i32 0
@heap = addrspace(1) externally_initialized global i32 0
@"with space" = global ptr addrspace(1) @heap "bss-section"="mine"
@later = weak_odr global ptr @alias
@llvm.used = appending global [1 x ptr] [ptr @private], section "llvm.metadata"

@alias = hidden alias i8, ptr getelementptr (i8, ptr @internal, i64 1)
@chosen = ifunc void (), ptr @resolve

define internal ptr @resolve() {
  ret ptr @options
}

define linkonce preserve_mostcc void @options() unnamed_addr section ".text.mine" comdat($shared) align 32
    gc "statepoint-example" prefix i32 7 prologue [2 x i8] c"\90\90" {
  ret void
}

declare noalias nonnull align 16 ptr @pointers(ptr nest, ptr swiftself, ptr swiftasync, ptr swifterror, ptr returned)
declare void @memory(ptr sret(%inner), ptr byref(i8) readnone, ptr captures(none) readonly, ptr writeonly)
declare zeroext i1 @integers(i8 signext noundef, i32 inreg, [2 x double] alignstack(8))

declare void @first() #0
declare void @second() #1
declare void @third() #2

attributes #0 = { alwaysinline cold convergent inlinehint minsize nobuiltin nocf_check noduplicate memory(read) ssp }
attributes #1 = { hot naked noimplicitfloat noinline nomerge noredzone noreturn nounwind nonlazybind optnone sspreq
                  null_pointer_is_valid memory(write) alignstack=32 "bare" "frame-pointer"="all" }
attributes #2 = { optsize presplitcoroutine returns_twice safestack sanitize_address shadowcallstack sspstrong strictfp
                  speculative_load_hardening uwtable willreturn fn_ret_thunk_extern coro_elide_safe memory(none) }

!llvm.module.flags = !{!0, !1, !2}
!0 = !{i32 8, !"PIC Level", i32 2}
!1 = !{i32 1, !"target-abi", !"lp64d"}
!2 = !{i32 1, !"zero", i32 0}
