//! Patterns must give their instructions only immediates that fit, whatever constants they match.

use std::slice::Iter;

use cairn::target::{Build, MAX_BINDINGS, Match, OperandKind, Pattern, Target, Ty, TypeSet};

use super::samples::Sampler;

/// Enough for most pairs of values to meet.
const ROUNDS: usize = 400;

/// Runs the right side of a pattern on its numbers alone.
struct Builder<'a> {
    target: &'a Target,
    steps: Iter<'a, Build>,
    numbers: [Option<i64>; MAX_BINDINGS],
    misfit: Option<String>,
}

impl Builder<'_> {
    /// Takes one tree, and gives its value if that is a number.
    fn tree(&mut self) -> Option<i64> {
        let target = self.target;
        match *self.steps.next()? {
            Build::Binding(binding) => self.numbers[usize::from(binding)],
            Build::Constant(number) => Some(number),
            Build::Calc(calc, count) => {
                let (v, w) = (self.tree(), if count == 2 { self.tree() } else { Some(0) });
                Some(target.calcs[usize::from(calc)](v?, w?))
            }
            Build::Cut { high, low } => Some(self.tree()? >> low & (u64::MAX >> (63 - (high - low))).cast_signed()),
            Build::Opposite => Some(self.tree()? ^ 1),
            Build::Name(binding) => {
                self.numbers[usize::from(binding)] = self.tree();
                self.numbers[usize::from(binding)]
            }
            Build::Fixup(_) => self.tree().and(None),
            Build::Mode(mode) => self.operands(target[mode].name, target[mode].operands, false),
            Build::Inst(opcode, _) => {
                let info = &target[opcode];
                self.operands(info.name, &info.operands[usize::from(info.outputs)..], info.reads_flags)
            }
            _ => None,
        }
    }

    fn operands(&mut self, owner: &str, kinds: &[OperandKind], has_flags: bool) -> Option<i64> {
        for &kind in kinds {
            if let (Some(number), OperandKind::Immediate(id)) = (self.tree(), kind)
                && !(self.target[id].fits)(number)
            {
                self.misfit = Some(format!("{owner} gets {number}, which is not a `{}`", self.target[id].name));
            }
        }
        has_flags.then(|| self.tree());
        None
    }
}

fn misfit(target: &Target, sampler: &Sampler, pattern: &Pattern) -> Option<String> {
    // The constants of i32 operations are sign-extended.
    let is_wide = |types: TypeSet| Ty::ALL.into_iter().any(|ty| ty.bytes() > 0 && ty != Ty::I32 && types.contains(ty));
    let is_narrow = !pattern
        .from
        .iter()
        .any(|&step| matches!(step, Match::Node(_, types) | Match::Value(_, types) if is_wide(types)));
    let mut random = fastrand::Rng::with_seed(1);
    (0..ROUNDS).find_map(|_| {
        let mut builder = Builder { target, steps: pattern.to.iter(), numbers: [None; MAX_BINDINGS], misfit: None };
        for &step in pattern.from {
            if let Match::Immediate(binding, kind) = step {
                let value = *random.choice(sampler.values(kind))?;
                builder.numbers[usize::from(binding)] =
                    Some((!is_narrow || i32::try_from(value).is_ok()).then_some(value)?);
            }
        }
        builder.tree();
        let numbers: Vec<_> = builder.numbers.iter().flatten().collect();
        builder.misfit.map(|cause| format!("{cause}, in {:?} with {numbers:?}", pattern.from))
    })
}

#[test]
fn patterns_pass_on_only_immediates_that_fit() {
    let mut report = Vec::new();
    for &target in cairn::targets() {
        let sampler = Sampler::new(target);
        let misfits = target.selection.patterns.iter().filter_map(|pattern| misfit(target, &sampler, pattern));
        report.extend(misfits.map(|cause| format!("{}: {cause}", target.facts.names[0])));
    }
    assert!(report.is_empty(), "{}", report.join("\n"));
}
