//! Writers of 3DO cels, screens and fonts, and the drawings of the sample disc.

mod cel;
mod drawings;
mod font;

pub use cel::Cel;
pub use drawings::sample_files;
pub use font::{font, kanji_font};

use crate::Fixture;

/// Big-endian words.
pub fn words(words: impl IntoIterator<Item = u32>) -> Vec<u8> {
    words.into_iter().flat_map(u32::to_be_bytes).collect()
}

/// Big-endian 16-bit values, such as 5-5-5 colours.
pub fn halves(halves: impl IntoIterator<Item = u16>) -> Vec<u8> {
    halves.into_iter().flat_map(u16::to_be_bytes).collect()
}

/// A chunk, padded to a word.
pub fn chunk(tag: &[u8; 4], body: &[u8]) -> Vec<u8> {
    let mut chunk = [tag, &words([body.len() as u32 + 8])[..], body].concat();
    chunk.resize(chunk.len().next_multiple_of(4), 0);
    chunk
}

/// A `PLUT` chunk.
pub fn palette_chunk(colours: &[u16]) -> Vec<u8> {
    chunk(b"PLUT", &[words([colours.len() as u32]), halves(colours.iter().copied())].concat())
}

/// An `ANIM` chunk for frames that share one control block.
pub fn anim_chunk(frames: u32, sixtieths: u32) -> Vec<u8> {
    chunk(b"ANIM", &words([0, 1, frames, sixtieths << 16, 0, 0]))
}

/// Rows of `width` colours in the frame buffer's order.
pub fn lrform(width: usize, pixels: &[u16]) -> Vec<u8> {
    halves(
        pixels.chunks_exact(2 * width).flat_map(|pair| (0..width).flat_map(|x| [pair[x], pair[width + x]])),
    )
}

/// An `IMAG` chunk.
pub fn imag_chunk([width, height]: [u32; 2], depth: u8, order: u8) -> Vec<u8> {
    let components = if depth == 8 { 1 } else { 3 };
    let sizes = words([width, height, width * u32::from(depth) / 8]);
    chunk(b"IMAG", &[&sizes[..], &[depth, components, 1, 0, 0, 0, order, 0]].concat())
}

/// An LRform image, whose order byte says `order`.
pub fn imag(width: usize, pixels: &[u16], order: u8) -> Vec<u8> {
    let size = [width as u32, (pixels.len() / width) as u32];
    [imag_chunk(size, 16, order), chunk(b"PDAT", &lrform(width, pixels))].concat()
}

/// A banner, with zeros in the place of its signature.
pub fn banner(width: usize, pixels: &[u16]) -> Vec<u8> {
    let sizes =
        words([2 * pixels.len() as u32, (((pixels.len() / width) << 16) | width) as u32, 16 << 24, 0]);
    [&b"\x01APPSCRN"[..], &sizes, &lrform(width, pixels), &[0; 64]].concat()
}

/// Smooth colours that are never black and have no symmetry.
pub fn gradient(width: usize, height: usize) -> Vec<u16> {
    let colour = |x: usize, y: usize| ((x * 31 / width) << 10 | (y * 31 / height) << 5 | 9) as u16;
    (0..height).flat_map(|y| (0..width).map(move |x| colour(x, y))).collect()
}

/// A sound instance of each format that this module writes.
pub fn fixtures() -> Vec<Fixture> {
    let coded = Cel::coded(6, 8, (0..48).map(|index| index % 32), gradient(8, 4));
    let packed = Cel { is_packed: true, ..coded.clone() };
    let animation = [anim_chunk(2, 4), packed.file(), packed.pixel_chunk()].concat();
    let raster = Fixture {
        read_as: Some("raster"),
        settings: vec![("size", "16x12".to_owned()), ("order", "lrform".to_owned())],
        ..Fixture::new("screen.raw", lrform(16, &gradient(16, 12)))
    };
    vec![
        Fixture::new("tile.cel", coded.file()),
        Fixture::new("walk.anim", animation),
        Fixture::new("bare.ccb", packed.bare()),
        Fixture::new("sprites.dat", [&b"\x01\x02 index"[..], &packed.file(), b"\xFF\xFEtail"].concat()),
        Fixture::new("title.img", imag(16, &gradient(16, 12), 1)),
        Fixture::new("sprites.3do", [palette_chunk(&packed.palette), packed.pixel_chunk()].concat()),
        Fixture::new("BannerScreen", banner(16, &gradient(16, 12))),
        Fixture::new("small.font", font(3, 2, &[(3, vec![0b0000_1110_0011_1000, 0x1801])])),
        Fixture::new("Kanji16.4", kanji_font(2, 3)),
        raster,
    ]
}
