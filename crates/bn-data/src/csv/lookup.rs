//! Codes for short cells, by one multiplication and one comparison.

use super::cell;
use crate::states::States;

/// The bytes that must be readable from a cell's start.
pub(crate) const WINDOW: usize = 16;

/// No cell has this key, as a key's top byte is a length.
const VACANT: u128 = u128::MAX;

const MASKS: [u128; WINDOW] = {
    let mut masks = [0; WINDOW];
    let mut len = 0;
    while len < WINDOW {
        masks[len] = (1 << (8 * len)) - 1;
        len += 1;
    }
    masks
};

/// A cache of raw cells, quotes and all, in front of [`States`]. A cell that it lacks takes the slow way.
#[derive(Clone, Debug)]
pub(crate) struct Lookup {
    slots: Vec<([u64; 2], u32)>,
    multiplier: u64,
    shift: u32,
}

impl Lookup {
    pub(crate) fn new(states: &States) -> Self {
        let mut entries: Vec<_> = states
            .spellings()
            .flat_map(|name| [name.to_owned(), format!("\"{name}\"")])
            .filter(|raw| raw.len() < WINDOW)
            .filter_map(|raw| {
                let mut window = [0; WINDOW];
                window[..raw.len()].copy_from_slice(raw.as_bytes());
                Some((key(&window, raw.len()), states.code(&cell::text(&raw))?))
            })
            .collect();
        entries.sort_unstable();
        entries.dedup();
        let size = (8 * entries.len()).next_power_of_two().max(2);
        let mut lookup = Self { slots: Vec::new(), multiplier: 1, shift: 64 - size.ilog2() };
        for _ in 0..32 {
            lookup.multiplier = lookup.multiplier.wrapping_mul(0x9E37_79B9_7F4A_7C15);
            lookup.slots.clear();
            lookup.slots.resize(size, (halves(VACANT), 0));
            let mut collided = false;
            for &(key, code) in &entries {
                let slot = lookup.slot(key);
                collided |=
                    std::mem::replace(&mut lookup.slots[slot], (key, code)).0 != halves(VACANT);
            }
            if !collided {
                break;
            }
        }
        lookup
    }

    #[inline]
    fn slot(&self, [low, high]: [u64; 2]) -> usize {
        ((low ^ high.rotate_left(29)).wrapping_mul(self.multiplier) >> self.shift) as usize
    }

    /// The code of the cell that is the first `len` of `bytes`.
    #[inline]
    pub(crate) fn get(&self, bytes: &[u8], len: usize) -> Option<u32> {
        let key = key(bytes.first_chunk().filter(|_| len < WINDOW)?, len);
        let (found, code) = self.slots[self.slot(key)];
        ((found[0] ^ key[0]) | (found[1] ^ key[1]) == 0).then_some(code)
    }
}

#[inline]
fn key(window: &[u8; WINDOW], len: usize) -> [u64; 2] {
    halves(u128::from_le_bytes(*window) & MASKS[len] | (len as u128) << 120)
}

#[inline]
fn halves(key: u128) -> [u64; 2] {
    [key as u64, (key >> 64) as u64]
}
