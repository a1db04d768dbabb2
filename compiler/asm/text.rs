//! Cuts assembly text into statements, labels and operands.

/// Inserts count too, since they are beyond ASCII.
pub fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '.') || !character.is_ascii()
}

/// The word that a text starts with, and what follows it.
pub fn first_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|character| !is_in_word(character)).unwrap_or(text.len()))
}

/// A symbol's name, which may be quoted, and what follows it.
pub fn first_name(text: &str) -> (&str, &str) {
    if let Some(quoted) = text.strip_prefix('"').and_then(|rest| rest.split_once('"')) {
        return quoted;
    }
    let is_end = |(at, character): &(usize, char)| !is_in_word(*character) && (*character != '$' || *at == 0);
    text.split_at(text.char_indices().find(is_end).map_or(text.len(), |(at, _)| at))
}

pub fn unquote(text: &str) -> &str {
    text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text)
}

/// The size of the string that `text` starts with, quotes included.
fn string_length(text: &str) -> usize {
    let mut bytes = text.bytes().enumerate().skip(1);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'"' => return at + 1,
            b'\\' => drop(bytes.next()),
            _ => {}
        }
    }
    text.len()
}

/// The statements, without their comments. `comment` starts one that runs to the end of its line.
pub fn statements(mut source: &str, comment: &str) -> Vec<String> {
    let (mut all, mut current) = (Vec::new(), String::new());
    while let Some(character) = source.chars().next() {
        let opens_line = character == '#' && current.trim_start().is_empty();
        let mut length = character.len_utf8();
        if opens_line || source.starts_with(comment) || source.starts_with("//") {
            length = source.find('\n').unwrap_or(source.len());
        } else if let Some(inside) = source.strip_prefix("/*") {
            length = inside.find("*/").map_or(source.len(), |end| end + 4);
            current.push(' ');
        } else if matches!(character, '\n' | ';') {
            all.push(std::mem::take(&mut current));
        } else {
            length = if character == '"' { string_length(source) } else { length };
            current.push_str(&source[..length]);
        }
        source = &source[length..];
    }
    all.push(current);
    all
}

/// The labels that a statement starts with, and the rest.
pub fn labels(statement: &str) -> (Vec<&str>, &str) {
    let (mut labels, mut rest) = (Vec::new(), statement.trim());
    loop {
        let (name, after) = first_name(rest);
        let Some(after) = after.strip_prefix(':').filter(|_| !name.is_empty()) else { return (labels, rest) };
        labels.push(name);
        rest = after.trim_start();
    }
}

/// Where `wanted` first stands outside of brackets and strings.
pub fn find_outside(text: &str, wanted: char) -> Option<usize> {
    let (mut depth, mut string_end) = (0u32, 0);
    for (at, character) in text.char_indices() {
        match character {
            _ if at < string_end => {}
            _ if depth == 0 && (character == wanted || (wanted == ' ' && character.is_whitespace())) => {
                return Some(at);
            }
            '"' => string_end = at + string_length(&text[at..]),
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}

pub fn split_operands(mut text: &str) -> Vec<&str> {
    let mut operands = Vec::new();
    while let Some(comma) = find_outside(text, ',') {
        operands.push(text[..comma].trim());
        text = &text[comma + 1..];
    }
    operands.extend(Some(text.trim()).filter(|last| !last.is_empty()));
    operands
}

pub fn strip_prefix_of_any_case<'t>(text: &'t str, prefix: &str) -> Option<&'t str> {
    text.split_at_checked(prefix.len()).filter(|(head, _)| head.eq_ignore_ascii_case(prefix)).map(|(_, rest)| rest)
}
