// Relocations, with their numbers in the RISC-V ELF psABI.

def abs64 : AddressFixup<2, 8>;
def abs32 : AddressFixup<1, 4>;
def pcrel32 : DistanceFixup<57, 4>;

// Each format of branch scatters the bits of its distance in a way of its own.
class Distance<int elf, int width, code patch> : Fixup<elf, "$sym", inst_start, Signed<width>.Fits, patch>;
def branch13 : Distance<16, 13, [{
  (v >> 12 & 1) << 31 | (v >> 5 & 63) << 25 | (v >> 1 & 15) << 8 | (v >> 11 & 1) << 7
}]>;
def jump21 : Distance<17, 21, [{
  (v >> 20 & 1) << 31 | (v >> 1 & 1023) << 21 | (v >> 11 & 1) << 20 | (v >> 12 & 255) << 12
}]>;
let Bytes = 2 in {
  def branch9 : Distance<44, 9, [{
    (v >> 8 & 1) << 12 | (v >> 3 & 3) << 10 | (v >> 6 & 3) << 5 | (v >> 1 & 3) << 3 | (v >> 5 & 1) << 2
  }]>;
  def jump12 : Distance<45, 12, [{
    (v >> 11 & 1) << 12 | (v >> 4 & 1) << 11 | (v >> 8 & 3) << 9 | (v >> 10 & 1) << 8
      | (v >> 6 & 1) << 7 | (v >> 7 & 1) << 6 | (v >> 1 & 7) << 3 | (v >> 5 & 1) << 2
  }]>;
}

// The low twelve bits of a distance are signed, so the upper twenty are rounded.
defvar UpperFits = [{ (-0x8000_0800..0x7fff_f800).contains(&v) }];
let Bytes = 8 in
  def call32 : Fixup<19, "$sym", inst_start, UpperFits, [{ (v + 0x800) & 0xffff_f000 | (v & 0xfff) << 52 }]>;

class Upper<int elf, string name, FixupOrigin origin = inst_start>
  : Fixup<elf, "%"#name#"($sym)", origin, UpperFits, [{ (v + 0x800) & 0xffff_f000 }]>;
class Lower<int elf, string name, FixupOrigin origin, code patch = [{ (v & 0xfff) << 20 }]>
  : Fixup<elf, "%"#name#"($sym)", origin, [{ true }], patch>;

def pcrel_high : Upper<23, "pcrel_hi">;
def pcrel_low : Lower<24, "pcrel_lo", paired_label>;
def pcrel_low_store : Lower<25, "pcrel_lo", paired_label, [{ (v >> 5 & 127) << 25 | (v & 31) << 7 }]>;
let RefersTo = its_got_entry in def got_high : Upper<20, "got_pcrel_hi">;
let RefersTo = known_to_linker in {
  def tls_got_high : Upper<21, "tls_ie_pcrel_hi">;
  def tls_index_high : Upper<22, "tls_gd_pcrel_hi">;
  def tprel_high : Upper<29, "tprel_hi", absolute>;
  def tprel_low : Lower<30, "tprel_lo", absolute>;
}
