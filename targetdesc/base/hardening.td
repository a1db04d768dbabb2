// Protections that the IR can ask for. A target has a pattern for `stack_guard` if its C library keeps the stack
// protector's secret elsewhere than in `__stack_chk_guard`.

// "probe-stack": no page of the stack is passed over without being touched.
class Probing<Inst descend, Reg limit> {
  // (ins register): moves the stack pointer there. It touches the stack every 4096 bytes on the way, and at the end.
  Inst Descend = descend;
  Reg Limit = limit;                // Free for that in a prologue.
}

// Marks on the places that an indirect branch may reach.
class BranchMarks<string askedBy, Inst atEntry, Inst atLabel> {
  string AskedBy = askedBy;         // The name of a function attribute or a module flag.
  Inst AtEntry = atEntry;
  Inst AtLabel = atLabel;
}

// "sign-return-address". The instructions run while the stack pointer is the CFA.
class ReturnSigning<Inst sign, Inst authenticate, int unwindOpcode, string directive> {
  Inst Sign = sign;
  Inst Authenticate = authenticate;
  int UnwindOpcode = unwindOpcode;  // The call frame instruction that follows each of the two.
  string Directive = directive;     // The same in assembly text.
}

// A bit in .note.gnu.property, which is set if the module has the flag. Types count from GNU_PROPERTY_LOPROC.
class Property<string flag, int type, int mask> {
  string Flag = flag;
  int PropertyType = type;
  int Mask = mask;
}

class Hardening<Probing probes> {
  Probing Probes = probes;
  BranchMarks Marks = ?;
  ReturnSigning Signing = ?;
  list<Property> Properties = [];
}
