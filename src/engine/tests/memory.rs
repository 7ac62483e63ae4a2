//! Whether a room fits in memory follows from the room, the rule and the limit alone.

use std::sync::Arc;

use super::harness::{EVERYTHING, PATH, asked, engine, for_random_rules, is_out_of_memory};
use crate::base::budget::Limits;
use crate::base::column::Wanted;
use crate::base::kernel_name::Kernel;
use crate::engine::kernel::{CompiledRule, KernelChoice};

#[test]
fn near_the_limit_no_answer_depends_on_the_rooms_before() {
    let (mut fitted, mut refused) = (0, 0);
    let rules = for_random_rules(60, |seasoned, rooms, inventor| {
        let limits = Limits { steps: 2000, memory: 1 << (9 + inventor.below(9)), ..Limits::default() };
        let wanted = [Wanted::default(), PATH, EVERYTHING][inventor.below(3)];
        // A kernel that is asked for by name never puts its table off, so this makes them all.
        for kernel in [Kernel::Walker, Kernel::Queue, Kernel::Layered] {
            let mut eager = engine(seasoned, KernelChoice::Only(kernel), wanted, limits.clone());
            rooms.iter().for_each(|room| _ = eager.evaluate(room));
        }
        let mut used = engine(seasoned, KernelChoice::Auto, wanted, limits.clone());
        for room in rooms.iter().chain(rooms.iter().rev()) {
            let fresh = Arc::new(CompiledRule::new(seasoned.rule.clone()));
            let alone = engine(&fresh, KernelChoice::Auto, wanted, limits.clone()).evaluate(room);
            *if is_out_of_memory(&alone) { &mut refused } else { &mut fitted } += 1;
            let source = &seasoned.rule.source.text;
            assert_eq!(asked(used.evaluate(room), wanted), asked(alone, wanted), "{limits:?} on\n{source}{room:?}");
        }
    });
    assert!(fitted > rules * 5 / 6 && refused > rules * 5 / 6, "{fitted} rooms fitted and {refused} did not");
}
