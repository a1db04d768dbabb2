// Processor features, and the processors that have them.

def SSE : Feature<"sse">;
def SSE2 : Feature<"sse2">;
defvar Baseline = [SSE, SSE2];

def SSE3 : Feature<"sse3">;
def SSSE3 : Feature<"ssse3", [SSE3]>;
def SSE41 : Feature<"sse4.1", [SSSE3]>;
def CRC32 : Feature<"crc32">;
def SSE42 : Feature<"sse4.2", [SSE41, CRC32]>;
def AVX : Feature<"avx", [SSE42]>;
def AVX2 : Feature<"avx2", [AVX]>;
def FMA : Feature<"fma", [AVX]>;
def FMA4 : Feature<"fma4", [AVX]>;
def F16C : Feature<"f16c", [AVX]>;
def AVX512F : Feature<"avx512f", [AVX2, FMA, F16C]>;
def AES : Feature<"aes">;
def PCLMUL : Feature<"pclmul">;
def SHA : Feature<"sha">;
def GFNI : Feature<"gfni">;
def RDRAND : Feature<"rdrnd">;
def RDSEED : Feature<"rdseed">;
def ADX : Feature<"adx">;
def CX16 : Feature<"cx16">;
def POPCNT : Feature<"popcnt">;
def LZCNT : Feature<"lzcnt">;
def BMI : Feature<"bmi">;
def BMI2 : Feature<"bmi2">;

defvar Level2 = [SSE42, POPCNT, CX16];
defvar Level3 = [AVX2, FMA, F16C, POPCNT, CX16, LZCNT, BMI, BMI2];
defvar Haswell = !listconcat(Level3, [PCLMUL, RDRAND]);
defvar Skylake = !listconcat(Haswell, [AES, ADX, RDSEED]);
defvar Recent = !listconcat(Skylake, [SHA]);

multiclass Cpus<list<string> names, list<Feature> features> {
  foreach name = names in def : Cpu<name, features>;
}
defm : Cpus<["generic", "x86-64", "k8", "opteron", "athlon64"], []>;
defm : Cpus<["core2", "atom", "bonnell"], [SSSE3]>;
defm : Cpus<["penryn"], [SSE41]>;
defm : Cpus<["x86-64-v2", "nehalem", "corei7", "westmere", "silvermont", "goldmont", "tremont"], Level2>;
defm : Cpus<["sandybridge", "ivybridge", "corei7-avx", "core-avx-i"], [AVX, POPCNT, CX16]>;
defm : Cpus<["x86-64-v3", "x86-64-v4"], Level3>;
defm : Cpus<["haswell", "core-avx2", "broadwell"], Haswell>;
defm : Cpus<["skylake", "skylake-avx512", "cascadelake"], Skylake>;
defm : Cpus<["icelake-client", "icelake-server", "tigerlake", "rocketlake", "alderlake"], Recent>;
defm : Cpus<["raptorlake", "meteorlake", "arrowlake", "sapphirerapids", "emeraldrapids", "graniterapids"], Recent>;
defm : Cpus<["znver1", "znver2", "znver3", "znver4", "znver5"], Recent>;
