; refuse:
; check: the gc strategy "ocaml" is not supported

define void @f() gc "ocaml" {
  ret void
}
