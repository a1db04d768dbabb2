//! Every integration test, in one binary, since linking many is slow.

mod abi;
mod allocation;
mod command_line;
mod debug;
mod embedding;
mod encodings;
mod execution;
mod explain;
mod far_branches;
mod files;
mod input;
mod input_errors;
mod limits;
mod linking;
mod operations;
mod output_files;
mod passes;
mod runtime;
mod rustc;
mod selection;
mod structure;
mod support;
mod target_tools;
mod thread_local;
