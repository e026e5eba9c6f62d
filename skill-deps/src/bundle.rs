//! Following the edges from some skills: which requirements fit the budget, and in what order they load.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;
use skill_core::{Error, Library, Resolver, SkillId};

/// The bytes of body that the requirements of one load may take together. The skills that were asked for do not count.
pub(crate) const BUDGET_BYTES: usize = 128 << 10;

/// Some skills that were asked for, which are called its *roots*, with all that they require.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bundle {
    /// The skills to give to the model, with their bodies. Each comes once, after what it requires.
    pub skills: Vec<(SkillId, String)>,
    /// The roots and requirements that the model already has.
    pub present: Vec<SkillId>,
    /// The requirements that did not fit in 128 KiB.
    pub over_budget: Vec<SkillId>,
    /// The requirements that only the user can load, and that the model does not have.
    pub withheld: Vec<SkillId>,
    /// The skills that are only pointed at.
    pub related: Vec<SkillId>,
    /// The names that are required and not installed, or cannot be read.
    pub missing: Vec<String>,
    /// The sets of skills that require one another.
    pub cycles: Vec<Vec<SkillId>>,
}

/// A skill that the model gets or has.
struct Node {
    skill: SkillId,
    body: String,
    is_present: bool,
}

/// The bundle of `roots`. `has` says whether the model already has a skill with this very body.
///
/// The walk is breadth first, so that the nearest requirements have the first call on `budget`. What a skill past the
/// budget requires is not read: it comes with that skill if the model asks for it.
pub(crate) fn gather(
    library: &Library,
    resolver: &dyn Resolver,
    roots: &[SkillId],
    mut budget: usize,
    has: &dyn Fn(SkillId, &str) -> bool,
) -> Result<Bundle, Error> {
    let read = |skill| library.body(skill).map(|body| Node { skill, is_present: has(skill, &body), body });
    let mut bundle = Bundle::default();
    let mut graph = DiGraph::new();
    // Each skill that has been met, with its node. A requirement that was left out has none.
    let mut seen: HashMap<SkillId, Option<NodeIndex>> = HashMap::default();
    for &root in roots {
        if let Entry::Vacant(entry) = seen.entry(root) {
            entry.insert(Some(graph.add_node(read(root)?)));
        }
    }

    let mut queue: VecDeque<NodeIndex> = graph.node_indices().collect();
    while let Some(from) = queue.pop_front() {
        let mut edges = resolver.edges_in(graph[from].skill, &graph[from].body)?;
        // A host's resolver may know of skills that do not exist for this conversation.
        for skills in [&mut edges.required, &mut edges.related, &mut edges.withheld] {
            skills.retain(|&skill| library.contains(skill));
        }
        for skill in edges.required {
            let to = *seen.entry(skill).or_insert_with(|| {
                match read(skill) {
                    Ok(node) if node.is_present || node.body.len() <= budget => {
                        budget -= if node.is_present { 0 } else { node.body.len() };
                        queue.push_back(graph.add_node(node));
                        return queue.back().copied();
                    }
                    Ok(_) => bundle.over_budget.push(skill),
                    Err(_) => bundle.missing.push(library[skill].name().to_owned()),
                }
                None
            });
            if let Some(to) = to {
                graph.add_edge(from, to, ());
            }
        }
        bundle.missing.extend(edges.missing);
        if !graph[from].is_present {
            bundle.related.extend(edges.related);
            bundle.withheld.extend(edges.withheld);
        }
    }

    // A skill is reported once, and only in the first of these lists that it belongs to.
    bundle.withheld.retain(|&skill| seen.insert(skill, None).is_none() && !read(skill).is_ok_and(|it| it.is_present));
    bundle.related.retain(|&skill| seen.insert(skill, None).is_none());
    let mut named = HashSet::default();
    bundle.missing.retain(|name| named.insert(name.clone()));
    fill(&mut bundle, graph);
    Ok(bundle)
}

/// Puts the skills of `graph` in `bundle`, each after what it requires and otherwise in the order they were met.
fn fill(bundle: &mut Bundle, mut graph: DiGraph<Node, ()>) {
    // A depth-first walk finishes a skill after all that it requires, which is the order to load in. Both this walk
    // and `kosaraju_scc` keep their own stack, so a long chain cannot overflow the thread's.
    let mut finished = vec![0; graph.node_count()];
    let mut walk = DfsPostOrder::empty(&graph);
    let mut clock = 0_usize;
    for start in graph.node_indices() {
        walk.move_to(start);
        while let Some(node) = walk.next(&graph) {
            finished[node.index()] = clock;
            clock += 1;
        }
    }
    // A component is one skill, or several that require one another. Those stay together.
    let mut components = kosaraju_scc(&graph);
    components.iter_mut().for_each(|component| component.sort_by_key(|node| finished[node.index()]));
    components.sort_by_key(|component| component.last().map(|node| finished[node.index()]));

    for component in components {
        if component.len() > 1 {
            bundle.cycles.push(component.iter().map(|&node| graph[node].skill).collect());
        }
        for node in component {
            match &mut graph[node] {
                Node { skill, is_present: true, .. } => bundle.present.push(*skill),
                Node { skill, body, .. } => bundle.skills.push((*skill, std::mem::take(body))),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use skill_core::{MemoryCatalog, Skill};

    use super::*;
    use crate::Dependencies;

    /// All that can be reached from `starts` through the skills that are `open`.
    fn reachable(needs: &[BTreeSet<usize>], starts: &[usize], open: impl Fn(usize) -> bool) -> BTreeSet<usize> {
        let (mut seen, mut stack) = (BTreeSet::new(), starts.to_vec());
        while let Some(at) = stack.pop() {
            if seen.insert(at) && open(at) {
                stack.extend(&needs[at]);
            }
        }
        seen
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn each_reachable_skill_within_the_budget_loads_once_after_what_it_needs(
            needs in prop::collection::vec(prop::collection::btree_set(0..10_usize, 0..4), 10),
            roots in prop::collection::vec(0..10_usize, 1..4),
            present in prop::collection::btree_set(0..10_usize, 0..3),
            budget in 0..200_usize,
        ) {
            let body = |needs: &BTreeSet<usize>| needs.iter().map(|at| format!("/skill:s{at}\n\n")).collect::<String>();
            let skills: Vec<_> = needs.iter().enumerate().map(|(at, needs)| (format!("s{at}"), body(needs))).collect();
            let catalog = MemoryCatalog::from_iter(skills.iter().map(|(name, body)| (Skill::new(name, ""), body.as_str())));
            let library = Library::new(catalog).unwrap();
            let ids: Vec<_> = roots.iter().copied().map(SkillId::new).collect();
            let resolver = Dependencies::new(library.clone());
            let bundle = gather(&library, &resolver, &ids, budget, &|skill, _| present.contains(&skill.index())).unwrap();
            let indexes = |skills: &[SkillId]| skills.iter().map(|skill| skill.index()).collect::<Vec<_>>();
            let sent: Vec<_> = bundle.skills.iter().map(|(skill, _)| *skill).collect();
            let (order, left_out) = (indexes(&sent), indexes(&bundle.over_budget));
            let reach = |starts: &[usize]| reachable(&needs, starts, |at| !left_out.contains(&at));

            let mut all = [order.clone(), left_out.clone(), indexes(&bundle.present)].concat();
            all.sort_unstable();
            prop_assert_eq!(all, Vec::from_iter(reach(&roots)));
            prop_assert!(order.iter().all(|at| !present.contains(at)));
            let spent: usize = order.iter().filter(|at| !roots.contains(at)).map(|&at| skills[at].1.len()).sum();
            prop_assert!(spent <= budget);
            prop_assert!(left_out.iter().all(|at| !roots.contains(at) && skills[*at].1.len() > budget - spent));
            for (place, &early) in order.iter().enumerate() {
                for &late in order[place + 1..].iter().filter(|late| reach(&[early]).contains(late)) {
                    let in_cycle = |cycle: &Vec<SkillId>| [early, late].iter().all(|at| indexes(cycle).contains(at));
                    prop_assert!(reach(&[late]).contains(&early) && bundle.cycles.iter().any(in_cycle));
                }
            }
        }
    }
}
