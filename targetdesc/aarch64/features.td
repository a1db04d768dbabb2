// Optional parts of the architecture, and the processors that have them.

def FloatingPoint : Feature<"fp-armv8">;
def NEON : Feature<"neon">;
defvar Baseline = [FloatingPoint, NEON];

def CRC : Feature<"crc">;
def AES : Feature<"aes">;
def SHA2 : Feature<"sha2">;
def SHA3 : Feature<"sha3", [SHA2]>;
def Crypto : Feature<"crypto", [AES, SHA2]>;
def DotProduct : Feature<"dotprod">;
def LSE : Feature<"lse">;
def V8_1 : Feature<"v8.1a", [LSE, CRC]>;
foreach minor = 2...9 in
  def V8_#minor : Feature<"v8."#minor#"a", [!cast<Feature>("V8_"#!sub(minor, 1))]>;
def V9_0 : Feature<"v9a", [V8_5]>;

foreach name = ["generic", "cortex-a35", "cortex-a53", "cortex-a57", "cortex-a72", "cortex-a73"] in
  def : Cpu<name, []>;
foreach name = ["cortex-a55", "cortex-a75", "cortex-a76", "cortex-a77", "cortex-a78", "cortex-x1", "neoverse-n1"] in
  def : Cpu<name, [V8_2]>;
foreach name = ["neoverse-v1", "apple-m1", "apple-m2", "apple-m3", "apple-m4", "ampere1"] in
  def : Cpu<name, [V8_4]>;
foreach name = ["cortex-a510", "cortex-a710", "cortex-x2", "neoverse-n2", "neoverse-v2", "grace"] in
  def : Cpu<name, [V9_0]>;
