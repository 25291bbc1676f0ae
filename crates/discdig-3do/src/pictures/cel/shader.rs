//! From the bits of a pixel to its colour.

use discdig_core::media::Rgba;

use super::control::{ControlBlock, PixelKind, flag};
use crate::pictures::colour::{self, CLEAR, bits_at};

/// No palette has more entries, at any depth.
const ENTRIES: usize = 32;
/// The alpha that marks a pixel whose index has no colour, until [`Shader::finish`]. It spares the inner
/// loops a test.
const UNKNOWN: u8 = 254;

/// How well the palette served a coded cel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Colours {
    Known,
    /// PLUTA points past the palette, so it was ignored.
    BaseIgnored,
    /// Some pixels have no entry, and are grey.
    Unknown,
}

pub(super) struct Shader<'a> {
    control: &'a ControlBlock,
    kind: PixelKind,
    palette: &'a [u16],
    base: usize,
    ignores_base: bool,
    /// The colour of every pixel, up to 8 bits.
    table: [Rgba; 256],
}

impl<'a> Shader<'a> {
    pub fn new(control: &'a ControlBlock, kind: PixelKind, palette: &'a [u16]) -> Self {
        let base = control.palette_base() & !(reach(kind) - 1);
        let ignores_base = base > 0 && base >= palette.len();
        let base = if ignores_base { 0 } else { base };
        let mut shader = Self { control, kind, palette, base, ignores_base, table: [CLEAR; 256] };
        if kind.depth <= 8 {
            for pixel in 0..1 << kind.depth {
                shader.table[usize::from(pixel)] = shader.work_out(pixel);
            }
        }
        shader
    }

    /// The colour of the pixel at bit `position`.
    #[inline]
    pub fn colour_at(&self, bytes: &[u8], position: usize) -> Rgba {
        let pixel = bits_at(bytes, position, self.kind.depth as usize);
        if self.kind.depth <= 8 { self.table[usize::from(pixel as u8)] } else { self.work_out(pixel) }
    }

    /// Fills `row` from the pixels that start at bit `position`.
    #[inline]
    pub fn paint(&self, bytes: &[u8], position: usize, row: &mut [Rgba]) {
        let depth = self.kind.depth as usize;
        // From 8 bits up, rows and packets alike keep to byte boundaries.
        match (depth, bytes.get(position / 8..position / 8 + row.len() * depth / 8)) {
            (8, Some(pixels)) => {
                row.iter_mut().zip(pixels).for_each(|(out, &pixel)| *out = self.table[usize::from(pixel)]);
            }
            (16, Some(pixels)) if !self.kind.is_coded => {
                let draws_black = self.control.has(flag::DRAWS_BLACK);
                for (out, &pixel) in row.iter_mut().zip(pixels.as_chunks().0) {
                    *out = direct(u16::from_be_bytes(pixel), draws_black);
                }
            }
            _ => {
                for (column, out) in row.iter_mut().enumerate() {
                    *out = self.colour_at(bytes, position + column * depth);
                }
            }
        }
    }

    /// Makes the marked pixels opaque, and says whether there were any.
    pub fn finish(&self, pixels: &mut [Rgba]) -> Colours {
        let mut colours = if self.ignores_base { Colours::BaseIgnored } else { Colours::Known };
        if self.kind.is_coded && self.palette.len() < self.base + reach(self.kind) {
            for pixel in pixels.iter_mut().filter(|pixel| pixel[3] == UNKNOWN) {
                pixel[3] = 255;
                colours = Colours::Unknown;
            }
        }
        colours
    }

    fn work_out(&self, pixel: u16) -> Rgba {
        let draws_black = self.control.has(flag::DRAWS_BLACK);
        match self.kind {
            PixelKind { is_coded: true, .. } => self.look_up(pixel, draws_black),
            PixelKind { depth: 8, .. } => direct(widen_332(pixel), draws_black),
            _ => direct(pixel, draws_black),
        }
    }

    fn look_up(&self, pixel: u16, draws_black: bool) -> Rgba {
        let index = usize::from(pixel) % reach(self.kind);
        let Some(&entry) = self.palette.get(self.base + index) else {
            let [level, ..] = colour::grey(index, reach(self.kind));
            return [level, level, level, UNKNOWN];
        };
        let (mode, multipliers) = match self.kind.depth {
            8 => (entry >> 15, [pixel >> 5; 3]),
            16 => (pixel >> 15, [pixel >> 11 & 7, pixel >> 8 & 7, pixel >> 5 & 7]),
            _ => return direct(entry, draws_black),
        };
        match self.control.processor(mode == 1).own_multiplier_divisor() {
            // Transparency is decided before the multiplication, which may give black.
            Some(divisor) if entry & 0x7FFF != 0 => {
                let channels = colour::channels(entry);
                let scale =
                    |channel: usize| (channels[channel] * (multipliers[channel] + 1) / divisor).min(31);
                colour::opaque(colour::from_channels([0, 1, 2].map(scale)))
            }
            _ => direct(entry, draws_black),
        }
    }
}

/// How many palette entries a pixel can choose between.
pub(crate) fn reach(kind: PixelKind) -> usize {
    ENTRIES.min(1 << kind.depth)
}

#[inline]
fn direct(colour: u16, draws_black: bool) -> Rgba {
    if colour & 0x7FFF != 0 || draws_black { colour::opaque(colour) } else { CLEAR }
}

/// Repeats the bits of each channel, whatever REP8 says, so that white is white.
fn widen_332(pixel: u16) -> u16 {
    let [red, green, blue] = [pixel >> 5, pixel >> 2 & 7, pixel & 3];
    colour::from_channels([red << 2 | red >> 1, green << 2 | green >> 1, blue << 3 | blue << 1 | blue >> 1])
}
