//! A tiny disc of our own making, laid out like Infinite Undiscovery's.

use super::{Floor, Operand, Script, UdFile, archive, slz, slz_stored};
use crate::aska_assets::{crate_model, emblem, named_collision};
use crate::xdvdfs::{Entry, Partition};

const UPRIGHT: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

fn handle(number: u32) -> Operand {
    Operand::of('h', number)
}

/// Square tiles on a slope, wherever `rows` have no space. `D` is a door.
fn tiles(rows: &[&str]) -> Floor {
    let mut floor = Floor::default();
    for (z, row) in (0_i16..).zip(rows) {
        for (x, tile) in (0_i16..).zip(row.chars()).filter(|&(_, tile)| tile != ' ') {
            floor.door = floor.door.or((tile == 'D').then_some(floor.polygons.len()));
            let corner =
                |(x, z): (i16, i16)| [f32::from(400 * x - 1200), f32::from(20 * z), f32::from(400 * z - 800)];
            floor.polygons.push([(x, z), (x + 1, z), (x + 1, z + 1), (x, z + 1)].map(corner).to_vec());
        }
    }
    floor
}

/// A sloping walk around a well, with a door to a side room.
pub fn courtyard() -> Floor {
    tiles(&["#####   ", "#   # ##", "#   #D##", "##### ##", "  #     "])
}

/// The script of the [`courtyard`]. One spawn is in the well, and so on no polygon.
pub fn courtyard_script() -> Script {
    let mut script = Script::new();
    script.spawn(512, 33, [-697.383, 0.11, 616.493], [-0.0, -0.005, -0.0, 1.0], 7702);
    script.spawn(513, 48, [1000.0, 50.0, 200.0], [0.0, 0.965, 0.0, -0.264], 7703);
    script.spawn(514, 52, [-200.0, 0.0, 0.0], UPRIGHT, 7704);
    let guard = [0.0, 0.0, 1650.5, 30.0, -150.0, 0.0, 90.0, 0.0, 1.0, 0.0, 0.0, 0.0, 7705.0];
    script.op_with(0x0032, &[handle(515), Operand::of('e', 61)], &guard);
    for (opcode, number, name, numbers) in
        [(0x0105, 513, "CTRL_gate", 6), (0x0106, 514, "Dlt_Key_sun", 11), (0x0142, 515, "R:M:SK_Hand", 10)]
    {
        let name = script.string(name);
        script.op_with(opcode, &[handle(number), name], &vec![0.0; numbers]);
    }
    script.op(0x0005, &[]);

    let patrol = script.here();
    script.entries = vec![[1, patrol], [2, patrol]];
    script.op(0x0010, &[handle(512)]);
    let tracks: [&[f32]; 6] =
        [&[-697.383, 600.0], &[0.11, 0.11], &[616.493, 600.0], &[0.0, 230.0], &[0.0, 1.0], &[0.0, 1.0]];
    let tracks = tracks.map(|track| script.block(&Operand::numbers(track)));
    let (settings, zeros) =
        (Operand::numbers(&[0.0, 10.0, 10.0, 1.0, 1.0, 4.0, 0.0, 4.0, 4.0]), Operand::numbers(&[0.0; 2]));
    script.op(0x0147, &[&tracks[..4], &settings, &tracks[4..], &zeros].concat());
    script.op_with(0x0016, &[Operand::of('k', 7)], &[1.0]);
    // Over itself and a turn, which take 3 and 31 words.
    script.op(0x0002, &[Operand::of('&', 3 + 31)]);
    let easing = [(); 2].map(|()| script.block(&Operand::numbers(&[0.0, 1.0])));
    let turn = Operand::numbers(&[0.0, 0.0, 0.0, 1.0, 0.0, 0.6, 0.0, 0.8, 30.0, 0.0, 0.0]);
    script.op(0x0133, &[&turn[..], &easing, &zeros].concat());
    script.op(0x0001, &[Operand::of('&', patrol)]);
    script.op(0x0005, &[]);
    script
}

/// A game partition at base 0, whose `ud1.bin` holds two areas, each with a script and a mesh. The first
/// has collision shapes, a model and a texture too.
pub fn sample_disc() -> Vec<u8> {
    let mut landing = Script::new();
    landing.spawn(512, 90, [-600.0, 20.0, -200.0], UPRIGHT, 4991);
    landing.op(0x0005, &[]);

    let mut file = UdFile::default();
    let collision = named_collision("CTRL_gate", "gate_ball");
    file.push(&archive(
        1,
        0x10,
        &[
            ("SCE-", slz(&courtyard_script().to_vec())),
            ("NODE", slz(&courtyard().to_vec())),
            ("COLL", collision),
            ("MESH", slz(&crate_model().to_vec())),
            ("IMG-", slz(&emblem())),
        ],
    ));
    file.push(&archive(
        2,
        0x10,
        &[("SCE-", slz_stored(&landing.to_vec())), ("NODE", tiles(&["##  ", " ## ", "  ##"]).to_vec())],
    ));
    Partition::new(vec![Entry::file("ud1.bin", file.into_vec())]).to_vec()
}
