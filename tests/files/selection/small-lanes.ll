; Lanes that are known to be small are multiplied as halves, and a clamp is part of packing them.
; targets: x86_64
; compile: -O2
; check: pmaddwd
; check: packssdw
; check: packuswb
; not: pmuludq
; not: pcmpgtd

define void @brighten(ptr %pixels) {
  %bytes = load <8 x i8>, ptr %pixels
  %wide = zext <8 x i8> %bytes to <8 x i32>
  %scaled = mul <8 x i32> %wide, splat (i32 19077)
  %whole = lshr <8 x i32> %scaled, splat (i32 14)
  %moved = add <8 x i32> %whole, splat (i32 -16)
  %above = call <8 x i32> @llvm.smax.v8i32(<8 x i32> %moved, <8 x i32> zeroinitializer)
  %within = call <8 x i32> @llvm.umin.v8i32(<8 x i32> %above, <8 x i32> splat (i32 255))
  %narrow = trunc <8 x i32> %within to <8 x i8>
  store <8 x i8> %narrow, ptr %pixels
  ret void
}

declare <8 x i32> @llvm.smax.v8i32(<8 x i32>, <8 x i32>)
declare <8 x i32> @llvm.umin.v8i32(<8 x i32>, <8 x i32>)
