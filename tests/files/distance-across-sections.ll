; refuse:
; check: no relocation gives the distance from `first` to `second`

@first = global i32 1, section "one"
@second = global i32 2, section "two"
@distance = global i64 sub (i64 ptrtoint (ptr @second to i64), i64 ptrtoint (ptr @first to i64))
