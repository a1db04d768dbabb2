//! Stack map formats and the frame walker.
