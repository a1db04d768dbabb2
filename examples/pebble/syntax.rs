//! Reads S-expressions. A semicolon starts a comment.

/// The translator recurses over lists.
const MAX_DEPTH: usize = 200;

pub enum Form<'a> {
    Word(&'a str),
    List(Vec<Expression<'a>>),
}

pub struct Expression<'a> {
    pub form: Form<'a>,
    pub line: usize,
}

impl<'a> Expression<'a> {
    pub fn error(&self, message: impl std::fmt::Display) -> String {
        format!("line {}: {message}", self.line)
    }

    pub fn word(&self) -> Result<&'a str, String> {
        if let Form::Word(word) = self.form { Ok(word) } else { Err(self.error("expected a name")) }
    }

    /// The first word of a list, and the rest.
    pub fn split(&self) -> Result<(&'a str, &[Expression<'a>]), String> {
        match &self.form {
            Form::List(members) if !members.is_empty() => Ok((members[0].word()?, &members[1..])),
            _ => Err(self.error("expected a list that starts with a name")),
        }
    }
}

pub fn parse(source: &str) -> Result<Vec<Expression<'_>>, String> {
    // The members of the innermost list so far, and those of each list around it, with the line where it was left.
    let (mut members, mut outer) = (Vec::new(), Vec::new());
    for (line, text) in (1..).zip(source.trim_start_matches('\u{feff}').lines()) {
        for token in tokens(text.split(';').next().unwrap_or_default()) {
            match token {
                "(" if outer.len() == MAX_DEPTH => return Err(format!("line {line}: lists are nested too deeply")),
                "(" => outer.push((std::mem::take(&mut members), line)),
                ")" => {
                    let (around, line) = outer.pop().ok_or(format!("line {line}: this `)` closes nothing"))?;
                    let form = Form::List(std::mem::replace(&mut members, around));
                    members.push(Expression { form, line });
                }
                word => members.push(Expression { form: Form::Word(word), line }),
            }
        }
    }
    outer.pop().map_or(Ok(members), |(_, line)| Err(format!("line {line}: this `(` is never closed")))
}

fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split_whitespace().flat_map(|word| word.split_inclusive(['(', ')']));
    let split = pieces.map(|piece| piece.split_at(piece.trim_end_matches(['(', ')']).len()));
    split.flat_map(<[&str; 2]>::from).filter(|token| !token.is_empty())
}
