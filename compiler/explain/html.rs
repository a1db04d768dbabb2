//! The page's markup. Text from the input goes only between tags, and only through [`escape`].

use std::fmt::Write;

use crate::mir::NO_ORIGIN;

/// Lines are grouped, so that a browser can skip the layout of those that are out of sight.
const LINES_IN_GROUP: usize = 100;

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

pub fn chip(class: &str, text: &str) -> String {
    format!("<span class='chip {class}'>{}</span>", escape(text))
}

/// What a line has to do with the IR's values, by their numbers.
#[derive(Clone)]
pub struct Links {
    /// The instruction that it comes from.
    pub origin: u32,
    /// The values that it reads, moves or holds.
    pub uses: Vec<u32>,
}

impl Links {
    pub const NONE: Links = Links::to(NO_ORIGIN);

    pub const fn to(origin: u32) -> Links {
        Links { origin, uses: Vec::new() }
    }

    pub fn attributes(&self) -> String {
        let uses: Vec<_> = self.uses.iter().filter(|&&value| value != NO_ORIGIN).map(u32::to_string).collect();
        let origin = if self.origin == NO_ORIGIN { String::new() } else { format!(" data-o={}", self.origin) };
        if uses.is_empty() { origin } else { format!("{origin} data-u='{}'", uses.join(" ")) }
    }
}

/// With its markup.
pub type Line = (Links, String);

pub fn pane(class: &str, title: &str, remark: &str, body: &str) -> String {
    format!("<div class='pane {class}'><header><h3>{title}</h3>{remark}</header><div class=body>{body}</div></div>")
}

pub fn listing(lines: &[Line]) -> String {
    let mut html = String::new();
    for group in lines.chunks(LINES_IN_GROUP) {
        html += "<section>";
        for (links, markup) in group {
            let _ = write!(html, "<p{}>{markup}</p>", links.attributes());
        }
        html += "</section>";
    }
    html
}

/// The whole page, around what [`Explanation::finish`](super::Explanation::finish) gave for each function.
pub fn page(title: &str, functions: &str) -> String {
    let (title, style) = (escape(title), include_str!("page.css"));
    let script = concat!(include_str!("chart.js"), include_str!("page.js"));
    format!(
        "<!doctype html>\n<html lang=en><meta charset=utf-8><title>{title}</title><style>{style}</style>\n\
         <h1>{title}</h1>\n{functions}<script>{script}</script></html>\n"
    )
}
