use std::cell::RefCell;

use crate::machine::{Counts, Machine, Settings};
use crate::{bytecode, syntax};

/// What a program prints, with its error last. That must be the same in every mode. The counts are of a compiled run.
fn run(source: &str) -> (String, Counts) {
    let run = |(interprets, stress)| {
        let lines = RefCell::new(Vec::new());
        let program = syntax::parse(source).and_then(|definitions| bytecode::translate(&definitions));
        let output = |line: &str| lines.borrow_mut().push(line.to_owned());
        let outcome = program.and_then(|program| Machine::run(&program, Settings { interprets, stress }, &output));
        let counts = outcome.inspect_err(|error| output(error)).unwrap_or_default();
        (lines.take().join(" "), counts)
    };
    let [compiled, others @ ..] = [(false, false), (false, true), (true, false), (true, true)].map(run);
    others.iter().for_each(|other| assert_eq!(other.0, compiled.0));
    compiled
}

#[test]
fn the_tour_misses_once_for_each_shape_and_deoptimises_once() {
    let (output, counts) = run(include_str!("tour.pebble"));
    assert_eq!(output, "5050 2432902008176640000 1.1240007277776077e21");
    assert_eq!((counts.cache_misses.get(), counts.deoptimisations.get()), (6, 1));
}

#[test]
fn a_tree_survives_the_garbage_around_it() {
    let (output, counts) = run("
        (def (tree depth) (if (< 0 depth) (object (left (tree (- depth 1))) (right (tree (- depth 1)))) nil))
        (def (size node) (if node (+ 1 (+ (size (get node left)) (size (get node right)))) 0))
        (def (main)
          (let kept (tree 5)) (let round 0)
          (while (< round 10) (tree 6) (set round (+ round 1)))
          (print (size kept)))");
    assert_eq!(output, "31");
    assert!(counts.collections.get() > 1);
}

#[test]
fn a_deoptimised_frame_keeps_its_objects_and_its_callers() {
    let (output, counts) = run("
        (def (grow n) (let box (object (n 7))) (let large (+ n n)) (print (get box n)) (print (< large 0)) large)
        (def (main) (let box (object (n 8))) (print (- (grow 4000000000000000000) 1)) (print (get box n)))");
    assert_eq!((&*output, counts.deoptimisations.get()), ("7 nil 8e18 8", 2));
}

#[test]
fn a_site_with_many_shapes_stays_right() {
    let objects = ["", "(a 0)", "(b 0)", "(c 0)", "(a 0) (b 0)", "(d 0)"].iter().zip(1..);
    let prints: String = objects.map(|(fields, n)| format!("(print (x (object {fields} (x {n}))))")).collect();
    let (output, counts) = run(&format!("(def (x o) (get o x)) (def (main) {prints} {prints})"));
    assert_eq!((&*output, counts.cache_misses.get()), ("1 2 3 4 5 6 1 2 3 4 5 6", 8));
}

#[test]
fn errors_name_their_cause() {
    let error = |body: &str| run(&format!("(def (x o) (get o x))\n(def (main) {body})")).0;
    assert_eq!(error("(print (x (object (x 1)))) (x 5)"), "1 5 has no field `x`");
    assert_eq!(error("(+ 1 nil)"), "nil is not a number");
    assert_eq!(error("(x y)"), "line 2: there is no variable `y`");
    assert_eq!(error("(x"), "line 2: this `(` is never closed");
}

#[test]
fn endless_recursion_is_an_error() {
    let program = bytecode::translate(&syntax::parse("(def (main) (+ 1 (main)))").unwrap()).unwrap();
    for interprets in [false, true] {
        let outcome = Machine::run(&program, Settings { interprets, stress: false }, &|_| ());
        assert_eq!(outcome.unwrap_err(), "calls are nested too deeply");
    }
}
