// The extensions for ciphers, hashes and checksums, and their intrinsics.

let Needs = [AES] in {
  def AESENC : Updating<"aesenc", VR, VR, Sse<0x66, 0x0F38DC>.Body>;
  def AESENCLAST : Updating<"aesenclast", VR, VR, Sse<0x66, 0x0F38DD>.Body>;
  def AESDEC : Updating<"aesdec", VR, VR, Sse<0x66, 0x0F38DE>.Body>;
  def AESDECLAST : Updating<"aesdeclast", VR, VR, Sse<0x66, 0x0F38DF>.Body>;
  def AESIMC : Producing<"aesimc", VR, VR, Sse<0x66, 0x0F38DB>.Body>;
  def AESKEYGENASSIST : WithImmediate<"aeskeygenassist", VR, VR, Sse<0x66, 0x0F3ADF>.Body>;
}
let Needs = [PCLMUL] in def PCLMULQDQ : UpdatingWithImmediate<"pclmulqdq", VR, VR, Sse<0x66, 0x0F3A44>.Body>;

let Needs = [SHA] in {
  def SHA1NEXTE : Updating<"sha1nexte", VR, VR, Sse<0, 0x0F38C8>.Body>;
  def SHA1MSG1 : Updating<"sha1msg1", VR, VR, Sse<0, 0x0F38C9>.Body>;
  def SHA1MSG2 : Updating<"sha1msg2", VR, VR, Sse<0, 0x0F38CA>.Body>;
  def SHA1RNDS4 : UpdatingWithImmediate<"sha1rnds4", VR, VR, Sse<0, 0x0F3ACC>.Body>;
  def SHA256RNDS2 : WithXmm0<"sha256rnds2", 0, 0x0F38CB>;
  def SHA256MSG1 : Updating<"sha256msg1", VR, VR, Sse<0, 0x0F38CC>.Body>;
  def SHA256MSG2 : Updating<"sha256msg2", VR, VR, Sse<0, 0x0F38CD>.Body>;
}

let Needs = [GFNI] in {
  def GF2P8MULB : Updating<"gf2p8mulb", VR, VR, Sse<0x66, 0x0F38CF>.Body>;
  def GF2P8AFFINEQB : UpdatingWithImmediate<"gf2p8affineqb", VR, VR, Sse<0x66, 0x0F3ACE>.Body>;
  def GF2P8AFFINEINVQB : UpdatingWithImmediate<"gf2p8affineinvqb", VR, VR, Sse<0x66, 0x0F3ACF>.Body>;
}

let Needs = [CRC32] in foreach s = AllSizes in {
  defvar sum = !if(s.RexW, GR64, GR32);
  defvar body = (seq Bytes<s.Prefix>.Unless0, SlashR<0xF2, s.RexW, !add(0x0F38F0, s.OpcodeBit)>.Body);
  def CRC32_#s.Width : Updating<"crc32"#s.Suffix, sum, s.Regs, body>;
}

class ByMnemonic<string prefix, list<string> names, list<string> suffixes = [""]> {
  list<Intrinsic> All = !listflatten(!foreach(name, names, !foreach(suffix, suffixes,
    X86<prefix # name # suffix, !cast<Inst>(!toupper(name))>)));
}
defvar CryptographicIntrinsics = !listconcat(
  ByMnemonic<"aesni.", ["aesenc", "aesenclast", "aesdec", "aesdeclast"], ["", ".256", ".512"]>.All,
  ByMnemonic<"aesni.", ["aesimc", "aeskeygenassist"]>.All,
  ByMnemonic<"", ["pclmulqdq"], ["", ".256", ".512"]>.All,
  ByMnemonic<"", ["sha1nexte", "sha1msg1", "sha1msg2", "sha1rnds4", "sha256rnds2", "sha256msg1", "sha256msg2"]>.All,
  ByMnemonic<"v", ["gf2p8mulb", "gf2p8affineqb", "gf2p8affineinvqb"], [".128", ".256", ".512"]>.All,
  !foreach(s, AllSizes, X86<"sse42.crc32." # !if(s.RexW, "64.", "32.") # s.Width, Of<"CRC32_", s>.I>));
