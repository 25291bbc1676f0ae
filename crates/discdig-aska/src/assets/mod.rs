//! Textures, models, animations, collision shapes, sound banks, movies, messages and sprites.

mod animation;
mod chunk;
mod collision;
mod messages;
mod model;
pub(crate) mod movie;
mod names;
mod sound;
mod sprites;
mod texture;

use discdig_core::{Family, ReadAt, Result};

pub(crate) use names::{NodeName, node_names};

/// The formats and surveys of this module. A message bank comes first, since it begins with a texture.
pub static FAMILY: Family = Family {
    formats: &[
        &messages::MESSAGES,
        &texture::TEXTURE,
        &model::MODEL,
        &collision::COLLISION,
        &animation::ANIMATION,
        &sound::BANK,
        &sound::SOUND,
        &movie::MOVIE,
        &sprites::SPRITES,
    ],
    surveys: &[],
};

/// Whether `head` begins with `tag` and a plausible size, which a text that begins with those letters does not.
fn is_tagged(head: &[u8], tag: &[u8; 4]) -> bool {
    head.starts_with(tag) && head.get(4).is_some_and(|&top| top < 0x20)
}

/// The `N` big-endian floats at `offset`.
fn floats<const N: usize>(bytes: &[u8], offset: usize) -> Result<[f32; N]> {
    let words = bytes.bytes_at(offset, 4 * N)?.as_chunks().0;
    Ok(std::array::from_fn(|index| f32::from_be_bytes(words[index])))
}

fn length(vector: &[f32]) -> f32 {
    vector.iter().map(|part| part * part).sum::<f32>().sqrt()
}

fn are_finite(numbers: &[f32]) -> bool {
    numbers.iter().all(|number| number.is_finite())
}

/// Several values in one cell of a table.
fn spaced<T: ToString>(values: impl IntoIterator<Item = T>) -> String {
    values.into_iter().map(|value| value.to_string()).collect::<Vec<_>>().join(" ")
}
