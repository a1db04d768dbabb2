use std::ops::Range;

use super::free_list::{Extent, FreeList, GRAIN};

#[test]
fn ranges_never_overlap_and_all_come_back_as_one() {
    let (whole, mut random) = (0x1000..0x2_1000, fastrand::Rng::with_seed(7));
    let (mut list, mut taken) = (FreeList::new(whole.clone()), Vec::<Range<usize>>::new());
    for _ in 0..5000 {
        let extent = Extent { size: random.usize(1..3000), align: 1 << random.u32(0..10) };
        if random.bool() && !taken.is_empty() {
            list.give_back(taken.swap_remove(random.usize(..taken.len())));
        } else if list.has_room(extent) {
            let range = list.take(extent);
            assert!(range.len() >= extent.size && range.start.is_multiple_of(extent.align));
            assert!(whole.start <= range.start && range.end <= whole.end);
            assert!(taken.iter().all(|other| other.end <= range.start || range.end <= other.start));
            taken.push(range);
        }
    }
    taken.into_iter().for_each(|range| list.give_back(range));
    assert_eq!(list.take(Extent { size: whole.len(), align: GRAIN }), whole);
}
