; What the JIT's linker has to get right in one module: a constructor, tables, constants, calls of each kind, and a C++
; exception that crosses a frame.

@_ZTIl = external constant ptr
@scale = internal global double 0.0
@handlers = internal constant [2 x ptr] [ptr @raise, ptr @labs]
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]

declare i64 @labs(i64)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
declare i32 @__gxx_personality_v0(...)

define internal void @start() {
  store double 2.5, ptr @scale
  ret void
}

define internal i64 @raise(i64 %n) {
  %object = call ptr @__cxa_allocate_exception(i64 8)
  store i64 %n, ptr %object
  call void @__cxa_throw(ptr %object, ptr @_ZTIl, ptr null)
  unreachable
}

define internal i64 @dispatch(i64 %index, i64 %n) {
  %entry = getelementptr ptr, ptr @handlers, i64 %index
  %handler = load ptr, ptr %entry
  %result = call i64 %handler(i64 %n)
  ret i64 %result
}

define i64 @f(i64 %n) personality ptr @__gxx_personality_v0 {
  switch i64 %n, label %other [
    i64 0, label %try
    i64 1, label %try
    i64 2, label %scaled
    i64 3, label %three
    i64 4, label %four
    i64 5, label %tail
  ]
try:
  %returned = invoke i64 @dispatch(i64 %n, i64 -40) to label %done unwind label %catch
done:
  ret i64 %returned
catch:
  %pad = landingpad { ptr, i32 } catch ptr @_ZTIl
  %exception = extractvalue { ptr, i32 } %pad, 0
  %object = call ptr @__cxa_begin_catch(ptr %exception)
  %thrown = load i64, ptr %object
  call void @__cxa_end_catch()
  ret i64 %thrown
scaled:
  %scale = load double, ptr @scale
  %product = fmul double %scale, 4.4e3
  %whole = fptosi double %product to i64
  ret i64 %whole
three:
  ret i64 33
four:
  ret i64 44
tail:
  %magnitude = tail call i64 @labs(i64 -55)
  ret i64 %magnitude
other:
  ret i64 0
}
