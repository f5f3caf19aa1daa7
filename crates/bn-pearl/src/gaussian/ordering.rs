//! An elimination order by approximate minimum degree (Amestoy, Davis and Duff).
//!
//! A Gaussian clique costs the square of its size, so cliques of thousands are in reach. The search
//! for discrete junction trees gives up long before that.

use std::collections::BTreeSet;

use super::model::Model;
use crate::Error;

/// The degree of a variable in more cliques than this is left stale, so that a hub is not
/// rescanned for each of its neighbours.
const CROWDED: usize = 128;

/// Each hidden variable in the order of elimination, followed by its neighbours at that time.
/// `afford` is told the entries of the factor so far, and may stop the search.
pub(super) fn eliminate(
    model: &Model<'_>,
    afford: impl Fn(f64) -> Result<(), Error>,
) -> Result<Vec<Vec<usize>>, Error> {
    let net = model.net;
    let mut cliques =
        Vec::from_iter(model.families().map(|family| model.scope(family.variable).into_vec()));
    let (first, mut entries) = (cliques.len(), 0.0);
    let (mut member_of, mut degrees) = (vec![Vec::new(); net.len()], vec![0; net.len()]);
    for (index, clique) in cliques.iter().enumerate() {
        for &v in clique {
            member_of[v].push(index);
            degrees[v] += clique.len() - 1;
        }
    }
    let mut queue =
        BTreeSet::from_iter((0..net.len()).filter(|&v| model.hidden[v]).map(|v| (degrees[v], v)));
    let mut seen_by = vec![usize::MAX; net.len()];
    // By clique: how many of its members lie outside a new clique, and which one that is.
    let mut outside = vec![(0, usize::MAX); first];
    let mut is_live = vec![true; first];
    while let Some((_, pivot)) = queue.pop_first() {
        let (mut front, new) = (vec![pivot], cliques.len());
        seen_by[pivot] = new;
        let members = |index: usize| &cliques[index][usize::from(index >= first)..];
        for index in std::mem::take(&mut member_of[pivot]) {
            if std::mem::take(&mut is_live[index]) {
                front.extend(
                    members(index)
                        .iter()
                        .filter(|&&v| std::mem::replace(&mut seen_by[v], new) != new),
                );
            }
        }
        entries +=
            (net.dimension(pivot) * front.iter().map(|&v| net.dimension(v)).sum::<usize>()) as f64;
        // The neighbours form a clique, which will fill a triangle of its own.
        afford(entries + 0.5 * (front.len() as f64 - 1.0).powi(2))?;
        let updated =
            Vec::from_iter(front[1..].iter().copied().filter(|&v| member_of[v].len() <= CROWDED));
        for &v in &updated {
            member_of[v].retain(|&index| is_live[index]);
            for &index in &member_of[v] {
                let left =
                    if outside[index].1 == new { outside[index].0 } else { members(index).len() };
                outside[index] = (left - 1, new);
            }
        }
        for &v in &updated {
            // The new clique covers those that have nothing outside it.
            member_of[v].retain(|&index| outside[index].0 > 0);
            let degree =
                front.len() - 2 + member_of[v].iter().map(|&index| outside[index].0).sum::<usize>();
            queue.remove(&(std::mem::replace(&mut degrees[v], degree), v));
            queue.insert((degree, v));
        }
        front[1..].iter().for_each(|&v| member_of[v].push(new));
        cliques.push(front);
        outside.push((0, usize::MAX));
        is_live.push(true);
    }
    Ok(cliques.split_off(first))
}
