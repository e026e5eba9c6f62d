//! From roots to a bundle: which requirements fit the budget, and in what order they load.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;
use skill_core::{Bundle, Edges, Error, Library, SkillId};

/// A skill that the model gets or has.
struct Node {
    skill: SkillId,
    body: String,
    is_present: bool,
}

/// Walks out from `roots` breadth first, so that the nearest requirements have the first call on `budget`. What a
/// skill past the budget requires is not read: it comes with that skill if the model asks for it.
pub(crate) fn resolve(
    library: &Library,
    roots: &[SkillId],
    mut budget: usize,
    has: &dyn Fn(SkillId, &str) -> bool,
    edges_in: &dyn Fn(SkillId, &str) -> Edges,
) -> Result<Bundle, Error> {
    let read = |skill| library.body(skill).map(|body| Node { skill, is_present: has(skill, &body), body });
    let mut bundle = Bundle::default();
    let mut graph = DiGraph::new();
    // `None` for a requirement that was left out.
    let mut seen: HashMap<SkillId, Option<NodeIndex>> = HashMap::default();
    for &root in roots {
        if let Entry::Vacant(entry) = seen.entry(root) {
            entry.insert(Some(graph.add_node(read(root)?)));
        }
    }

    let mut queue: VecDeque<NodeIndex> = graph.node_indices().collect();
    while let Some(from) = queue.pop_front() {
        let edges = edges_in(graph[from].skill, &graph[from].body);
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

    bundle.withheld.retain(|&skill| seen.insert(skill, None).is_none() && !read(skill).is_ok_and(|it| it.is_present));
    bundle.related.retain(|&skill| seen.insert(skill, None).is_none());
    let mut named = HashSet::default();
    bundle.missing.retain(|name| named.insert(name.clone()));
    fill(&mut bundle, graph);
    Ok(bundle)
}

/// Puts the skills of `graph` in `bundle`, each after what it requires and otherwise in the order they were met.
fn fill(bundle: &mut Bundle, mut graph: DiGraph<Node, ()>) {
    // Both of these walks keep their own stack, unlike `tarjan_scc`.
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
