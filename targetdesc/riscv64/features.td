// Extensions and processors. All code is for RV64GC, so these only give meaning to what -mattr and -mcpu may say.

foreach name = ["m", "a", "f", "d", "c"] in
  def Extension_#name : Feature<name>;
defvar Baseline = [Extension_m, Extension_a, Extension_f, Extension_d, Extension_c];

// Parts of the baseline under other names, and leave to relax, which is never taken.
foreach name = ["64bit", "i", "zicsr", "zifencei", "zmmul", "zaamo", "zalrsc", "zca", "zcd", "relax"] in
  def : Feature<name>;

foreach name = ["generic-rv64", "sifive-u54", "sifive-u74", "sifive-p550", "sifive-p670", "spacemit-x60"] in
  def : Cpu<name, Baseline>;
