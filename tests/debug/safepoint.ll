; Two references and two numbers around a safepoint, described by the calls that LLVM had before debug records.

@old = global i64 1
@new = global i64 2

define void @collect() noinline "gc-leaf-function" {
  ret void
}

define i64 @managed(ptr addrspace(1) %kept, ptr addrspace(1) %dead, i64 %a, i64 %b) gc "statepoint-example" !dbg !4 {
  call void @llvm.dbg.value(metadata ptr addrspace(1) %kept, metadata !6, metadata !DIExpression()), !dbg !11
  call void @llvm.dbg.value(metadata ptr addrspace(1) %dead, metadata !7, metadata !DIExpression()), !dbg !11
  call void @llvm.dbg.value(metadata !DIArgList(i64 %a, i64 %b), metadata !8,
      metadata !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_minus, DW_OP_stack_value)), !dbg !11
  call void @allocate(), !dbg !11
  %first = load volatile i64, ptr addrspace(1) %dead, !dbg !11
  call void @allocate(), !dbg !12
  %second = load volatile i64, ptr addrspace(1) %kept, !dbg !12
  %product = mul i64 %a, %b, !dbg !12
  %result = add i64 %second, %product, !dbg !12
  ret i64 %result, !dbg !12
}

define void @allocate() noinline {
  call void @collect()
  ret void
}

define i32 @main() {
  %object = addrspacecast ptr @old to ptr addrspace(1)
  %result = call i64 @managed(ptr addrspace(1) %object, ptr addrspace(1) %object, i64 10, i64 3)
  %status = trunc i64 %result to i32
  ret i32 %status
}

declare void @llvm.dbg.value(metadata, metadata, metadata)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "managed.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "managed", file: !1, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!6 = !DILocalVariable(name: "kept", scope: !4, type: !10)
!7 = !DILocalVariable(name: "dead", scope: !4, type: !10)
!8 = !DILocalVariable(name: "difference", scope: !4, type: !9)
!9 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!10 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !9, size: 64)
!11 = !DILocation(line: 2, scope: !4)
!12 = !DILocation(line: 3, scope: !4)
