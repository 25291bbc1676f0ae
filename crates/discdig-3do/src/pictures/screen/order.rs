//! The orders in which a raster's pixels may be stored, and how to tell them apart.

use std::fmt;
use std::str::FromStr;

use discdig_core::Result;
use discdig_core::media::{Picture, Rgba};
use serde::Serialize;

/// An order of pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Order {
    /// Row by row.
    Linear,
    /// The frame buffer's: rows in pairs, column by column, the upper row first.
    Lrform,
    /// The same with the lower row first.
    LrformSwapped,
    /// Column by column, as wall textures often are.
    Columns,
    /// The even rows, then the odd ones.
    Fields,
}

impl Order {
    pub const ALL: [Self; 5] = [Self::Linear, Self::Lrform, Self::LrformSwapped, Self::Columns, Self::Fields];

    /// The picture whose pixels, in this order, are those of `stored`.
    pub fn arrange(self, stored: &Picture) -> Result<Picture> {
        let (width, height) = (stored.width() as usize, stored.height() as usize);
        let mut picture = Picture::new(stored.width(), stored.height())?;
        for (y, row) in picture.rows_mut().enumerate() {
            let has_partner = y | 1 < height;
            let (first, step) = match self {
                Self::Lrform if has_partner => ((y & !1) * width + y % 2, 2),
                Self::LrformSwapped if has_partner => ((y & !1) * width + 1 - y % 2, 2),
                Self::Columns => (y, height),
                Self::Fields => ((y / 2 + y % 2 * height.div_ceil(2)) * width, 1),
                _ => (y * width, 1),
            };
            let source = stored.pixels()[first..].iter().step_by(step);
            row.iter_mut().zip(source).for_each(|(out, pixel)| *out = *pixel);
        }
        Ok(picture)
    }
}

impl fmt::Display for Order {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for Order {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let order = Self::ALL.into_iter().find(|order| order.to_string().eq_ignore_ascii_case(name.trim()));
        order.ok_or_else(|| format!("the orders are {}", Self::ALL.map(|order| order.to_string()).join(", ")))
    }
}

/// One order, tried.
pub(crate) struct Candidate {
    pub order: Order,
    pub picture: Picture,
    /// The mean difference between a pixel and the one below it, from 0 to 255.
    pub vertical: f64,
    /// The same for the one beside it.
    pub horizontal: f64,
}

impl Candidate {
    fn roughness(&self) -> f64 {
        self.vertical + self.horizontal
    }
}

/// The smoothest of `orders`, unless LRform comes near it and `is_screen_depth`. The console shows such pixels
/// as LRform, and a strip of equal tiles can be a little smoother in a wrong order.
pub(crate) fn likeliest(stored: &Picture, orders: &[Order], is_screen_depth: bool) -> Result<Candidate> {
    const NEAR: f64 = 1.15;
    let mut ranked = rank(stored, orders)?;
    let bound = ranked[0].roughness() * NEAR;
    let is_favoured = |candidate: &Candidate| {
        is_screen_depth && candidate.order == Order::Lrform && candidate.roughness() <= bound
    };
    Ok(ranked.swap_remove(ranked.iter().position(is_favoured).unwrap_or(0)))
}

/// Tries each of `orders`, and puts the smoothest first. A wrong order sets strangers side by side.
pub(crate) fn rank(stored: &Picture, orders: &[Order]) -> Result<Vec<Candidate>> {
    let score = |&order: &Order| {
        let picture = order.arrange(stored)?;
        let (pixels, width) = (picture.pixels(), picture.width() as usize);
        let mean = |sum: u64, pairs: usize| sum as f64 / (3 * pairs).max(1) as f64;
        let down = difference(pixels, &pixels[width..]);
        let across = pixels.chunks_exact(width).map(|row| difference(row, &row[1..])).sum();
        let vertical = mean(down, pixels.len() - width);
        let horizontal = mean(across, pixels.len() - picture.height() as usize);
        Ok(Candidate { order, picture, vertical, horizontal })
    };
    let mut candidates = orders.iter().map(score).collect::<Result<Vec<_>>>()?;
    candidates.sort_by(|a, b| a.roughness().total_cmp(&b.roughness()));
    Ok(candidates)
}

fn difference(these: &[Rgba], those: &[Rgba]) -> u64 {
    these.as_flattened().iter().zip(those.as_flattened()).map(|(a, b)| u64::from(a.abs_diff(*b))).sum()
}
