//! The pictures of the sample disc, drawn from formulas.
//!
//! They use only arithmetic and square roots, which give the same bits on every machine.

use super::{Cel, anim_chunk, banner, imag};

/// Red, green and blue, each from 0 to 1.
type Colour = [f32; 3];

const WHITE: Colour = [1.0; 3];
const NIGHT: Colour = [0.05, 0.06, 0.2];
const GOLD: Colour = [1.0, 0.8, 0.35];
const SPECTRUM: [Colour; 6] =
    [[1.0, 0.4, 0.45], GOLD, [0.45, 0.95, 0.55], [0.35, 0.75, 1.0], [0.7, 0.5, 1.0], [1.0, 0.4, 0.45]];

const TITLE: [&str; 9] = [
    "    # #                # #      ",
    "    #                  #        ",
    " #### #  ####  ###  #### #  ####",
    "#   # # #     #    #   # # #   #",
    "#   # #  ###  #    #   # # #   #",
    "#   # #     # #    #   # # #   #",
    " #### # ####   ###  #### #  ####",
    "                               #",
    "                            ### ",
];

/// Cels, an animation, a screen image and the banner, with their paths on the disc.
pub fn sample_files() -> Vec<(String, Vec<u8>)> {
    let screen = |shade: fn(f32, f32) -> Colour| -> Vec<u16> { grid(320, 240, shade).map(pack).collect() };
    let spin: Vec<_> = (0..12).map(|step| disc_cel(48, step as f32 / 12.0)).collect();
    let frames = spin.iter().flat_map(Cel::pixel_chunk).collect();
    let files = [
        ("BannerScreen", banner(320, &screen(title_screen))),
        ("Art/Dusk.imag", imag(320, &screen(dusk), 1)),
        ("Art/Disc.cel", disc_cel(96, 0.1).file()),
        ("Art/Gem.cel", gem().file()),
        ("Art/Planet.cel", planet().file()),
        ("Art/Title.cel", title().file()),
        ("Art/Spin.anim", [anim_chunk(12, 4), spin[0].control_chunk(), frames].concat()),
    ];
    files.map(|(path, bytes)| (path.to_owned(), bytes)).into()
}

fn grid<T>(width: usize, height: usize, at: impl Fn(f32, f32) -> T) -> impl Iterator<Item = T> {
    (0..width * height).map(move |index| at((index % width) as f32 + 0.5, (index / width) as f32 + 0.5))
}

fn pack(colour: Colour) -> u16 {
    colour.iter().fold(0, |packed, level| packed << 5 | (level.clamp(0.0, 1.0) * 31.0).round() as u16)
}

fn mix(from: Colour, to: Colour, share: f32) -> Colour {
    [0, 1, 2].map(|channel| from[channel] + (to[channel] - from[channel]) * share.clamp(0.0, 1.0))
}

fn ramp(stops: &[Colour], position: f32) -> Colour {
    let position = position.clamp(0.0, 0.999) * (stops.len() - 1) as f32;
    mix(stops[position as usize], stops[position as usize + 1], position.fract())
}

fn length(x: f32, y: f32) -> f32 {
    (x * x + y * y).sqrt()
}

/// A smooth wave from 0 to 1 with period 1.
fn wave(position: f32) -> f32 {
    let slope = (position.rem_euclid(1.0) * 2.0 - 1.0).abs();
    slope * slope * (3.0 - 2.0 * slope)
}

fn is_star(x: f32, y: f32) -> bool {
    let seed = (x as u32 + 320 * y as u32).wrapping_mul(0x9E37_79B1);
    (seed ^ seed >> 15).wrapping_mul(0x85EB_CA6B) >> 23 == 0
}

/// A compact disc of radius 1, whose sheen has gone round by `turn`.
fn disc(x: f32, y: f32, turn: f32) -> Option<Colour> {
    let radius = length(x, y);
    let slope = y.abs() / (x.abs() + y.abs()).max(0.001) / 2.0;
    let angle = if x * y > 0.0 { slope } else { 1.0 - slope };
    let sheen = wave(angle - turn);
    match radius {
        ..0.13 | 1.0.. => None,
        ..0.3 => Some([0.8, 0.84, 0.9]),
        ..0.36 | 0.95.. => Some([0.42, 0.46, 0.58]),
        _ => Some(mix(
            [0.72, 0.76, 0.85],
            ramp(&SPECTRUM, (2.0 * (angle - turn) + 2.5).fract()),
            sheen * sheen,
        )),
    }
}

fn is_lettering(x: f32, y: f32) -> bool {
    x >= 0.0
        && y >= 0.0
        && TITLE.get(y as usize).and_then(|row| row.as_bytes().get(x as usize)) == Some(&b'#')
}

fn title_screen(x: f32, y: f32) -> Colour {
    let (across, down) = ((x - 64.0) / 6.0, (y - 164.0) / 6.0);
    let sky = mix([0.2, 0.16, 0.45], NIGHT, length(x - 160.0, y - 86.0) / 170.0);
    match disc((x - 160.0) / 62.0, (y - 86.0) / 62.0, 0.2) {
        Some(colour) => colour,
        None if is_lettering(across, down) => mix(WHITE, GOLD, down / 7.0),
        None if is_lettering(across - 0.4, down - 0.4) => [0.0, 0.0, 0.08],
        None => mix(sky, WHITE, if is_star(x, y) { 0.6 } else { 0.0 }),
    }
}

fn dusk(x: f32, y: f32) -> Colour {
    let sky = ramp(&[NIGHT, [0.35, 0.18, 0.5], [0.95, 0.4, 0.4], GOLD], y / 160.0);
    let is_hill = |ridge: &f32| {
        let (swell, ripple) =
            (wave(x / (150.0 + 45.0 * ridge) + 0.37 * ridge), wave(x / (47.0 + 13.0 * ridge)));
        y > 160.0 + 24.0 * ridge - 26.0 * swell - 6.0 * ripple
    };
    match [3.0, 2.0, 1.0, 0.0].into_iter().find(is_hill) {
        Some(ridge) => mix([0.55, 0.25, 0.45], NIGHT, (ridge + 0.4) / 3.4),
        None if length(x - 214.0, y - 126.0) < 30.0 => mix([1.0, 0.97, 0.8], GOLD, (y - 96.0) / 70.0),
        None => mix(sky, WHITE, if is_star(x, y) { 1.0 - y / 80.0 } else { 0.0 }),
    }
}

fn disc_cel(side: usize, turn: f32) -> Cel {
    let half = side as f32 / 2.0;
    let pixels = grid(side, side, |x, y| disc(x / half - 1.0, y / half - 1.0, turn).map(pack)).collect();
    Cel { pixels, is_packed: true, ..Cel::direct(side, []) }
}

fn gem() -> Cel {
    let facet = |x: f32, y: f32| {
        let half_width = if y < 18.0 { 14.0 + y } else { (56.0 - y) * 32.0 / 38.0 };
        let across = (x - 32.0) / half_width;
        let face = ((across + 1.0) * 2.5) as usize % 5;
        (across.abs() < 1.0).then_some(if y < 18.0 {
            [12, 15, 13, 10, 8][face]
        } else {
            [7, 11, 8, 5, 2][face]
        })
    };
    let palette =
        (0..16).map(|step| pack(ramp(&[NIGHT, [0.1, 0.65, 0.8], WHITE], step as f32 / 16.0))).collect();
    Cel { pixels: grid(64, 56, facet).collect(), is_packed: true, ..Cel::coded(4, 64, [], palette) }
}

/// Its bands are palette entries, and its shading is each pixel's own multiplier.
fn planet() -> Cel {
    let pixel = |x: f32, y: f32| {
        let (x, y) = (x / 40.0 - 1.0, y / 40.0 - 1.0);
        let band = (31.0 * wave(1.4 * (y + 0.25 * x) + 0.08 * wave(1.5 * x))) as u16;
        let light = (9.5 - 5.5 * length(x + 0.4, y + 0.4)).clamp(1.0, 7.0) as u16;
        (length(x, y) < 1.0).then_some(light << 5 | band)
    };
    let palette =
        (0..32).map(|step| pack(ramp(&[[0.75, 0.3, 0.2], GOLD, [1.0, 0.95, 0.85]], step as f32 / 31.0)));
    let cel = Cel::coded(8, 80, [], palette.collect());
    Cel { pixels: grid(80, 80, pixel).collect(), is_packed: true, pixc: 0x3F00_3F00, ..cel }
}

fn title() -> Cel {
    let ink =
        |x: f32, y: f32| match [0.0, 2.0].map(|shift| is_lettering((x - shift) / 4.0, (y - shift) / 4.0)) {
            [true, _] => 1 + u16::from(y > 18.0),
            [_, true] => 3,
            _ => 0,
        };
    Cel::coded(
        2,
        130,
        grid(130, 38, ink),
        vec![0, pack(GOLD), pack([1.0, 0.55, 0.25]), pack([0.35, 0.18, 0.5])],
    )
}
