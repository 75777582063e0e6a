//! From a component's states to the nodes of its [`System`], and back.
//!
//! At γ = 1 a policy can roam a free end component at no cost, so all its states share one value.
//! Each such set becomes one node, which may also stay forever, for 0. Every cycle that is left
//! then has a reward on it.

use std::borrow::Cow;

use super::{RightHandSide, System};
use crate::error::{Refusal, SolveError};
use crate::graph::{Components, EndComponents, NONE, attract};
use crate::model::Rows;

pub(crate) struct Component<'a> {
    /// The states, by their numbers in the model.
    pub members: &'a [u32],
    pub system: Cow<'a, System>,
    collapsed: Option<Collapsed<'a>>,
}

struct Collapsed<'a> {
    /// The system with one node for each member.
    plain: Cow<'a, System>,
    node_of: Vec<u32>,
    /// The collapsed system's choice for each choice of `plain`, unless that never leaves its node.
    choice_of: Vec<Option<u32>>,
    /// Whether each choice of `plain` stays inside a free end component.
    stays: Vec<bool>,
}

impl System {
    /// One node for each member of a component.
    pub fn plain(model: &Rows, components: &Components, component: usize, gamma: f64) -> Self {
        let members = components.members(component);
        let (choices, edges) = model.size_of(members);
        let mut system = Self::with_capacity(members.len(), choices, edges);
        let member_index = components.member_index(component);
        for &state in members {
            model
                .choices(state as usize)
                .for_each(|choice| system.push_choice(model, choice, gamma, member_index));
            system.rows.end_state();
        }
        // In a chain, each member leads to every other, and so to any leak.
        system.always_ends |= !system.has_choices() && system.rates.iter().any(|it| it.leak > 0.0);
        system
    }
}

impl<'a> Component<'a> {
    /// Collapses the free end components of `plain`, given the expected reward of each of the
    /// model's choices.
    pub fn new(
        model: &Rows,
        components: &'a Components,
        component: usize,
        plain: Cow<'a, System>,
        expected: impl Fn(usize) -> f64,
    ) -> Result<Self, Refusal> {
        let members = components.members(component);
        if plain.always_ends {
            return Ok(Self {
                members,
                system: plain,
                collapsed: None,
            });
        }
        let never_leaks = |choice: usize| plain.rates[choice].leak == 0.0;
        let is_free = |choice: usize| expected(plain.rates[choice].origin as usize) == 0.0;
        let free = EndComponents::new(&plain.rows, |choice| never_leaks(choice) && is_free(choice));
        let node_of = number_nodes(&free.of_state);
        let mut by_node: Vec<usize> = (0..members.len()).collect();
        by_node.sort_by_key(|&member| node_of[member]);

        let member_index = components.member_index(component);
        let node_of_state = |state| member_index(state).map(|member| node_of[member] as usize);
        let mut system =
            System::with_capacity(members.len(), plain.rates.len(), plain.rows.next.len());
        let mut choice_of = vec![None; plain.rates.len()];
        for group in by_node.chunk_by(|&a, &b| node_of[a] == node_of[b]) {
            for choice in group.iter().flat_map(|&member| plain.rows.choices(member)) {
                let origin = plain.rates[choice].origin as usize;
                let moves = plain
                    .rows
                    .edges(choice)
                    .any(|(next, _)| node_of[next] != node_of[group[0]]);
                if moves || !never_leaks(choice) {
                    choice_of[choice] = Some(system.rates.len() as u32);
                    system.push_choice(model, origin, 1.0, node_of_state);
                } else if expected(origin) > 0.0 {
                    let states = group.iter().map(|&member| members[member]).collect();
                    return Err(Refusal::At(SolveError::EndlessReward, states));
                }
            }
            if free.of_state[group[0]] != NONE {
                system.push_stop();
            }
            system.rows.end_state();
        }
        (system.shape, system.forced) = (plain.shape, plain.forced);
        system.always_ends =
            (0..plain.rates.len()).all(|choice| !never_leaks(choice) || is_free(choice));
        let collapsed = Some(Collapsed {
            plain,
            node_of,
            choice_of,
            stays: free.stays,
        });
        Ok(Self {
            members,
            system: Cow::Owned(system),
            collapsed,
        })
    }

    /// The node of the member at a place in `members`.
    pub fn node_of(&self, member: usize) -> usize {
        self.collapsed
            .as_ref()
            .map_or(member, |collapsed| collapsed.node_of[member] as usize)
    }

    /// The refusal of a cycle of choices that pays without end, which names the states of their nodes.
    pub fn endless(&self, cycle: &[u32]) -> Refusal {
        let (rows, mut listed) = (&self.system.rows, vec![false; self.system.nodes()]);
        (cycle.iter()).for_each(|&choice| listed[rows.state_of(choice as usize)] = true);
        let members = (0..self.members.len()).filter(|&member| listed[self.node_of(member)]);
        let states = members.map(|member| self.members[member]).collect();
        Refusal::At(SolveError::EndlessReward, states)
    }

    /// A policy that is sure to leave. A node takes its best way out. If most have none, they head
    /// for the best of all, since policy iteration turns only one layer of nodes each round.
    pub fn first_policy(&self, side: &RightHandSide) -> Result<Vec<u32>, Refusal> {
        if !side.largest.is_finite() {
            return Err(Refusal::At(SolveError::Overflow, self.members.to_vec()));
        }
        let (System { rows, rates, .. }, depth) = (&*self.system, self.system.depth());
        let worth = |choice: &usize| side.expected[*choice] / rates[*choice].leak;
        let way_out = |node| {
            let ways = rows
                .choices(node)
                .rev()
                .filter(|&choice| rates[choice].leak > 0.0);
            // The sooner a policy leaves, the fewer Gauss-Seidel passes it takes. Other methods gain
            // nothing by that, and keep the action that was named first.
            let haste = |choice: usize| rates[choice].leak * f64::from(depth > 0);
            let sooner = |a: usize, b: usize| haste(a).total_cmp(&haste(b));
            ways.max_by(|a, b| worth(a).total_cmp(&worth(b)).then(sooner(*a, *b)))
                .map_or(NONE, |choice| choice as u32)
        };
        let mut ways_out: Vec<u32> = (0..rows.states()).map(way_out).collect();
        let lacking = ways_out.iter().filter(|&&choice| choice == NONE).count();
        if 2 * lacking < ways_out.len() {
            attract(rows, |_| true, &mut ways_out);
            return Ok(ways_out);
        }
        let worths = ways_out
            .iter()
            .map(|&choice| (choice != NONE).then(|| worth(&(choice as usize))));
        let Some(best) = worths.clone().flatten().reduce(f64::max) else {
            return Err(Refusal::At(SolveError::NoWayOut, self.members.to_vec()));
        };
        let if_best =
            |(&choice, worth): (&u32, Option<f64>)| if worth == Some(best) { choice } else { NONE };
        let mut policy: Vec<u32> = ways_out.iter().zip(worths).map(if_best).collect();
        attract(rows, |_| true, &mut policy);
        Ok(policy
            .into_iter()
            .zip(ways_out)
            .map(|(steered, own)| if own == NONE { steered } else { own })
            .collect())
    }

    /// The model's choice for each member, under a policy for the nodes. Inside a free end
    /// component the members head for the one whose way out was chosen.
    pub fn model_policy(&self, policy: &[u32]) -> Vec<u32> {
        let chosen = |node: usize| self.system.rates[policy[node] as usize].origin;
        let Some(Collapsed { plain, stays, .. }) = &self.collapsed else {
            return (0..policy.len()).map(chosen).collect();
        };
        let own_choice = |member: usize| {
            let is_chosen = |&choice: &usize| match chosen(self.node_of(member)) {
                NONE => stays[choice],
                origin => plain.rates[choice].origin == origin,
            };
            plain
                .rows
                .choices(member)
                .find(is_chosen)
                .map_or(NONE, |choice| choice as u32)
        };
        let mut by_member: Vec<u32> = (0..self.members.len()).map(own_choice).collect();
        attract(&plain.rows, |choice| stays[choice], &mut by_member);
        by_member
            .into_iter()
            .map(|choice| plain.rates[choice as usize].origin)
            .collect()
    }

    /// Each of the model's choices, with the system's. A choice that never leaves its node has none, and
    /// has instead whether it is free. It is then always optimal, and otherwise never.
    pub fn choices(&self) -> impl Iterator<Item = (usize, Result<usize, bool>)> {
        let collapsed = self.collapsed.as_ref();
        let plain = collapsed.map_or(&*self.system, |it| &it.plain);
        plain.rates.iter().enumerate().map(move |(choice, rates)| {
            let own = |it: &Collapsed| it.choice_of[choice].ok_or(it.stays[choice]);
            let own = collapsed.map_or(Ok(choice as u32), own);
            (rates.origin as usize, own.map(|own| own as usize))
        })
    }
}

/// Numbers the nodes in order of their first members: one for each end component, and one for
/// each member that is in none.
fn number_nodes(end_component: &[u32]) -> Vec<u32> {
    let mut shared = vec![NONE; end_component.len()];
    let mut count = 0;
    let number = |&end_component: &u32| {
        let mut own = NONE;
        let node = shared.get_mut(end_component as usize).unwrap_or(&mut own);
        if *node == NONE {
            *node = count;
            count += 1;
        }
        *node
    };
    end_component.iter().map(number).collect()
}
