// The record that ties a description together. A description has exactly one.

// A name for -mcpu and "target-cpu".
class Cpu<string name, list<Feature> features> {
  string Name = name;
  list<Feature> Features = features;
}

// A section of build attributes, which tell tools what an object needs. Assembly text leaves them to AsmPreamble.
class BuildAttribute<int tag, string value> {
  int Tag = tag;
  string Value = value;
}
class BuildAttributes<string vendor, list<BuildAttribute> entries> {
  string Vendor = vendor;           // The section is .VENDOR.attributes.
  list<BuildAttribute> Entries = entries;
}

// Every field without a default has to be set.
class Target<string triple, list<string> names> {
  string Triple = triple;           // Also the prefix of its GNU tools.
  list<string> Names = names;       // What a triple may start with, and what -march takes.
  string Emulator;
  int ElfMachine;
  int ElfFlags = 0;
  BuildAttributes Attributes = ?;
  string Abi = ?;                   // A module whose "target-abi" flag names another is refused.
  list<string> AsmPreamble = [];
  string AsmComment = "#";

  list<Feature> DefaultFeatures = [];
  list<Feature> RequiredFeatures = [];  // Those of them that no instruction asks for. Turning one off is an error.
  list<Reg> Reserved;               // Never allocated. The frame pointer is reserved only where it is used.
  Reg ZeroRegister = ?;             // Stands for the constant 0 in any operand whose class lists it.
  Convention C;                     // Other conventions are found by their names.
  VaList Varargs;
  Frame Stack;
  PatchRules Patching;
  AsmRules Assembly = NoAssemblyOperands;
  list<Reg> ExceptionRegs;          // Where a landing pad finds the exception and its selector.

  Inst Jump;                        // (ins FIXUP:$block)
  list<Inst> Nops;                  // Padding takes the longest that fits.
  // What `br_if`, `set` and `select` can ask after `fcmp`. The rest are made by swapping operands, or from two.
  list<Condition> FloatConditions;
  string QuadMode = "tf";           // What libgcc calls f128 in the names of its routines.
  // Gives two old words from (address, two expected words, two new ones). Without it, such atomics go to libatomic.
  Inst CompareExchangePair = ?;
  list<Intrinsic> Intrinsics = [];
  // With these, C passes a vector of more than 128 bits in one register. Cairn can't, so it refuses to pass one.
  list<Feature> WideVectorFeatures = [];
  list<int> SpecialAddressSpaces = [];  // Are more than plain memory to LLVM, so an access to them is refused.
  int FunctionAlign = 16;
  int LoopAlign = 16;
  int InstAlign = 1;

  // Relocations in data. A jump table's entries are 32-bit distances from its start.
  Fixup Absolute64;
  Fixup Absolute32;
  Fixup Relative32;
  Fixup Relative64 = ?;
  Fixup ThreadOffset64 = ?;         // For debuggers: where a thread-local variable is in its module's block,
  int ThreadOffsetBias = 0;         // less this.
}
