//! Folds, commuting operands and legality follow from patterns.

use cairn_targetdesc::Description;

use crate::Workshop;

const TWO_ADDRESS_FORMS: &str = r#"
class Form<dag outputs, dag inputs, dag pattern> : Macro<outputs, inputs, (seq), (i64 pattern)>;
class Store<dag inputs, dag value, dag to> : Macro<(outs), inputs, (seq), (store (i64 value), to)>;
multiclass Forms<Op op> {
  def rr : Form<(outs GPR:$d), (ins (tied $a, $d), GPR:$b), (op $a, $b)>;
  def rm : Form<(outs GPR:$d), (ins (tied $a, $d), Based:$m), (op $a, (load $m))>;
  def mr : Store<(ins Based:$m, GPR:$b), (op (load $m), $b), (same $m)>;
}
defm XOR : Forms<xor>;
defm SHL : Forms<shl>;

// None of these folds: one stores elsewhere, one loads fewer bytes, and one destroys a register.
def MULrr : Form<(outs GPR:$d), (ins (tied $a, $d), GPR:$b), (mul $a, $b)>;
def MULelsewhere : Store<(ins Based:$m, Based:$n, GPR:$b), (mul (load $m), $b), (same $n)>;
def MULnarrow : Form<(outs GPR:$d), (ins (tied $a, $d), Based:$m), (mul $a, (zload8 $m))>;
let Clobbers = [R0] in def MULclobber : Form<(outs GPR:$d), (ins (tied $a, $d), Based:$m), (mul $a, (load $m))>;

let Needs = [Feature<"count">] in def CLZ : Form<(outs GPR:$d), (ins GPR:$a), (clz $a)>;
"#;

fn section(title: &str) -> Vec<String> {
    let workshop = Workshop::new();
    let dump = Description::read(&workshop.extend(TWO_ADDRESS_FORMS)).and_then(|description| description.dump());
    let dump = dump.unwrap_or_else(|report| panic!("{report}"));
    let lines = dump.lines().skip_while(|line| *line != format!("// {title}")).skip(2);
    lines.take_while(|line| !line.is_empty()).map(str::to_owned).collect()
}

#[test]
fn only_equivalent_forms_fold_or_commute() {
    let expected = [
        "ADD: $a and $b commute",
        "AND: $a and $b commute",
        "XORrr: $a and $b commute",
        "XORrr: XORrm loads $b as 8 bytes of memory",
        "XORrr: XORmr updates $a as 8 bytes of memory",
        "SHLrr: SHLrm loads $b as 8 bytes of memory",
        "SHLrr: SHLmr updates $a as 8 bytes of memory",
        "MULrr: $a and $b commute",
    ];
    assert_eq!(section("Folds"), expected);
}

#[test]
fn legality_follows_from_patterns() {
    let operations = section("Operations");
    let expected = [
        "add: i32, i64 legal",
        "xor: i64 legal",
        "srem: i32, i64 expanded",
        "clz: i64 legal with count, else expanded; i32 expanded",
        "bswap: left to the compiler",
    ];
    for line in expected {
        assert!(operations.iter().any(|found| found == line), "no `{line}` in {operations:#?}");
    }
}
