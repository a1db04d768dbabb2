//! A grid finds what a plain set finds, at every number of summaries.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::grid::Grid;
use super::layout::Span;

#[test]
fn the_first_point_is_found_as_points_come_and_go() {
    let (mut random, mut grid) = (Rng::with_seed(1), Grid::default());
    for end in [100, 1 << 21, 20_000, 1 << 15] {
        grid.reset(2, end);
        let mut rows = [BTreeSet::new(), BTreeSet::new()];
        for _ in 0..2000 {
            let (row, point) = (random.usize(..2), random.u32(..end));
            match rows[row].range(point..).next() {
                Some(&old) if random.bool() => {
                    rows[row].remove(&old);
                    grid.clear_bits(row, old as usize / 64, 1u64 << (old % 64));
                }
                _ => {
                    rows[row].insert(point);
                    grid.set(row, Span::new(point, point + 1));
                }
            }
            let start = random.u32(..end);
            let span = Span::new(start, random.u32(start..end) + 1);
            assert_eq!(grid.first(row, span), rows[row].range(span.start..span.end).next().copied());
        }
    }
}
