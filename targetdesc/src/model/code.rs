//! Code blocks: small, pure Rust expressions. What could run for ever or reach outside is refused.

use syn::visit::{self, Visit};

use super::{Model, Rec};
use crate::language::Dag;
use crate::source::{Result, fail};

/// The fields that hold code, by class.
const CODE_FIELDS: [(&str, &str); 5] =
    [("Imm", "Fits"), ("Imm", "Field"), ("Calc", "Value"), ("Fixup", "Fits"), ("Fixup", "Patch")];
const NUMBER_TYPES: [&str; 14] =
    ["i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize", "f32", "f64"];

/// syn recurses without a limit, so these keep its stack in bounds.
const MAX_CODE_BYTES: usize = 1000;
const MAX_BRACKETS: usize = 50;

/// The statements of a block, or what is wrong with it.
pub fn parse_code(text: &str) -> std::result::Result<syn::Block, String> {
    if text.len() > MAX_CODE_BYTES || text.matches(['(', '[', '{']).count() > MAX_BRACKETS {
        return Err(format!("a code block has at most {MAX_CODE_BYTES} bytes and {MAX_BRACKETS} pairs of brackets"));
    }
    syn::parse_str(&format!("{{ {text}\n}}")).map_err(|error| format!("this is not a Rust expression: {error}"))
}

#[derive(Default)]
struct Survey {
    bound: Vec<String>,
    free: Vec<String>,
    forbidden: Option<String>,
}

impl Visit<'_> for Survey {
    fn visit_expr(&mut self, expr: &syn::Expr) {
        match expr {
            syn::Expr::Loop(_) | syn::Expr::While(_) => self.forbidden = Some("a loop that may not end".into()),
            syn::Expr::Unsafe(_) => self.forbidden = Some("`unsafe`".into()),
            syn::Expr::Path(syn::ExprPath { path, .. }) => {
                let first = path.segments.first().map(|segment| segment.ident.to_string()).unwrap_or_default();
                if path.segments.len() > 1 && !NUMBER_TYPES.contains(&&*first) {
                    self.forbidden = Some(format!("a path that starts with `{first}`"));
                } else if path.segments.len() == 1
                    && !self.bound.contains(&first)
                    && !["Some", "None", "Ok"].contains(&&*first)
                {
                    self.free.push(first);
                }
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        self.bound.push(pattern.ident.to_string());
    }

    fn visit_item(&mut self, _: &syn::Item) {
        self.forbidden = Some("an item".into());
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        if !call.path.is_ident("matches") {
            self.forbidden = Some("a macro other than `matches!`".into());
        }
    }
}

fn survey(text: &str) -> std::result::Result<Survey, String> {
    let mut survey = Survey::default();
    survey.visit_block(&parse_code(text)?);
    Ok(survey)
}

fn check(text: &str, variables: &[&str]) -> std::result::Result<(), String> {
    let survey = survey(text)?;
    if let Some(forbidden) = survey.forbidden {
        return Err(format!("a code block is a pure expression, and cannot have {forbidden}"));
    }
    match survey.free.iter().find(|name| !variables.contains(&name.as_str())) {
        Some(name) => Err(format!("there is no `{name}` in this code block, only `{}`", variables.join("` and `"))),
        None if text.trim().is_empty() => Err("this code block is empty".into()),
        None => Ok(()),
    }
}

impl<'a> Model<'a> {
    pub(super) fn check_code_blocks(&mut self) {
        for (class, field) in CODE_FIELDS {
            let variables: &[&str] = if class == "Calc" { &["v", "w"] } else { &["v"] };
            for record in self.records.deriving(&[class]) {
                self.mistakes
                    .extend(check(record.text(field), variables).err().map(|cause| record.mistake(field, cause)));
            }
        }
    }

    pub(super) fn check_calc_operands(&self, calc: Rec<'a>, dag: &Dag) -> Result<()> {
        let words = calc.text("Value").split(|c: char| !c.is_alphanumeric() && c != '_');
        let uses_second = || {
            words.clone().any(|word| word == "w")
                && survey(calc.text("Value")).is_ok_and(|s| s.free.iter().any(|name| name == "w"))
        };
        match dag.items.len() {
            1 if uses_second() => fail(dag.operator.span, format!("`{calc}` uses `w`, so it takes two operands")),
            1 | 2 => Ok(()),
            count => fail(dag.operator.span, format!("`{calc}` takes one or two operands, but has {count}")),
        }
    }
}
