// Every construct and operator of the language, for comparing with llvm-tblgen. /* Comments /* nest */. */

class Node;
def op : Node;
def other : Node;

class Base<int x, int y = !add(x, 1), string text = "none"> {
  int X = x;
  int Y = y;
  int Late = !mul(X, 2);
  string Text = text;
  bits<4> Some;
  bits<4> Known = y;
  bits<8> Joined = { Known{1...0}, 0b10, 1, 0, !cast<bits<4>>(X){1...0} };
  code Code = [{ a
b }];
  Node Optional = ?;
  assert !ge(X, 0), "negative";
}
class Extra { bit Flag = false; }
class Derived<int x> : Base<x, text = "named"> {
  defvar twice = !add(x, x);
  let Y = twice;
  string Own = NAME;
}

def late : Base<1> { let X = 7; }
def slices : Base<2> {
  let Some{3...2} = 0b10;
  let Some{0, 1} = 1;
}
let X = 9, Text = "let" in def surrounded : Derived<3>, Extra { let Flag = true; }
def Text : Node;
class Holder<Node node> { Node Text = node; }
def shadowing : Holder<Text>;

multiclass Inner<int n> {
  def _plain : Base<n>;
  def NAME#_after : Base<!add(n, 1)>;
  def before_#NAME : Base<!add(n, 2)>;
  if !gt(n, 1) then
    def _large : Base<n>;
  else {
    defvar small = !sub(1, n);
    def "" : Base<small>;
  }
}
multiclass Outer<int n = 2> : Inner<n> {
  let Y = 40 in defm _nested : Inner<0>;
  foreach m = [3, 4] in def _#m : Base<m>;
}
let Text = "defm" in defm made : Outer, Extra;

foreach n = 3...1 in def down#n : Base<n>;
foreach n = {0...1, 5} in foreach suffix = ["a", "b"] in def grid#n#suffix : Base<n>;

class Factorial<int n> { int Value = !if(!le(n, 1), 1, !mul(n, Factorial<!sub(n, 1)>.Value)); }
defvar Numbers = [5, 3, 8];
defvar Tree = (op 1:$a, (other $b), "text", 0b01:$c);

def numbers {
  list<int> Arithmetic = [!add(1, 2, 3), !sub(1, 2), !mul(-3, 4), !div(-7, 2), !logtwo(9), 0xFFFFFFFFFFFFFFFF];
  list<int> Bitwise = [!and(12, 10), !or(12, 10), !xor(12, 10), !not(3), !shl(1, 63), !sra(-8, 1), !srl(-8, 60)];
  list<bit> Comparisons = [!eq(op, op), !ne("a", "b"), !lt("a", "b"), !le(2, 2), !gt(0b10, 3), !ge(1, 0)];
  int Chosen = !cond(false: 1, !eq(1, 1): 2, true: 3);
  int Recursive = Factorial<5>.Value;
  bits<3> Negative = -1;
  list<bit> Classes = [!isa<Node>(op), !isa<Extra>(late), !exists<Node>("op"), !exists<Node>("x"), !initialized(1)];
}
def lists {
  list<int> Joined = !listconcat(Numbers, [1]) # Numbers;
  list<int> Removed = !listremove(Numbers, [3]);
  list<int> Sliced = Numbers[2...1, 0];
  list<int> Measures = [Numbers[1], !head(Numbers), !size(Numbers), !size("abc"), !size(Tree), !empty(Numbers)];
  list<list<int>> Ranges = [!range(3), !range(2, 4), !range(9, 0, -4), !range(Numbers), !tail(Numbers)];
  list<int> Flat = !listflatten(Ranges);
  list<int> Mapped = !foreach(n, !filter(n, Numbers, !gt(n, 4)), !mul(n, n));
  int Sum = !foldl(0, Numbers, total, n, !add(total, n));
  list<string> Repeated = !listsplat("x", 2);
  list<Node> Empty = []<Node>;
}
def strings {
  string Pasted = "a" # 1 # op # 0b11 # "\t\"" "b";
  list<string> Changed = [!strconcat("a", "b"), !tolower("Ab"), !toupper("Ab"), !subst("a", "xy", "banana")];
  list<string> Cut = [!substr("abcdef", 2), !substr("abcdef", 1, 2), !substr("abc", 1, 9)];
  list<string> Spelled = [!interleave(Numbers, ", "), !cast<string>(op), !cast<string>(12), !repr(Tree)];
  list<int> Found = [!find("banana", "an"), !find("banana", "an", 2), !find("banana", "x")];
}
def dags {
  dag Named = (op:$name Base<1>, Base<1>.Late, [1, 2], ?);
  dag Joined = !con(Tree, (op 2));
  dag Built = !dag(op, [1, 2], ["x", ?]);
  dag Unnamed = !dag(op, [1, 2], ?);
  dag Replaced = !foreach(item, (op other, (other op)), !subst(other, op, item));
  dag Headed = !setdagop(Tree, other);
  Node Head = !getdagop<Node>(Tree);
  int Argument = !getdagarg<int>(Tree, "a");
  string Name = !getdagname(Tree, 3);
  Node Cast = !cast<Node>("oth" # "er");
}
