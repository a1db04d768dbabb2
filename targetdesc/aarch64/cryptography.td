// The extensions for ciphers, hashes and checksums, and their intrinsics.

class AesStep<string name, int opcode, dag kept = (ins)>
  : Neon<(outs B16.R:$d), !con(kept, (ins B16.R:$n)), name#" $d.16b, $n.16b", 0, (cat 0b0010100, (u5 opcode), 0b10),
         (none)>;
let Needs = [AES] in {
  def AESE : AesStep<"aese", 4, Accumulator>;
  def AESD : AesStep<"aesd", 5, Accumulator>;
  def AESMC : AesStep<"aesmc", 6>;
  def AESIMC : AesStep<"aesimc", 7>;
  def PMULL_D2 : Neon<(outs D2.R:$d), (ins D2.R:$n, D2.R:$m), "pmull $d.1q, $n.1d, $m.1d", 0,
                      (cat 0b111, (u5 $m), 0b111000), (none), 0>;
  def PMULL_WORDS : Macro<(outs D2.R:$d, D2.R:$t), (ins GPR64:$a, GPR64:$b),
                          (seq (FMOV_toD $d, $a), (FMOV_toD $t, $b), (PMULL_D2 $d, $d, $t))>;
}

class ShaRound<string asm, RegClass state, RegClass source, int opcode>
  : Neon<(outs state:$d), (ins (tied $a, $d), source:$n, S4.R:$m), asm#", $m.4s", 0,
         (cat 0b000, (u5 $m), 0b0, (u3 opcode), 0b00), (none), 1, 0b11110>;
class ShaStep<string asm, RegClass regs, int opcode, dag kept>
  : Neon<(outs regs:$d), !con(kept, (ins regs:$n)), asm, 0, (cat 0b0010100, (u5 opcode), 0b10), (none), 1, 0b11110>;
let Needs = [SHA2] in {
  foreach n = !range(3) in {
    defvar name = "sha1" # !substr("cpm", n, 1);
    def !toupper(name)#_ROUNDS : ShaRound<name#" $d, $n", FPR128, FPR32, n>;
    def !toupper(name) : Macro<(outs S4.R:$d, (early FPR32:$t)), (ins (tied $a, $d), GPR32:$e, S4.R:$m),
                               (seq (FMOV_toS $t, $e), (!cast<Inst>(!toupper(name)#"_ROUNDS") $d, $d, $t, $m))>;
  }
  def SHA1H_ROTATION : ShaStep<"sha1h $d, $n", FPR32, 0, (ins)>;
  def SHA1H : Macro<(outs GPR32:$d, FPR32:$t), (ins GPR32:$a),
                    (seq (FMOV_toS $t, $a), (SHA1H_ROTATION $t, $t), (FMOV_fromS $d, $t))>;
  def SHA1SU0 : ShaRound<"sha1su0 $d.4s, $n.4s", S4.R, S4.R, 3>;
  def SHA1SU1 : ShaStep<"sha1su1 $d.4s, $n.4s", S4.R, 1, Accumulator>;
  def SHA256H : ShaRound<"sha256h $d, $n", FPR128, FPR128, 4>;
  def SHA256H2 : ShaRound<"sha256h2 $d, $n", FPR128, FPR128, 5>;
  def SHA256SU0 : ShaStep<"sha256su0 $d.4s, $n.4s", S4.R, 2, Accumulator>;
  def SHA256SU1 : ShaRound<"sha256su1 $d.4s, $n.4s", S4.R, S4.R, 6>;
}

class Sha3<RegClass result, dag inputs, string asm, dag fields>
  : Inst<(outs result:$d), inputs, asm, (cat 0b11001110, fields, (u5 $n), (u5 $d))>;
class Sha512Round<string asm, RegClass regs, int opcode, dag kept = Accumulator>
  : Sha3<regs, !con(kept, (ins regs:$n, D2.R:$m)), asm#", $m.2d", (cat 0b011, (u5 $m), 0b1000, (u2 opcode))>;
class OfThree<string name, int opcode>
  : Sha3<B16.R, (ins B16.R:$n, B16.R:$m, B16.R:$a), name#" $d.16b, $n.16b, $m.16b, $a.16b",
         (cat (u3 opcode), (u5 $m), 0b0, (u5 $a))>;
let Needs = [SHA3] in {
  def SHA512H : Sha512Round<"sha512h $d, $n", FPR128, 0>;
  def SHA512H2 : Sha512Round<"sha512h2 $d, $n", FPR128, 1>;
  def SHA512SU0 : Sha3<D2.R, (ins (tied $a, $d), D2.R:$n), "sha512su0 $d.2d, $n.2d", (cat 0b11000000100000)>;
  def SHA512SU1 : Sha512Round<"sha512su1 $d.2d, $n.2d", D2.R, 2>;
  def RAX1 : Sha512Round<"rax1 $d.2d, $n.2d", D2.R, 3, (ins)>;
  def XAR : Sha3<D2.R, (ins D2.R:$n, D2.R:$m, uimm6:$k), "xar $d.2d, $n.2d, $m.2d, #$k", (cat 0b100, (u5 $m), (u6 $k))>;
  def EOR3 : OfThree<"eor3", 0>;
  def BCAX : OfThree<"bcax", 1>;
}

defvar Checksums = !listflatten(!foreach(stem, ["crc32", "crc32c"], !foreach(size, ["b", "h", "w", "x"], stem # size)));
let Needs = [CRC] in foreach n = !range(8) in {
  defvar isWide = !eq(!and(n, 3), 3);
  def !toupper(Checksums[n]) : Inst<(outs GPR32:$d), (ins GPR32:$n, !if(isWide, GPR64, GPR32):$m),
    Checksums[n]#" $d, $n, $m", (cat (u1 isWide), 0b0011010110, (u5 $m), 0b010, (u3 n), (u5 $n), (u5 $d))>;
}

defvar CryptographicIntrinsics = !listconcat(
  !foreach(name, ["aese", "aesd", "aesmc", "aesimc", "sha1c", "sha1p", "sha1m", "sha1h", "sha1su0", "sha1su1",
                  "sha256h", "sha256h2", "sha256su0", "sha256su1", "sha512h", "sha512h2", "sha512su0", "sha512su1",
                  "rax1", "xar"], Intrinsic<"aarch64.crypto." # name, !cast<Inst>(!toupper(name))>),
  !listflatten(!foreach(l, IntegerLanes, [Intrinsic<"aarch64.crypto.eor3u." # l.Ty, EOR3>,
                                          Intrinsic<"aarch64.crypto.bcaxu." # l.Ty, BCAX>])),
  !foreach(name, Checksums, Intrinsic<"aarch64." # name, !cast<Inst>(!toupper(name))>),
  [Intrinsic<"aarch64.neon.pmull64", PMULL_WORDS>]);
