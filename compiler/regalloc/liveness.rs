//! Exact live ranges, in time proportional to the code and the number of segments.

use super::layout::{Layout, Point, Span};
use super::sets::{Set, Sets};
use super::values::{Segment, Value, Values};
use super::{NONE, Run};
use crate::analysis::{Node, refill};
use crate::target::VReg;

#[derive(Clone, Copy, Default)]
struct BlockSets {
    live_in: Set,
    /// Without the arguments of its edges, which count as uses at its last point.
    live_out: Set,
    /// The numbers of the globals that it defines. Those that are live into it have lower ones.
    defined: Run,
    reads: Run,
}

#[derive(Default)]
pub struct Liveness {
    sets: Sets,
    blocks: Vec<BlockSets>,
    /// For each global, where the segment that the backward sweep is in ends, or zero.
    open: Vec<Point>,
    found: Vec<Segment>,
}

impl Liveness {
    /// Gives every value its segments.
    pub fn compute(&mut self, layout: &Layout, values: &mut Values) {
        self.sets.reset(values.globals.len());
        refill(&mut self.blocks, layout.graph.node_count(), BlockSets::default());
        if !values.globals.is_empty() {
            self.number_globals(layout, values);
            self.solve(layout, values);
            self.sweep(layout, values);
            self.distribute(values);
        }
        for (index, value) in values.table.iter_mut().enumerate() {
            if value.global == NONE && value.start < value.end {
                let span = Span::new(value.start, value.end);
                values.segments.push(Segment { span, value: VReg::from_u32(index as u32) });
                value.segments = Run::since(values.segments.len() - 1, &values.segments);
            }
        }
    }

    pub fn is_live_in(&self, value: &Value, block: Node) -> bool {
        value.global != NONE && self.sets.contains(self.blocks[block as usize].live_in, value.global)
    }

    fn number_globals(&mut self, layout: &Layout, values: &mut Values) {
        let Values { table, globals, global_reads, .. } = values;
        globals.sort_unstable_by_key(|value| (table[value.as_u32() as usize].start, *value));
        let (mut defined, mut reads) = (Run::default(), Run::default());
        for &block in &layout.order {
            let end = layout.block(block).span.end;
            (defined.start, reads.start) = (defined.end, reads.end);
            while let Some(value) = globals.get(defined.end as usize).map(|value| &mut table[value.as_u32() as usize])
                && value.start < end
            {
                value.global = defined.end;
                defined.end += 1;
            }
            reads.end += global_reads[reads.end as usize..].iter().take_while(|read| read.1 <= end).count() as u32;
            self.blocks[block as usize] = BlockSets { defined, reads, ..BlockSets::default() };
        }
    }

    fn solve(&mut self, layout: &Layout, values: &Values) {
        for &block in layout.order.iter().rev() {
            let through = self.pass_through(layout, block);
            let sets = &mut self.blocks[block as usize];
            let reads = values.global_reads[sets.reads.range()].iter().map(|&(value, _)| values[value].global);
            sets.live_in = self.sets.with(through, reads);
        }
        if layout.loops.is_reducible() {
            self.fill_loops(layout);
        } else {
            while self.propagate(layout) {}
        }
    }

    /// Updates what is live out of a block, and returns the part of it that comes from before.
    fn pass_through(&mut self, layout: &Layout, block: Node) -> Set {
        let mut live_out = self.blocks[block as usize].live_out;
        for &next in layout.graph.successors(block) {
            live_out = self.sets.union(live_out, self.blocks[next as usize].live_in);
        }
        self.blocks[block as usize].live_out = live_out;
        self.sets.below(live_out, self.blocks[block as usize].defined.start)
    }

    /// In SSA form, what is live into a loop's header is live throughout the loop.
    fn fill_loops(&mut self, layout: &Layout) {
        for &block in &layout.order {
            let Some(innermost) = layout.loops.innermost(block) else { continue };
            let header = layout.loops.header(innermost);
            let around = if header == block { layout.loops.parent(innermost) } else { Some(innermost) };
            let carried = around.map_or(0, |id| self.blocks[layout.loops.header(id) as usize].live_in);
            let sets = &mut self.blocks[block as usize];
            sets.live_in = self.sets.union(carried, sets.live_in);
            sets.live_out = self.sets.union(if header == block { sets.live_in } else { carried }, sets.live_out);
        }
    }

    fn propagate(&mut self, layout: &Layout) -> bool {
        let mut changed = false;
        for &block in layout.order.iter().rev() {
            let through = self.pass_through(layout, block);
            let live_in = &mut self.blocks[block as usize].live_in;
            let grown = self.sets.union(*live_in, through);
            changed |= std::mem::replace(live_in, grown) != grown;
        }
        changed
    }

    /// Finds the segments of all globals, last first, from how each block's set differs from the next one's.
    fn sweep(&mut self, layout: &Layout, values: &Values) {
        let Liveness { sets, blocks, open, found } = self;
        refill(open, values.globals.len(), 0);
        found.clear();
        let mut close = |open: &mut [Point], global: u32, start| {
            let span = Span::new(start, std::mem::take(&mut open[global as usize]));
            found.push(Segment { span, value: values.globals[global as usize] });
        };
        let mut live_after = 0;
        for &block in layout.order.iter().rev() {
            let (end, here) = (layout.block(block).span.end, blocks[block as usize]);
            sets.differences(live_after, here.live_out, &mut |global, is_live_after| {
                if is_live_after { close(open, global, end) } else { open[global as usize] = end }
            });
            for &(value, end) in &values.global_reads[here.reads.range()] {
                let open = &mut open[values[value].global as usize];
                *open = end.max(*open);
            }
            for global in here.defined.start..here.defined.end {
                close(open, global, values[values.globals[global as usize]].start);
            }
            live_after = here.live_in;
        }
    }

    /// Sorts the segments by value.
    fn distribute(&mut self, values: &mut Values) {
        for segment in &self.found {
            values[segment.value].segments.end += 1;
        }
        let mut total = 0;
        for value in &values.globals {
            let segments = &mut values.table[value.as_u32() as usize].segments;
            total += segments.end;
            *segments = Run { start: total, end: total };
        }
        values.segments.clone_from(&self.found);
        for &segment in &self.found {
            values[segment.value].segments.start -= 1;
            let index = values[segment.value].segments.start;
            values.segments[index as usize] = segment;
        }
    }
}
