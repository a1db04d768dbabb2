"""Writes the programs that are measured. They are random, but the same in every run."""

from random import Random

REFERENCE = "ptr addrspace(1)"
GC = 'gc "statepoint-example"'

C_HEADER = """\
typedef unsigned long word;
struct node { word key; unsigned count; unsigned char tag; double weight; struct node *next; };
static struct node nodes[64];
static unsigned char bytes[256];
int printf(const char *, ...);
"""

# With an argument the program does no work, so that running it measures only a JIT's compilation.
C_MAIN = """\
int main(int argc, char **argv) {{
  word sum = 1;
  for (int i = 0; i < 64; i++) nodes[i].next = &nodes[(i * 13 + 5) % 64];
  for (int round = 0; argc == 1 && round < {rounds}; round++) {{
{calls}  }}
  printf("%lx\\n", sum);
}}
"""
CALLS_PER_RUN = 3_000_000
LEAF_FUNCTIONS = 4


class CFunction:
    """Arithmetic, fields, branches, switches, loops and calls, with no undefined behaviour."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.random = Random(number)

    def expression(self, depth: int = 2) -> str:
        pick = self.random.choice
        if depth == 0:
            leaves = ["n->key", "n->count", "n->tag", f"bytes[{pick('abcd')} & 255]", f"{self.random.randrange(99)}ul"]
            return f"(word){pick([*'abcdabcd', *leaves])}"
        left, right = self.expression(depth - 1), self.expression(self.random.randrange(depth))
        forms = [f"{left} {operator} {right}" for operator in "++-^^&|*"]
        forms += [f"{left} >> {self.random.randrange(1, 40)}", f"{left} % 1009", f"{left} < {right} ? a : d"]
        return f"({pick(forms)})"

    def statements(self, count: int, depth: int) -> str:
        return " ".join(self.statement(depth) for _ in range(count))

    def statement(self, depth: int) -> str:
        variable, value = self.random.choice("abcd"), self.expression()
        match self.random.randrange(12 if depth else 8):
            case 0:
                return f"n->{self.random.choice(['key', 'count', 'tag'])} = {value};"
            case 1:
                return f"bytes[{variable} & 255] += {value}; n = n->next;"
            case 2:
                return f"n->weight = n->weight * 0.5 + (int)({value} & 1023); {variable} += (long)n->weight;"
            case 3 if self.number >= LEAF_FUNCTIONS:
                callee = f"f{self.random.randrange(LEAF_FUNCTIONS)}"
                return f"if (({variable} & 15) == 3) {variable} ^= {callee}(n, {value});"
            case 8 | 9:
                return f"if ({value} & 4) {{ {self.statements(2, depth - 1)} }} else {{ {self.statement(depth - 1)} }}"
            case 10:
                return f"for (word i = ({variable} & 3) + 2; i; i--) {{ a += i; {self.statements(2, depth - 1)} }}"
            case 11:
                arms = "".join(f"case {key}: {self.statement(depth - 1)} break; " for key in range(5))
                return f"switch ({value} & 7) {{ {arms}}}"
            case _:
                return f"{variable} += {value};"

    def text(self) -> str:
        body = self.statements(self.random.choice([1, 2, 4, 4, 8, 16]), 2)
        return (
            f"__attribute__((noinline)) word f{self.number}(struct node *n, word a) {{\n"
            f"  word b = n->key, c = a >> 7, d = {self.number};\n  {body}\n  return a * 31 + (b ^ c) + d;\n}}\n"
        )


def c_program(functions: int) -> str:
    """A whole program that prints a checksum."""
    calls = "".join(f"    sum = f{number}(&nodes[sum & 63], sum + round);\n" for number in range(functions))
    main = C_MAIN.format(rounds=CALLS_PER_RUN // functions, calls=calls)
    return C_HEADER + "".join(CFunction(number).text() for number in range(functions)) + main


def managed_function(number: int) -> str:
    """Allocates objects, links them, and reads their fields between calls that can deoptimise."""
    random, lines, live = Random(number), [], ["%self"]
    for step in range(12):
        parent, other = random.choice(live), random.choice(live)
        lines += [
            f"%field{step} = getelementptr i8, {REFERENCE} {parent}, i64 {8 * random.randrange(1, 6)}",
            f"%size{step} = load i64, {REFERENCE} {other}",
            f"%small{step} = icmp ult i64 %size{step}, 64",
            f"br i1 %small{step}, label %next{step}, label %slow{step}",
            f"slow{step}:",
            f'call void @grow({REFERENCE} {other}) [ "deopt"(i32 {step}, i64 %size{step}, {REFERENCE} %self) ]',
            f"br label %next{step}",
            f"next{step}:",
            f"%new{step} = call {REFERENCE} @allocate(i64 %size{step})",
            f"store {REFERENCE} %new{step}, {REFERENCE} %field{step}",
        ]
        live.append(f"%new{step}")
    return "\n".join([f"define void @m{number}({REFERENCE} %self) {GC} {{", *lines, "ret void\n}\n"])


def managed_module(functions: int) -> str:
    declarations = f"declare {REFERENCE} @allocate(i64)\ndeclare void @grow({REFERENCE})\n"
    return declarations + "".join(map(managed_function, range(functions)))
