//! Two C files, one of which calls the functions of the other. Each side prints the name of a function that gave it a
//! wrong value.

use fastrand::Rng;

use super::types::{Mix, Type};

/// An argument or a result. Its type has the name of the variable, after that of the function.
struct Variable {
    name: String,
    type_name: String,
    ty: Type,
    scalars: Vec<(String, String)>,
}

impl Variable {
    fn declaration(&self) -> String {
        format!("{} {}", self.type_name, self.name)
    }

    fn definition(&self) -> String {
        let assignments: String = self.scalars.iter().map(|(place, value)| format!("  {place} = {value};\n")).collect();
        format!("  {};\n{assignments}", self.declaration())
    }

    fn check(&self) -> String {
        self.scalars.iter().map(|(place, value)| format!("  wrong |= {place} != {value};\n")).collect()
    }
}

struct Function {
    name: String,
    result: Variable,
    arguments: Vec<Variable>,
    /// How many of the arguments come before the variadic part, if there is one.
    named: usize,
}

impl Function {
    fn random(rng: &mut Rng, name: String) -> Function {
        let (mix, count) = (Mix::random(rng), rng.usize(1..20));
        let named = if rng.u8(..3) == 0 { rng.usize(1..=count) } else { count };
        let mut variable = |variable: String, is_promoted: bool| {
            let ty = Type::random(rng, mix, 2);
            let ty = if is_promoted { ty.promoted() } else { ty };
            let scalars = ty.random_value(rng, &variable);
            Variable { type_name: format!("{name}_{variable}"), name: variable, ty, scalars }
        };
        // `va_start` wants the last named argument to have a promoted type too.
        let arguments = (0..count).map(|n| variable(format!("a{n}"), named < count && n + 1 >= named)).collect();
        Function { result: variable("result".to_owned(), false), name, arguments, named }
    }

    /// Its types and its signature.
    fn heading(&self) -> String {
        let variables = self.arguments.iter().chain([&self.result]);
        let types: String = variables.map(|it| format!("typedef {} {};\n", it.ty.spelling(), it.type_name)).collect();
        let mut parameters: Vec<_> = self.arguments[..self.named].iter().map(Variable::declaration).collect();
        parameters.extend((self.named < self.arguments.len()).then(|| "...".to_owned()));
        format!("{types}{} {}({})", self.result.type_name, self.name, parameters.join(", "))
    }

    fn report(&self) -> String {
        format!("  if (wrong) puts(\"{}\");\n", self.name)
    }

    fn callee(&self) -> String {
        let mut text = self.heading() + " {\n  int wrong = 0;\n";
        if self.named < self.arguments.len() {
            text += &format!("  __builtin_va_list list;\n  __builtin_va_start(list, a{});\n", self.named - 1);
        }
        for argument in &self.arguments[self.named..] {
            text += &format!("  {} = __builtin_va_arg(list, {});\n", argument.declaration(), argument.type_name);
        }
        text.extend(self.arguments.iter().map(Variable::check));
        text + &self.report() + &self.result.definition() + "  return result;\n}\n"
    }

    fn caller(&self) -> String {
        let mut text = format!("{};\nvoid call_{}(void) {{\n  int wrong = 0;\n", self.heading(), self.name);
        text.extend(self.arguments.iter().map(Variable::definition));
        let arguments: Vec<_> = self.arguments.iter().map(|argument| argument.name.as_str()).collect();
        text += &format!("  {} = {}({});\n", self.result.declaration(), self.name, arguments.join(", "));
        text + &self.result.check() + &self.report() + "}\n"
    }
}

pub struct Program {
    functions: Vec<Function>,
}

const PRELUDE: &str = "int puts(const char *);\n";

impl Program {
    pub fn random(seed: u64, count: usize) -> Program {
        let mut rng = Rng::with_seed(seed);
        Program { functions: (0..count).map(|index| Function::random(&mut rng, format!("f{index}"))).collect() }
    }

    fn join(&self, part: impl Fn(&Function) -> String) -> String {
        self.functions.iter().map(part).collect()
    }

    pub fn callee(&self) -> String {
        PRELUDE.to_owned() + &self.join(Function::callee)
    }

    pub fn caller(&self) -> String {
        let calls = self.join(|function| format!("  call_{}();\n", function.name));
        format!("{PRELUDE}{}int main(void) {{\n{calls}}}\n", self.join(Function::caller))
    }

    /// The declaration of the function with this name.
    pub fn describe(&self, name: &str) -> String {
        self.join(|function| if function.name == name { function.heading() + ";\n\n" } else { String::new() })
    }
}
