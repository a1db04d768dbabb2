; targets: x86_64
; refuse: -O2
; check: an access to address space 256 is not supported
define <2 x i32> @f(<2 x ptr addrspace(256)> %pointers, <2 x i1> %mask) {
  %lanes = call <2 x i32> @llvm.masked.gather(<2 x ptr addrspace(256)> %pointers, <2 x i1> %mask, <2 x i32> poison)
  ret <2 x i32> %lanes
}
