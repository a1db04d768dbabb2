//! Tests of the library and the command, a module for each topic.

mod encodings;
