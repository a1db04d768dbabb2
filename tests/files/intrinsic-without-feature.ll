; targets: x86_64
; refuse:
; check: `llvm.x86.ssse3.pshuf.b.128` without the feature `ssse3`
; compile: -mattr=+ssse3
; check: pshufb

define <16 x i8> @look_up(<16 x i8> %table, <16 x i8> %indices) {
  %found = call <16 x i8> @llvm.x86.ssse3.pshuf.b.128(<16 x i8> %table, <16 x i8> %indices)
  ret <16 x i8> %found
}

declare <16 x i8> @llvm.x86.ssse3.pshuf.b.128(<16 x i8>, <16 x i8>)
