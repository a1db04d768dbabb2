//! Any flow graph, irreducible loops included. Each block leads to the next, so that all are reached.

use super::types::*;
use super::{Generator, join};

struct Graph {
    /// The types of the phis that every block but the entry starts with.
    carried: Vec<Type>,
    /// For each block and phi, its operands.
    incoming: Vec<Vec<Vec<String>>>,
    /// The last block that an edge leads to so far. If no edge passes over a block, it dominates all later ones.
    furthest: usize,
}

impl Generator<'_> {
    pub(super) fn function(&mut self) -> String {
        let types = [vec![POINTER, REFERENCE, LONG], self.palette.clone(), self.usual_types(12)].concat();
        self.visible = types.into_iter().enumerate().map(|(index, ty)| (ty, format!("%a{index}"))).collect();
        let parameters = join(self.visible.iter().map(|(ty, name)| format!("{ty} {name}")));
        let (result, convention) = (self.usual_type(), self.word("ccc fastcc tailcc"));
        let attributes = self.one_of(&["", "optsize", r#""frame-pointer"="all""#, "sspstrong"]);
        let collector = self.one_of(&[r#"gc "statepoint-example""#, r#"gc "statepoint-example""#, ""]);
        let carried = self.usual_types(20);
        let incoming = vec![vec![Vec::new(); carried.len()]; 1 + self.below(12)];
        let mut graph = Graph { carried, incoming, furthest: 0 };
        let bodies: Vec<String> =
            (0..graph.incoming.len()).map(|block| self.block(&mut graph, block, result)).collect();

        let mut text = format!("define {convention} {result} @f({parameters}) {attributes} {collector}");
        text += " personality ptr @personality {\n";
        for (block, body) in bodies.iter().enumerate() {
            text += &format!("b{block}:\n");
            for (index, operands) in graph.incoming[block].iter().enumerate().filter(|_| block > 0) {
                text += &format!("  %p{block}.{index} = phi {} {}\n", graph.carried[index], operands.join(", "));
            }
            text += body;
        }
        text + "}\n"
    }

    /// The code of a block, without its phis.
    fn block(&mut self, graph: &mut Graph, block: usize, result: Type) -> String {
        let (inherited, dominates_the_rest) = (self.visible.len(), graph.furthest <= block);
        if block == 0 {
            self.stack_objects();
        } else {
            self.visible
                .extend(graph.carried.iter().enumerate().map(|(index, &ty)| (ty, format!("%p{block}.{index}"))));
        }
        (0..self.below(24)).for_each(|_| self.statement());
        if block + 1 < graph.incoming.len() {
            self.terminator(graph, block);
        } else {
            self.finish(result);
        }
        if !dominates_the_rest {
            self.visible.truncate(inherited);
        }
        std::mem::take(&mut self.text)
    }

    fn stack_objects(&mut self) {
        for _ in 0..self.below(4) {
            let (size, align) = (self.word("8 16 64 5000 70000"), self.word("8 1 16 64"));
            self.define(POINTER, &format!("alloca [{size} x i8], align {align}"));
        }
    }

    /// Uses many values, which keeps them alive to the end.
    fn finish(&mut self, result: Type) {
        let step = 1 + self.below(4);
        for (ty, name) in self.visible.clone().into_iter().rev().step_by(step) {
            self.line(&format!("store volatile {ty} {name}, ptr %a0"));
        }
        let value = self.typed(&[result]);
        self.line(&format!("ret {value}"));
    }

    fn edge(&mut self, graph: &mut Graph, from: &str, to: usize) {
        graph.furthest = graph.furthest.max(to);
        for (operands, &ty) in graph.incoming[to].iter_mut().zip(&graph.carried) {
            operands.push(format!("[ {}, %{from} ]", self.value(ty)));
        }
    }

    fn terminator(&mut self, graph: &mut Graph, block: usize) {
        let (name, next) = (format!("b{block}"), block + 1);
        let count = self.one_of(&[0, 1, 1, 1, 3, 8]);
        let mut others: Vec<usize> = (0..count).map(|_| 1 + self.below(graph.incoming.len() - 1)).collect();
        others.sort_unstable();
        others.dedup();
        others.retain(|&other| other != next);
        match (&others[..], self.below(4)) {
            ([], _) => self.line(&format!("br label %b{next}")),
            (&[other], 3) => return self.invoke(graph, block, other),
            (&[other], _) => {
                let condition = self.comparison(None);
                self.line(&format!("br i1 {condition}, label %b{other}, label %b{next}"));
            }
            (_, 3) => {
                let addresses = [others[0], next].map(|to| format!("ptr blockaddress(@f, %b{to})"));
                let condition = self.comparison(None);
                let address = self.temporary(&format!("select i1 {condition}, {}", join(addresses)));
                let labels = join(others.iter().chain([&next]).map(|to| format!("label %b{to}")));
                self.line(&format!("indirectbr ptr {address}, [{labels}]"));
            }
            _ => {
                let (ty, step) = (self.one_of(&[LONG, INT, Type::of(Scalar::Int(128))]), self.one_of(&[1, 3, 99_999]));
                let cases: String = others.iter().map(|to| format!(" {ty} {}, label %b{to}", to * step)).collect();
                let key = self.typed(&[ty]);
                self.line(&format!("switch {key}, label %b{next} [{cases} ]"));
            }
        }
        others.into_iter().chain([next]).for_each(|to| self.edge(graph, &name, to));
    }

    fn invoke(&mut self, graph: &mut Graph, block: usize, handler: usize) {
        let (ty, next) = (self.usual_type(), block + 1);
        let call = self.call(&ty.to_string());
        self.define(ty, &format!("invoke {call} to label %b{next} unwind label %pad{block}"));
        self.edge(graph, &format!("b{block}"), next);
        self.visible.pop();
        self.text += &format!("pad{block}:\n  landingpad {{ ptr, i32 }} cleanup\n  br label %b{handler}\n");
        self.edge(graph, &format!("pad{block}"), handler);
    }
}
