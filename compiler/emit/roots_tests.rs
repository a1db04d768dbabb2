use cairn_runtime::Location;

use super::roots::RootRanges;

fn slot(number: usize) -> Location {
    Location::Indirect { register: 0, offset: 8 * number as i32, size: 8 }
}

#[test]
fn each_record_keeps_its_roots_in_any_order() {
    const SAFEPOINTS: u32 = 12;
    const SLOTS: usize = 5;
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let mut range =
            || Some(random.u32(..SAFEPOINTS)).map(|start| start..random.u32(start + 1..=SAFEPOINTS)).unwrap();
        let allocated: Vec<_> = (0..2 * SLOTS).map(|index| (slot(index % SLOTS), range())).collect();
        let mut order: Vec<u32> = (0..SAFEPOINTS).collect();
        random.shuffle(&mut order);

        let (mut ranges, mut roots) = (RootRanges::default(), Vec::new());
        allocated.iter().for_each(|(location, safepoints)| ranges.add(*location, safepoints.clone()));
        ranges.start();
        (0..).zip(&order).for_each(|(record, &safepoint)| ranges.visit(safepoint, record, Vec::new(), &mut roots));
        ranges.finish(SAFEPOINTS, &mut roots);

        for (record, safepoint) in (0..).zip(&order) {
            for location in (0..SLOTS).map(slot) {
                let is_live = allocated.iter().any(|(it, range)| *it == location && range.contains(safepoint));
                let reports = roots.iter().filter(|root| root.derived == location && root.records.contains(&record));
                assert_eq!(reports.count(), usize::from(is_live));
            }
        }
    }
}

#[test]
fn a_listed_derived_pointer_is_not_also_its_own_base() {
    let (mut ranges, mut roots) = (RootRanges::default(), Vec::new());
    ranges.add(slot(0), 0..2);
    ranges.add(slot(1), 0..2);
    ranges.start();
    ranges.visit(0, 0, vec![(slot(0), slot(1)), (slot(0), slot(0))], &mut roots);
    ranges.visit(1, 1, Vec::new(), &mut roots);
    ranges.finish(2, &mut roots);
    let found: Vec<_> = roots.into_iter().map(|root| (root.base, root.derived, root.records)).collect();
    assert_eq!(found, [(slot(0), slot(1), 0..1), (slot(0), slot(0), 0..2), (slot(1), slot(1), 1..2)]);
}
