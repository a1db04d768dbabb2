// Everything that a target description builds on. A target's `target.td` includes this file first.

include "base/operations.td"
include "base/operands.td"
include "base/instructions.td"
include "base/branches.td"
include "base/pseudos.td"
include "base/patterns.td"
include "base/vectors.td"
include "base/conventions.td"
include "base/frame.td"
include "base/target.td"
include "base/expansions.td"
include "base/rewrites.td"
