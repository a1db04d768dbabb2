//! Where each value is at each point, once registers and slots are given out.

use super::layout::Point;
use super::values::{Backing, Segment, Values};
use super::webs::{Held, Web, Webs};
use crate::target::{PReg, Slot, VReg};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Register(PReg),
    Slot(Slot),
    /// The instruction that makes the value.
    Recipe(u32),
}

#[derive(Clone, Copy)]
pub struct Places<'a> {
    pub values: &'a Values,
    pub webs: &'a Webs,
}

impl<'a> Places<'a> {
    /// Where a value is at a point at which it is live. A recipe may be asked for anywhere.
    #[inline]
    pub fn at(self, id: VReg, point: Point) -> Place {
        let value = &self.values[id];
        match (value.arrives_in, value.register) {
            (Some(register), _) if point < value.start => Place::Register(register),
            (_, Some(register)) => Place::Register(register),
            _ => self.search(id, point),
        }
    }

    fn search(self, id: VReg, point: Point) -> Place {
        let Some(web) = self.webs.list.get(self.values[id].web as usize) else { return self.in_memory(id) };
        let held = self.held(web);
        match held.get(held.partition_point(|held| held.span.end <= point)) {
            Some(held) if held.span.start <= point => Place::Register(held.register),
            _ => self.in_memory(id),
        }
    }

    pub fn in_memory(self, id: VReg) -> Place {
        let value = &self.values[id];
        match value.backing {
            Backing::Spilled => {
                Place::Slot(self.webs.list[value.web as usize].slot.expect("it is in memory somewhere"))
            }
            Backing::Home(home) => Place::Slot(home),
            Backing::Recipe => Place::Recipe(value.def),
        }
    }

    pub fn held(self, web: &Web) -> &'a [Held] {
        &self.webs.held[web.held.range()]
    }

    pub fn segments(self, web: &Web) -> &'a [Segment] {
        &self.values.segments[web.segments.range()]
    }
}
