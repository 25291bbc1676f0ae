//! The masked file table at the start of `ud1.bin`.
//!
//! Its layout is inferred from Star Ocean 4's, so it is only ever compared with the walk.

use std::cmp::Reverse;

use super::walk::SECTOR;

const SLOTS: usize = 2560;
/// Three arrays of words: lengths, starts, and something unknown.
pub(super) const SIZE: u64 = 3 * 4 * SLOTS as u64;
/// The mask comes back to its start value after this many slots.
const PERIOD: usize = 64;
const IN_SECOND_FILE: u32 = 0x1000_0000;

#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub number: usize,
    pub is_in_second_file: bool,
    pub offset: u64,
    pub size: u64,
    pub unknown: u32,
}

/// The used slots, if some start value makes most of those in the first file begin an object.
pub(super) fn slots(table: &[u8; SIZE as usize], begins_object: impl Fn(u64) -> bool) -> Option<Vec<Slot>> {
    let words: Vec<u32> = table.as_chunks().0.iter().map(|&word| u32::from_be_bytes(word)).collect();
    // An unused slot at a multiple of the period holds the start value itself.
    let stored: Vec<u32> = words[..SLOTS].iter().copied().step_by(PERIOD).skip(1).collect();
    let mut candidates = stored.clone();
    candidates.sort_by_key(|candidate| Reverse(stored.iter().filter(|&word| word == candidate).count()));
    candidates.into_iter().map(|start| unmask(&words, start)).find(|slots| {
        let own = || slots.iter().filter(|slot| !slot.is_in_second_file);
        2 * own().filter(|slot| begins_object(slot.offset)).count() > own().count()
    })
}

fn unmask(words: &[u32], start: u32) -> Vec<Slot> {
    let slots = masks(start).take(SLOTS).enumerate().map(|(number, masks)| {
        let [sectors, place, unknown] = [0, 1, 2].map(|array| words[array * SLOTS + number] ^ masks[array]);
        let offset = u64::from(place % IN_SECOND_FILE) * SECTOR;
        let is_in_second_file = place & IN_SECOND_FILE != 0;
        Slot { number, is_in_second_file, offset, size: u64::from(sectors) * SECTOR, unknown }
    });
    // Slot 0 describes no object.
    slots.skip(1).filter(|slot| slot.size > 0).collect()
}

/// Each slot's masks for its three words.
fn masks(start: u32) -> impl Iterator<Item = [u32; 3]> {
    let from = move |first: u32| {
        let second = first ^ (first << 1);
        [first, second, second ^ !start]
    };
    std::iter::successors(Some(from(start)), move |&[.., third]| Some(from(third ^ (third << 2) ^ start)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mask_follows_its_vector_and_comes_back() {
        let masks: Vec<_> = masks(0x1234_5678).take(PERIOD + 1).collect();
        assert_eq!(
            masks[..2],
            [[0x1234_5678, 0x365C_FA88, 0xDB97_530F], [0xA7FE_494B, 0xE802_DBDD, 0x05C9_725A]]
        );
        assert_eq!(masks[PERIOD], masks[0]);
    }
}
