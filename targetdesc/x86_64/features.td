// Processor features beyond SSE2, which every x86-64 has, and the processors that have them.

def SSE3 : Feature<"sse3">;
def SSSE3 : Feature<"ssse3", [SSE3]>;
def SSE41 : Feature<"sse4.1", [SSSE3]>;
def CRC32 : Feature<"crc32">;
def SSE42 : Feature<"sse4.2", [SSE41, CRC32]>;
def AVX : Feature<"avx", [SSE42]>;
def AVX2 : Feature<"avx2", [AVX]>;
def FMA : Feature<"fma", [AVX]>;
def AES : Feature<"aes">;
def PCLMUL : Feature<"pclmul">;
def POPCNT : Feature<"popcnt">;
def LZCNT : Feature<"lzcnt">;
def BMI : Feature<"bmi">;
def BMI2 : Feature<"bmi2">;

defvar Level2 = [SSE42, POPCNT];
defvar Level3 = [AVX2, FMA, POPCNT, LZCNT, BMI, BMI2];

multiclass Cpus<list<string> names, list<Feature> features> {
  foreach name = names in def : Cpu<name, features>;
}
defm : Cpus<["generic", "x86-64", "k8", "opteron", "athlon64"], []>;
defm : Cpus<["core2", "atom", "bonnell"], [SSSE3]>;
defm : Cpus<["penryn"], [SSE41]>;
defm : Cpus<["x86-64-v2", "nehalem", "corei7", "westmere", "silvermont", "goldmont", "tremont"], Level2>;
defm : Cpus<["sandybridge", "ivybridge", "corei7-avx", "core-avx-i"], [AVX, POPCNT]>;
defm : Cpus<["x86-64-v3", "x86-64-v4", "haswell", "core-avx2", "broadwell", "skylake", "skylake-avx512"], Level3>;
defm : Cpus<["cascadelake", "icelake-client", "icelake-server", "tigerlake", "rocketlake", "alderlake"], Level3>;
defm : Cpus<["raptorlake", "meteorlake", "arrowlake", "sapphirerapids", "emeraldrapids", "graniterapids"], Level3>;
defm : Cpus<["znver1", "znver2", "znver3", "znver4", "znver5"], Level3>;
