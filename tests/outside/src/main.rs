//! A crate with a target of its own. It compiles the LLVM text in its first argument to standard output.

use std::io::Write;

mod mine {
    cairn::target!("my.td");
}

/// What `cairn td new toy` writes.
mod toy {
    cairn::target!("toy/target.td");
}

fn main() {
    assert_eq!(toy::TARGET.facts.triple, "toy-linux-gnu");
    assert_eq!(mine::TARGET[cairn::target::Opcode::from(mine::Instruction::MY_EXTEND)].name, "MY_EXTEND");
    let text = std::env::args().nth(1).expect("some LLVM text").leak();
    let mut module = cairn::llvm::read_module(text.as_bytes()).unwrap();
    let mut options = cairn::Options::default();
    (options.target, options.file_type, options.verify) = (Some(&mine::TARGET), cairn::FileType::Assembly, true);
    std::io::stdout().write_all(&cairn::compile(&mut module, &options).unwrap().bytes).unwrap();
}
