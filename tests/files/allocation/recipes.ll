; A constant is made again after a call, and a stack argument is read from its own place. Neither is stored.
; targets: x86_64
; compile: -O2
; check: callq work
; not: # spill
; stats: values rematerialised
; stats: stack arguments left in their homes
; stats: dead definitions removed

declare void @work(double)

define void @again(<2 x double> %a, <2 x double> %b, <2 x double> %c, <2 x double> %d, <2 x double> %e, <2 x double> %f,
                   <2 x double> %g, <2 x double> %h, double %stacked) {
  call void @work(double 2.5)
  call void @work(double %stacked)
  call void @work(double 2.5)
  call void @work(double %stacked)
  ret void
}
