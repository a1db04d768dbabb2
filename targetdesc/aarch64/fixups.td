// Relocations, with their numbers in the ELF supplement for AArch64.

def abs64 : AddressFixup<257, 8>;
def abs32 : AddressFixup<258, 4>;
def prel64 : DistanceFixup<260, 8>;
def prel32 : DistanceFixup<261, 4>;

// A distance in words, `width` bits wide, that starts at bit `at`.
class BranchFixup<int elf, int width, int at>
  : Fixup<elf, "$sym", inst_start, Signed<!add(width, 2)>.Fits, "(v >> 2 & ((1 << " # width # ") - 1)) << " # at>;
def branch14 : BranchFixup<279, 14, 5>;
def branch19 : BranchFixup<280, 19, 5>;
def jump26 : BranchFixup<282, 26, 0>;
def call26 : BranchFixup<283, 26, 0>;

class PageFixup<int elf, string asm>
  : Fixup<elf, asm, inst_page, Signed<33>.Fits, [{ (v >> 12 & 3) << 29 | (v >> 14 & 0x7ffff) << 5 }]>;
// The offset in a page, in units of `bytes`.
class LowFixup<int elf, string asm, int bytes>
  : Fixup<elf, asm, absolute, "v.trailing_zeros() >= " # !logtwo(bytes), "(v & 0xfff) << " # !sub(10, !logtwo(bytes))>;

def page : PageFixup<275, "$sym">;
def low : LowFixup<277, ":lo12:$sym", 1>;
foreach entry = [[1, 278], [2, 284], [4, 285], [8, 286], [16, 299]] in
  let Align = entry[0] in def low#!head(entry) : LowFixup<entry[1], ":lo12:$sym", entry[0]>;

let RefersTo = its_got_entry in {
  def got_page : PageFixup<311, ":got:$sym">;
  def got_low : LowFixup<312, ":got_lo12:$sym", 8>;
}

let RefersTo = known_to_linker in {
  def tprel_got_page : PageFixup<541, ":gottprel:$sym">;
  def tprel_got_low : LowFixup<542, ":gottprel_lo12:$sym", 8>;
  def tprel_high : Fixup<549, ":tprel_hi12:$sym", absolute>;
  def tprel_low : LowFixup<551, ":tprel_lo12_nc:$sym", 1>;
  def descriptor_page : PageFixup<562, ":tlsdesc:$sym">;
  def descriptor_load : LowFixup<563, ":tlsdesc_lo12:$sym", 8>;
  def descriptor_low : LowFixup<564, ":tlsdesc_lo12:$sym", 1>;
  def descriptor_call : Fixup<569, "$sym", absolute>;
}
