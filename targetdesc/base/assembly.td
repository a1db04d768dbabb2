// Inline and module assembly. Instructions are read by their own Asm strings; this is all that those don't say.

// Registers that can hold the same values.
class AsmBank<RegClass registers, list<int> viewsBySize, list<string> modifiers> {
  RegClass Registers = registers;
  list<int> ViewsBySize = viewsBySize;    // How `$0` spells a value of 1, 2, 4, 8 and 16 bytes.
  list<string> Modifiers = modifiers;     // For each view, the letter that asks for it, as in `${0:k}`.
}

// The codes of constraints. `i`, `n`, `s`, `m`, `o`, `p`, `g`, `X`, digits and `{register}` need no record. Of several
// records with one code, the first whose registers hold the operand's type is taken.
class AsmRegisters<string name, RegClass registers> {
  string Name = name;
  RegClass Registers = registers;
}
class AsmImmediate<string name, Imm values> {
  string Name = name;
  Imm Values = values;
}

// A name for `{register}` that is no view.
class AsmName<string name, Reg register, bit clobberOnly = false> {
  string Name = name;
  Reg Register = register;
  bit ClobberOnly = clobberOnly;
}

// How `${0:letter}` spells each sort of operand, or `$0` if the letter is empty. `{}` is the number or the register.
class AsmModifier<string letter> {
  string Letter = letter;
  string Register = ?;
  string Immediate = ?;
  string Memory = ?;
}

// A statement that stands for one or more others. `$0` to `$9` match any operand, and the last all that is left.
class AsmAlias<string written, string meant> {
  string Written = written;
  string Meant = meant;
}

// An ending that a mnemonic may do without if only one suits the operands. Immediates wrap around at its size.
class AsmSuffix<string letter, int width, string keyword> {
  string Letter = letter;
  int Width = width;
  string Keyword = keyword;               // What the second dialect writes before an address instead.
}

// A fixup that an instruction takes in place of its immediate, or of its usual fixup.
class AsmFixup<Inst instruction, Fixup kind> {
  Inst Instruction = instruction;
  Fixup Kind = kind;
}

// A second dialect, which has the operands in the opposite order and addresses as sums in square brackets.
class AsmDialect<string registerPrefix, string immediatePrefix> {
  string RegisterPrefix = registerPrefix;   // What it leaves out.
  string ImmediatePrefix = immediatePrefix;
  list<AsmModifier> Modifiers = [];
  string Enter;                             // The directives that switch to it and back.
  string Leave;
  // Its addresses in the first dialect.
  string Based;
  string Indexed;
}

// An intrinsic that is a piece of inline assembly. Its name has neither `llvm.` nor types.
class AsmIntrinsic<string name, list<string> lines, string constraints> {
  string Name = name;
  list<string> Lines = lines;
  string Constraints = constraints;
  bit UsesStack = false;                  // It may write below the stack pointer.
}

class AsmRules {
  list<AsmBank> Banks = [];
  list<AsmRegisters> Classes = [];
  list<AsmImmediate> Immediates = [];
  list<string> MemoryCodes = [];          // An operand in memory is addressed by one register.
  bit AddressesSlots = false;             // That register is always the base of an address, so the frame's can do.
  list<AsmName> Names = [];
  list<string> Unsaved = [];              // Registers that a function has to preserve, but that no frame has room for.
  list<string> Stacked = [];              // Registers from the top of the stack of `put_result`, each with its prefix.
  list<AsmModifier> Modifiers = [];
  int Variant = 0;                        // Which of `$(a$|b$)` counts. The second dialect takes the next.
  string ReadFlag = ?;                    // For `={@ccCOND}`: sets the lowest bit of operand `$n` if `$c` holds.
  Inst SetNumber = ?;                     // (outs register), (ins immediate): for telling which label was reached.

  list<AsmAlias> Aliases = [];
  list<AsmSuffix> Suffixes = [];
  list<string> ShortAddresses = [];       // Spellings of any mode that leave out a $disp of 0 or a $scale of 1.
  list<AsmFixup> Fixups = [];
  string Optional = "";                   // Punctuation that may be left out.
  AsmDialect Dialect = ?;
  int WordBytes = 4;                      // The size of `.word`.
  bit AlignCountsBytes = false;           // Otherwise `.align` is `.p2align`.
  list<string> Ignored = [];              // The starts of directives that only allow more instructions.

  list<AsmIntrinsic> Intrinsics = [];
}
def NoAssemblyOperands : AsmRules;

class RegisterModifier<string letter, string text> : AsmModifier<letter> { let Register = text; }
class ImmediateModifier<string letter, string text> : AsmModifier<letter> { let Immediate = text; }
class MemoryModifier<string letter, string text> : AsmModifier<letter> { let Memory = text; }
