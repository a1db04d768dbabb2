//! The source position of each instruction, and the tree of blocks and inlined calls that the positions lie in.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{MAX_DEPTH, Stages};
use crate::ir::{self, DebugLocation, Field, MetadataId, Module, NodeKind, SourcePosition, Value};
use crate::mir;
use crate::target::Opcode;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub file: Option<MetadataId>,
    pub line: u32,
    pub column: u16,
    pub scope: u32,
}

/// The function, one of its blocks, or one inlined copy of either.
#[derive(Clone, Debug)]
pub struct Scope {
    pub node: MetadataId,
    pub parent: Option<u32>,
    /// Where the call was, for an inlined function.
    pub call: Option<Position>,
    /// Whether it is or lies in an inlined function.
    pub is_inlined: bool,
    /// The addresses of its code, that of inner scopes included.
    pub ranges: Vec<Range<u32>>,
    /// The index after the last of those instructions.
    pub end: u32,
    depth: u32,
}

/// A scope's node, and the call that it is inlined at.
type Instance = (MetadataId, Option<MetadataId>);

pub struct Scopes {
    pub list: Vec<Scope>,
    /// The position of the prologue.
    pub start: Position,
    /// Each gives a file and a scope.
    known: FxHashMap<Instance, Option<Position>>,
}

/// The IR instruction behind each machine instruction, unless that has left its block or only receives values.
pub fn reliable_origins(ir: &ir::Function, func: &mir::Function) -> Vec<Option<Value>> {
    let origin_of = |inst: &mir::Inst| {
        let origin = ((inst.origin as usize) < ir.value_count()).then(|| Value::from_u32(inst.origin))?;
        (inst.opcode != Opcode::INCOMING).then_some((origin, ir.block_of(origin)?))
    };
    let mut origins = vec![None; func.insts.len()];
    for &block in &func.order {
        let home = func.insts_of(block).last().and_then(origin_of).map(|origin| origin.1);
        for (inst, index) in func.insts_of(block).iter().zip(func.blocks[block].insts.clone()) {
            origins[index as usize] = origin_of(inst).filter(|origin| Some(origin.1) == home).map(|origin| origin.0);
        }
    }
    origins
}

pub fn read_position(module: &Module, location: DebugLocation) -> Option<SourcePosition> {
    let node = match location {
        DebugLocation::Fields(position) => return Some(position),
        DebugLocation::Node(id) => module.node(id)?,
    };
    Some(SourcePosition {
        line: node.number(Field::Line) as u32,
        column: node.number(Field::Column) as u16,
        scope: node.reference(Field::Scope)?,
        inlined_at: node.reference(Field::InlinedAt),
    })
}

impl Scopes {
    pub fn new(module: &Module, subprogram: MetadataId) -> Option<Scopes> {
        let node = module.node(subprogram).filter(|node| node.kind == NodeKind::Subprogram)?;
        let line = Some(node.number(Field::ScopeLine)).filter(|&line| line != 0).unwrap_or(node.number(Field::Line));
        let start = Position { file: node.reference(Field::File), line: line as u32, column: 0, scope: 0 };
        let ranges = Vec::new();
        let root = Scope { node: subprogram, parent: None, call: None, is_inlined: false, ranges, end: 0, depth: 0 };
        Some(Scopes { list: vec![root], start, known: FxHashMap::from_iter([((subprogram, None), Some(start))]) })
    }

    /// The position of each instruction. One that has none takes a neighbour's, except at the start of the function.
    pub fn locate(&mut self, stages: Stages, func: &mir::Function, origins: &[Option<Value>]) -> Vec<Option<Position>> {
        let (mut positions, mut last) = (Vec::with_capacity(origins.len()), (None, None));
        for origin in origins {
            let location = origin.and_then(|origin| stages.ir.debug_location(origin));
            if location.is_some() && location != last.0 {
                last = (location, location.and_then(|location| self.position(stages.module, location, 0)));
            }
            positions.push(location.and(last.1));
        }
        for &block in &func.order {
            let insts = &func.blocks[block].insts;
            let own = &mut positions[insts.start as usize..insts.end as usize];
            let mut latest = own.iter().find_map(|&position| position).filter(|_| block != func.order[0]);
            for position in own {
                latest = position.or(latest);
                *position = latest;
            }
        }
        self.find_ends(&positions);
        positions
    }

    fn find_ends(&mut self, positions: &[Option<Position>]) {
        for (position, end) in positions.iter().zip(1..) {
            self.list[position.map_or(0, |position| position.scope) as usize].end = end;
        }
        for index in (0..self.list.len()).rev() {
            if let Scope { parent: Some(parent), end, .. } = self.list[index] {
                let parent = &mut self.list[parent as usize];
                parent.end = parent.end.max(end);
            }
        }
    }

    /// The scope that a node stands for, in one copy of its function.
    pub fn find(&mut self, module: &Module, node: MetadataId, inlined_at: Option<MetadataId>) -> Option<u32> {
        Some(self.instance(module, (node, inlined_at), 0)?.scope)
    }

    fn position(&mut self, module: &Module, location: DebugLocation, depth: u32) -> Option<Position> {
        let SourcePosition { line, column, scope, inlined_at } = read_position(module, location)?;
        Some(Position { line, column, ..self.instance(module, (scope, inlined_at), depth)? })
    }

    fn instance(&mut self, module: &Module, instance: Instance, depth: u32) -> Option<Position> {
        if let Some(&known) = self.known.get(&instance) {
            return known;
        }
        let added = if depth < MAX_DEPTH { self.add(module, instance, depth + 1) } else { None };
        self.known.insert(instance, added);
        added
    }

    fn add(&mut self, module: &Module, (id, inlined_at): Instance, depth: u32) -> Option<Position> {
        let node = module.node(id)?;
        let outer = match node.kind {
            NodeKind::Subprogram => self.position(module, DebugLocation::Node(inlined_at?), depth)?,
            NodeKind::Block | NodeKind::BlockFile => {
                self.instance(module, (node.reference(Field::Scope)?, inlined_at), depth)?
            }
            _ => return None,
        };
        let (file, depth) = (node.reference(Field::File), self.list[outer.scope as usize].depth + 1);
        if node.kind == NodeKind::BlockFile {
            return Some(Position { file, ..outer });
        }
        let (parent, call) = (Some(outer.scope), (node.kind == NodeKind::Subprogram).then_some(outer));
        let scope =
            Scope { node: id, parent, call, is_inlined: inlined_at.is_some(), ranges: Vec::new(), end: 0, depth };
        (depth < MAX_DEPTH).then(|| {
            self.list.push(scope);
            Position { file, scope: self.list.len() as u32 - 1, ..outer }
        })
    }
}
