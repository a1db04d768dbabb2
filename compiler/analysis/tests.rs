//! Compares the analyses with their definitions on random graphs.

use super::*;

fn analyse(successors: &[Vec<Node>]) -> ControlFlow {
    let mut flow = ControlFlow::default();
    flow.graph.clear();
    for targets in successors {
        targets.iter().for_each(|&target| flow.graph.add_edge(target, 1.0));
        flow.graph.end_node();
    }
    flow.graph.finish(0);
    flow.compute();
    flow
}

fn random_graphs() -> impl Iterator<Item = ControlFlow> {
    (0..1500).map(|seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let nodes = random.u32(1..14);
        let mut targets = |_| (0..random.u32(0..4)).map(|_| random.u32(0..nodes)).collect();
        analyse(&(0..nodes).map(&mut targets).collect::<Vec<_>>())
    })
}

/// Whether a path leads from `from` to `to` through allowed nodes only.
fn reaches(graph: &Graph, from: Node, to: Node, allowed: impl Fn(Node) -> bool) -> bool {
    let (mut seen, mut stack) = (vec![false; graph.node_count()], vec![from]);
    while let Some(node) = stack.pop() {
        if allowed(node) && !std::mem::replace(&mut seen[node as usize], true) {
            stack.extend(graph.successors(node));
        }
    }
    seen[to as usize]
}

#[test]
fn a_dominator_lies_on_every_path() {
    for ControlFlow { graph, dominators, .. } in random_graphs() {
        let nodes = graph.reverse_postorder();
        for (a, b) in nodes.iter().flat_map(|&a| nodes.iter().map(move |&b| (a, b))) {
            assert_eq!(dominators.dominates(a, b), !reaches(&graph, 0, b, |node| node != a));
            let is_parent = dominators.dominates(a, b) && dominators.depth(b) == dominators.depth(a) + 1;
            assert_eq!(dominators.immediate_dominator(b) == Some(a), is_parent);
            let common = nodes.iter().copied().filter(|&c| dominators.dominates(c, a) && dominators.dominates(c, b));
            assert_eq!(Some(dominators.common_dominator(a, b)), common.max_by_key(|&c| dominators.depth(c)));
        }
    }
}

#[test]
fn a_loop_is_its_headers_component_once_outer_headers_are_gone() {
    for ControlFlow { graph, loops, dominators, .. } in random_graphs() {
        let mut dominated = true;
        for id in 0..loops.count() as Loop {
            let header = loops.header(id);
            let allowed = |node| loops.parent(id).is_none_or(|up| loops.contains(up, node) && loops.header(up) != node);
            for &node in graph.reverse_postorder() {
                let on_cycle = reaches(&graph, header, node, allowed) && reaches(&graph, node, header, allowed);
                assert_eq!(loops.contains(id, node), on_cycle);
                dominated &= !on_cycle || dominators.dominates(header, node);
            }
        }
        assert_eq!(loops.is_reducible(), dominated);
    }
}

#[test]
fn frequencies_conserve_flow() {
    for ControlFlow { graph, loops, frequencies, .. } in random_graphs() {
        if !loops.is_reducible() || frequencies.all().iter().any(|&frequency| frequency > 20.0) {
            continue;
        }
        for &node in graph.reverse_postorder() {
            let entering: f32 = graph
                .incoming(node)
                .iter()
                .map(|&edge| frequencies.of(graph.source(edge)) * graph.probability(edge))
                .sum();
            let expected = entering + f32::from(node == 0);
            assert!((frequencies.of(node) / expected - 1.0).abs() < 1e-3);
        }
    }
}

#[test]
fn a_very_deep_nest_needs_no_stack_and_stays_finite() {
    let depth = 50_000;
    let headers = (0..depth).map(|node| vec![node + 1, 2 * depth]);
    let latches = (0..depth).map(|level| vec![depth - 1 - level, depth + level + 1]);
    let flow = analyse(&headers.chain(latches).chain([vec![]]).collect::<Vec<_>>());
    assert_eq!(flow.loops.depth(depth), depth);
    assert!(flow.frequencies.all().iter().all(|frequency| frequency.is_normal()));
}
