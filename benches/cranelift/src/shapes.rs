//! Random functions of a given shape and size, as a front end would hold them.

use fastrand::Rng;

pub const VARIABLES: usize = 8;
/// The size of the memory that a function works on.
pub const WORDS: usize = 64;

#[derive(Clone, Copy)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Xor,
}

#[derive(Clone, Copy)]
pub enum Operand {
    Variable(usize),
    Constant(i64),
    /// The word of memory at this byte offset.
    Memory(i32),
}

/// Every variable starts out as the function's argument, and the result is the first.
pub enum Statement {
    /// Combines a variable with an operand.
    Update(usize, Operator, Operand),
    Store(usize, i32),
    /// Sets a variable to what a function of the host makes of it and another.
    Call(usize, usize),
    IfLess(usize, Operand, Vec<Statement>, Vec<Statement>),
    Repeat(i64, Vec<Statement>),
}

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Straight,
    Branches,
    Loops,
    Calls,
}

impl Operand {
    fn instructions(self) -> usize {
        matches!(self, Operand::Memory(_)).into()
    }
}

/// Constants, and the reading and writing of variables, don't count.
fn instructions(body: &[Statement]) -> usize {
    let size = |statement: &Statement| match statement {
        Statement::Update(_, _, operand) => 1 + operand.instructions(),
        Statement::Store(..) | Statement::Call(..) => 1,
        Statement::IfLess(_, operand, yes, no) => 4 + operand.instructions() + instructions(yes) + instructions(no),
        Statement::Repeat(_, body) => 4 + instructions(body),
    };
    body.iter().map(size).sum()
}

fn offset(random: &mut Rng) -> i32 {
    8 * random.i32(0..WORDS as i32)
}

fn operand(random: &mut Rng, partner: usize) -> Operand {
    match random.u32(..4) {
        0 => Operand::Constant(random.i64(1..500) * 2 + 1),
        1 => Operand::Memory(offset(random)),
        _ => Operand::Variable((partner + random.usize(1..VARIABLES)) % VARIABLES),
    }
}

/// Some updates and then a store of the last, so that little is dead.
fn computation(random: &mut Rng, updates: usize) -> Vec<Statement> {
    let operators = [Operator::Add, Operator::Subtract, Operator::Multiply, Operator::Xor];
    let (mut body, mut variable) = (Vec::new(), 0);
    for _ in 0..updates {
        variable = random.usize(..VARIABLES);
        body.push(Statement::Update(variable, operators[random.usize(..operators.len())], operand(random, variable)));
    }
    body.push(Statement::Store(variable, offset(random)));
    body
}

impl Shape {
    pub const ALL: [Shape; 4] = [Shape::Straight, Shape::Branches, Shape::Loops, Shape::Calls];

    /// A body with at least this many instructions, and at most a few more.
    pub fn body(self, size: usize) -> Vec<Statement> {
        let (random, mut body, mut so_far) = (&mut Rng::with_seed(1), Vec::new(), 0);
        while so_far < size {
            let piece = self.piece(random);
            so_far += instructions(&piece);
            body.extend(piece);
        }
        body
    }

    fn piece(self, random: &mut Rng) -> Vec<Statement> {
        let variable = random.usize(..VARIABLES);
        match self {
            Shape::Straight => computation(random, 3),
            Shape::Branches => {
                let limit = Operand::Memory(offset(random));
                vec![Statement::IfLess(variable, limit, computation(random, 2), computation(random, 1))]
            }
            Shape::Loops => vec![Statement::Repeat(random.i64(4..16), computation(random, 4))],
            Shape::Calls => {
                let call = Statement::Call(variable, random.usize(..VARIABLES));
                [call].into_iter().chain(computation(random, 2)).collect()
            }
        }
    }
}
