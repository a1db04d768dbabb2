//! A compiler back end for language runtimes.
