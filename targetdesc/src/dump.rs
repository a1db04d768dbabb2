//! A description as its author wants to see it: the records, and what the generator derives from them.

use crate::language::{Map, Records};
use crate::model::{Means, Model, Provision, Rec};

pub fn dump(model: &Model) -> String {
    let sections = [("Records", records(model.records)), ("Folds", folds(model)), ("Operations", operations(model))];
    sections.map(|(title, lines)| format!("// {title}\n\n{}\n", lines.join("\n"))).join("\n")
}

fn records(records: &Records) -> Vec<String> {
    let mut lines = Vec::new();
    for (_, record) in records.iter() {
        let head = format!("def {} : {}", record.name, record.classes.join(", "));
        let head = head.trim_end_matches([' ', ':']);
        if record.fields.is_empty() {
            lines.push(format!("{head};"));
            continue;
        }
        lines.push(format!("{head} {{"));
        lines.extend(record.fields.iter().map(|(name, f)| format!("  {} {name} = {};", f.ty, records.show(&f.value))));
        lines.push("}".into());
    }
    lines
}

fn folds(model: &Model) -> Vec<String> {
    let mut lines = Vec::new();
    for (&instruction, signature) in &model.signatures {
        let name = |position| signature.operands.iter().find(|o| o.position == position).map_or("", |o| &o.name);
        if let Some(commute) = model.commute(instruction) {
            let flip =
                commute.condition.map(|condition| format!(", flipping ${}", name(condition))).unwrap_or_default();
            lines.push(format!("{instruction}: ${} and ${} commute{flip}", name(commute.first), name(commute.second)));
        }
        for fold in model.folds.get(&instruction).into_iter().flatten() {
            let (verb, operand) = (if fold.updates { "updates" } else { "loads" }, name(fold.operand));
            lines.push(format!("{instruction}: {} {verb} ${operand} as {} bytes of memory", fold.into, fold.bytes));
        }
    }
    lines
}

fn operations(model: &Model) -> Vec<String> {
    let provisions = model.provisions();
    let line = |&operation: &Rec| {
        // The first way to provide a case is the one that is taken.
        let mut cases = Map::default();
        for provision in provisions.iter().filter(|provision| provision.operation == operation) {
            for case in cases_of(model, provision) {
                let ways: &mut Vec<Means> = cases.entry(case).or_default();
                if provision.means == Means::Legal(0) {
                    *ways = vec![provision.means];
                } else if !ways.contains(&provision.means) && ways.iter().all(|way| matches!(way, Means::Legal(1..))) {
                    ways.push(provision.means);
                }
            }
        }
        let mut by_means: Map<String, Vec<String>> = Map::default();
        for (case, ways) in cases {
            let ways: Vec<_> = ways.into_iter().map(|means| describe(model, means)).collect();
            by_means.entry(ways.join(", else ")).or_default().push(case);
        }
        let groups = by_means.iter().map(|(means, cases)| format!("{} {means}", cases.join(", ")).trim().to_owned());
        let groups: Vec<_> = groups.collect();
        format!("{operation}: {}", if groups.is_empty() { "left to the compiler".into() } else { groups.join("; ") })
    };
    model.operations.iter().map(line).collect()
}

/// Such as `i32` or `f64 from i32`, or nothing for an operation without a type.
fn cases_of(model: &Model, provision: &Provision) -> Vec<String> {
    if provision.types & !model.value_types() != 0 {
        return vec![String::new()];
    }
    let names = |types| model.types_in(types & model.stored_types()).map(Rec::name);
    let with_operands = |result: &str| match provision.from {
        Some(from) => names(from).map(|from| format!("{result} from {from}")).collect(),
        None => vec![result.to_owned()],
    };
    names(provision.types).flat_map(with_operands).collect()
}

fn describe(model: &Model, means: Means) -> String {
    match means {
        Means::Legal(0) => "legal".into(),
        Means::Legal(needs) => {
            let needed = model.features.iter().enumerate().filter(|(bit, _)| needs >> bit & 1 != 0).map(|(_, f)| *f);
            let needed: Vec<_> = needed.collect();
            let outermost =
                needed.iter().filter(|feature| !needed.iter().any(|other| other.list("Implies").contains(feature)));
            format!("legal with {}", outermost.map(|feature| feature.text("Name")).collect::<Vec<_>>().join(" and "))
        }
        Means::Expanded => "expanded".into(),
        Means::LibraryCall(name) => format!("a call of {name}"),
    }
}
