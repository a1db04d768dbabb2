//! What the allocator did, for `--stats`.

macro_rules! counters {
    ($($field:ident $name:literal,)*) => {
        #[derive(Clone, Debug, Default)]
        pub struct Stats {
            $(#[doc = $name] pub $field: u64,)*
        }

        impl Stats {
            /// Each counter with its description.
            pub fn counters(&self) -> impl Iterator<Item = (&'static str, u64)> {
                [$(($name, self.$field),)*].into_iter()
            }
        }
    };
}

counters! {
    webs "webs",
    aliases "copies of a live value dropped",
    coalesced "copies coalesced",
    commuted "instructions commuted",
    untied "three-address forms chosen",
    evictions "evictions",
    region_splits "splits by region",
    loop_splits "splits around loops",
    block_splits "splits by block",
    call_splits "splits around calls",
    local_splits "splits inside a block",
    leftovers "leftover pieces spilled with their parent",
    saves_avoided "callee-saved registers declined",
    copies "copies",
    spills "spills",
    reloads "reloads",
    rematerialised "values rematerialised",
    homes "stack arguments left in their homes",
    dead_definitions "dead definitions removed",
    folded_loads "reloads folded",
    folded_updates "read-modify-writes folded",
    redundant_stores "spills of a stored value removed",
    hoisted_stores "spills merged into a dominating one",
    stored_arguments "variables stored only where they change",
    slots "spill slots",
    sibling_slots "spill slots that serve several pieces",
    shared_slots "spill slots shared",
    split_edges "edges split",
    shared_edges "edge blocks shared",
}
