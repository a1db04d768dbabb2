// Conditional branches for targets whose only long branch is the unconditional one.

// Defines a branch that, out of `range`, becomes the opposite branch around `jump`. Its operands are the condition $c,
// those that it `tests`, and $target. NAME_near is the same branch for macros, whose own labels are always in range.
multiclass RelaxedBranch<Choices conditions, dag tests, Fixup range, Inst jump, string asm, dag body,
                         dag pattern = (none)> {
  defvar Inputs = !con((ins conditions:$c), tests, (ins range:$target));
  def _near : Inst<(outs), Inputs, asm, body>;

  defvar Near = !cast<Inst>(NAME#"_near");
  defvar Tested = !dag(Near, ?, !foreach(n, !range(!size(tests)), !getdagname(tests, n)));
  defvar LongRange = !getdagarg<Fixup>(jump.Ins, 0);
  def _far : Macro<(outs), Inputs,
                   (seq !con((Near (opposite $c)), Tested, (Near $skip)), (jump (LongRange $target)), (label $skip))>;

  let Relaxed = !cast<Inst>(NAME#"_far") in def "" : Inst<(outs), Inputs, asm, body, pattern>;
}
