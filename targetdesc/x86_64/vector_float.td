// Arithmetic on vectors of floats, and conversions.

class FloatLanes<string suffix, Type type, int width> : Lanes<suffix, type, width> {
  int IsDouble = !if(!eq(width, 64), 1, 0);
  int Prefix = !if(!eq(width, 64), 0x66, 0);
}
def PS : FloatLanes<"ps", v4f32, 32>;
def PD : FloatLanes<"pd", v2f64, 64>;

class PackedFloat<string name, FloatLanes v, int opcode, dag pattern = (none)>
    : Updating<name # v.Suffix, v, v, Sse<v.Prefix, opcode>.Body, pattern>;

foreach v = [PS, PD] in {
  def ADD#v : PackedFloat<"add", v, 0x0F58, (fadd $a, $rm)>;
  def MUL#v : PackedFloat<"mul", v, 0x0F59, (fmul $a, $rm)>;
  def SUB#v : PackedFloat<"sub", v, 0x0F5C, (fsub $a, $rm)>;
  def DIV#v : PackedFloat<"div", v, 0x0F5E, (fdiv $a, $rm)>;
  def MIN#v : PackedFloat<"min", v, 0x0F5D, (select_lanes (lanes_greater $rm, $a), $a, $rm)>;
  def MAX#v : PackedFloat<"max", v, 0x0F5F, (select_lanes (lanes_greater $a, $rm), $a, $rm)>;
  def SQRT#v : Producing<"sqrt"#v.Suffix, v, v, Sse<v.Prefix, 0x0F51>.Body, (fsqrt $rm)>;
  def CMP#v : Inst<(outs v:$r), (ins MaskCond:$c, (tied $a, $r), v:$rm), "cmp${c}"#v.Suffix#" $rm, $r",
                   (seq Sse<v.Prefix, 0x0FC2>.Body, (u8 $c))>;
  let Needs = [SSE41] in
  def ROUND#v : WithImmediate<"round"#v.Suffix, v, v, Sse<0x66, !add(0x0F3A08, v.IsDouble)>.Body, rounding>;
  let Needs = [FMA] in {
    def VFMADD#v : Inst<(outs v:$r), (ins (tied $a, $r), v:$v, v:$rm), "vfmadd231"#v.Suffix#" $rm, $v, $r",
                        Vex<0x66, v.IsDouble, 0x0F38B8>.Body, (fma $v, $rm, $a)>;
    def VFMADD213#v : Inst<(outs v:$r), (ins (tied $a, $r), v:$v, v:$rm), "vfmadd213"#v.Suffix#" $rm, $v, $r",
                           Vex<0x66, v.IsDouble, 0x0F38A8>.Body, (fma_over_factor $a, $v, $rm)>;
  }

  def : Pat<(v.Ty (and $a, $b)), (ANDPSrr $a, $b)>;
  def : Pat<(v.Ty (and (xor $a, AllOnes), $b)), (ANDNPSrr $a, $b)>;
  def : Pat<(v.Ty (or $a, $b)), (ORPSrr $a, $b)>;
  def : Pat<(v.Ty (xor $a, $b)), (XORPSrr $a, $b)>;

  defvar compare = !cast<Inst>("CMP" # v);
  def : Pat<(v.Ty (lanes_equal $a, $b)), (compare foeq, $a, $b)>;
  def : Pat<(v.Ty (lanes_greater $a, $b)), (compare folt, $b, $a)>;
  def : Pat<(v.Ty (lanes_at_least $a, $b)), (compare fole, $b, $a)>;
  def : Pat<(v.Ty (xor (lanes_equal $a, $b), AllOnes)), (compare fune, $a, $b)>;
  def : Pat<(v.Ty (xor (lanes_greater $a, $b), AllOnes)), (compare fuge, $b, $a)>;
  def : Pat<(v.Ty (xor (lanes_at_least $a, $b), AllOnes)), (compare fugt, $b, $a)>;
  foreach how = Roundings in
    def : Pat<(v.Ty (how.Operation $a)), (!cast<Inst>("ROUND" # v) $a, how.Mode)> { let Needs = [SSE41]; }
}

def CVTDQ2PS : Producing<"cvtdq2ps", PS, VD, Sse<0, 0x0F5B>.Body, (sitofp $rm)>;
def CVTDQ2PD : Producing<"cvtdq2pd", PD, VD, Sse<0xF3, 0x0FE6>.Body, (sitofp $rm)>;
def CVTTPS2DQ : Producing<"cvttps2dq", VD, PS, Sse<0xF3, 0x0F5B>.Body, (fptosi $rm)>;
def CVTTPD2DQ : Producing<"cvttpd2dq", VD, PD, Sse<0x66, 0x0FE6>.Body, (fptosi $rm)>;
def CVTPS2PD : Producing<"cvtps2pd", PD, PS, Sse<0, 0x0F5A>.Body, (fpext $rm)>;
def CVTPD2PS : Producing<"cvtpd2ps", PS, PD, Sse<0x66, 0x0F5A>.Body, (fptrunc $rm)>;
