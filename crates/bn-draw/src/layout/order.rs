//! The order within each layer, chosen so that few links cross.

use super::layers::Component;

/// Sweeps of barycentres and swaps. The fewer `vertices` the whole picture has, the more it makes.
pub(super) fn untangle(part: &mut Component, vertices: usize) {
    /// After this many sweeps it starts afresh.
    const STINT: usize = 12;
    let Component { layers, above, below, .. } = part;
    let mut places = vec![0; above.len()];
    layers.iter().for_each(|layer| number(layer, &mut places));
    let (mut fewest, mut best) = (usize::MAX, layers.clone());
    for sweep in 0..(100_000 / vertices.max(1)).clamp(STINT, 25 * STINT) {
        let is_down = sweep % 2 == 0;
        for at in 0..layers.len() {
            let at = if is_down { at } else { layers.len() - 1 - at };
            let (layer, side) = (&mut layers[at], if is_down { &*above } else { &*below });
            if sweep % STINT == 0 && sweep > 0 {
                layer.sort_by_key(|&v| {
                    ((v + 1) as u32)
                        .wrapping_mul(sweep as u32 + 1)
                        .wrapping_pow(3)
                        .wrapping_mul(0x9E37_79B9)
                });
            } else {
                sort_by_barycentre(layer, side, &places);
            }
            number(layer, &mut places);
        }
        layers.iter_mut().for_each(|layer| swap_neighbours(layer, [above, below], &mut places));
        let count = layers.iter().map(|layer| crossings(layer, below, &places)).sum();
        if count < fewest {
            (fewest, best) = (count, layers.clone());
        }
        if count == 0 {
            break;
        }
    }
    *layers = best;
}

fn number(layer: &[usize], places: &mut [usize]) {
    layer.iter().enumerate().for_each(|(at, &v)| places[v] = at);
}

/// A vertex with no neighbour on that side keeps its place.
fn sort_by_barycentre(layer: &mut [usize], side: &[Vec<usize>], places: &[usize]) {
    let barycentre =
        |v: usize| side[v].iter().map(|&u| places[u]).sum::<usize>() as f64 / side[v].len() as f64;
    let mut movable =
        Vec::from_iter(layer.iter().filter(|&&v| !side[v].is_empty()).map(|&v| (barycentre(v), v)));
    movable.sort_by(|a, b| a.0.total_cmp(&b.0));
    let slots = layer.iter_mut().filter(|v| !side[**v].is_empty());
    slots.zip(movable).for_each(|(slot, (_, v))| *slot = v);
}

fn swap_neighbours(layer: &mut [usize], sides: [&Vec<Vec<usize>>; 2], places: &mut [usize]) {
    /// Two hubs would take quadratic time.
    const DEGREE: usize = 64;
    for at in (1..layer.len()).chain((1..layer.len()).rev()) {
        let (left, right, mut gain) = (layer[at - 1], layer[at], 0);
        for side in sides {
            for &a in side[left].iter().take(DEGREE) {
                let others = side[right].iter().take(DEGREE);
                gain += others.map(|&b| places[a].cmp(&places[b]) as i32).sum::<i32>();
            }
        }
        if gain > 0 {
            layer.swap(at - 1, at);
            places.swap(left, right);
        }
    }
}

/// The crossings between a layer and the next, counted in a Fenwick tree.
fn crossings(layer: &[usize], below: &[Vec<usize>], places: &[usize]) -> usize {
    let width = layer.iter().flat_map(|&v| &below[v]).map(|&u| places[u] + 1).max().unwrap_or(0);
    let (mut tree, mut count) = (vec![0; width + 1], 0);
    for &v in layer {
        // Places count from the far end, so a prefix holds the links that end beyond this one.
        for mut at in below[v].iter().map(|&u| width - places[u] - 1) {
            while at > 0 {
                (count, at) = (count + tree[at], at & (at - 1));
            }
        }
        for mut at in below[v].iter().map(|&u| width - places[u]) {
            while at <= width {
                tree[at] += 1;
                at += at & at.wrapping_neg();
            }
        }
    }
    count
}
