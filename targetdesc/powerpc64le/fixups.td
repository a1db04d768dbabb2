// Relocations, with their numbers in the ELFv2 ABI.

def addr64 : AddressFixup<38, 8>;
def addr32 : AddressFixup<1, 4>;
def rel64 : DistanceFixup<44, 8>;
def rel32 : DistanceFixup<26, 4>;

def rel14 : Fixup<11, "$sym", inst_start, simm16.Fits, [{ v & 0xfffc }]>;
class LongBranch : Fixup<10, "$sym", inst_start, Signed<26>.Fits, [{ v & 0x3ff_fffc }]>;
def rel24 : LongBranch;
// A callee that is known to have the caller's TOC.
let DefinedHere = true in def local_rel24 : LongBranch;
// Assemblers take a `tlsgd_marker` after no other name.
let Asm = "__tls_get_addr" in def tls_lookup : LongBranch;

// The two halves of a 32-bit distance.
let Bytes = 2 in {
  class High<int elf, string asm, FixupOrigin origin>
    : Fixup<elf, asm#"@ha", origin, [{ (-0x8000_8000..0x7fff_8000).contains(&v) }], [{ (v + 0x8000) >> 16 & 0xffff }]>;
  class LowHalf<int elf, string asm, FixupOrigin origin> : Fixup<elf, asm#"@l", origin, [{ true }], [{ v & 0xffff }]>;
}

def relative_high : High<252, "($sym-.)", inst_start>;
def relative_low : LowHalf<250, "($sym-.)", inst_start>;
def toc_high : High<50, "$sym@toc", toc_pointer>;
def toc_low : LowHalf<48, "$sym@toc", toc_pointer>;
let Align = 4 in def toc_low4 : LowHalf<64, "$sym@toc", toc_pointer>;

let RefersTo = its_got_entry in {
  def got_high : High<17, "$sym@got", toc_pointer>;
  def got_low : LowHalf<59, "$sym@got", toc_pointer>;
}

let RefersTo = known_to_linker in {
  def tprel_high : High<72, "$sym@tprel", absolute>;
  def tprel_low : LowHalf<70, "$sym@tprel", absolute>;
  def got_tprel_high : High<90, "$sym@got@tprel", toc_pointer>;
  def got_tprel_low : LowHalf<88, "$sym@got@tprel", toc_pointer>;
  def tls_marker : Fixup<67, "$sym@tls", absolute>;
  def got_tlsgd_high : High<82, "$sym@got@tlsgd", toc_pointer>;
  def got_tlsgd_low : LowHalf<80, "$sym@got@tlsgd", toc_pointer>;
  def tlsgd_marker : Fixup<107, "$sym@tlsgd", absolute>;
  let Bytes = 8 in def dtprel64 : Fixup<78, "$sym@dtprel", absolute>;
}
