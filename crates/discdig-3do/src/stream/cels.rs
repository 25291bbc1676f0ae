//! Streamed animation (`SANM`), whose frames become ordinary cel files.

use discdig_core::{Child, Data, Finding, Node, ReadAt, Result};

use super::tracks::{Piece, Track};

/// The control block's 17 words, from its flags to its height.
const CONTROL_LEN: u64 = 68;
/// What a `CCB ` chunk has before those words: its tag, its length and a version.
const CONTROL_HEADER: [u8; 12] = *b"CCB \0\0\0\x50\0\0\0\0";

pub fn is_frame(piece: &Piece) -> bool {
    piece.subtype == *b"FRME"
}

/// A cel file for each frame: the control block that is current, the pixels, and the last palette so far.
pub fn frames(node: &Node, stream: &Data, track: &Track) -> Result<Vec<Child>> {
    let header = Data::from(CONTROL_HEADER.to_vec());
    let (mut control, mut palette, mut children) = (None, Data::default(), Vec::new());
    for piece in &track.pieces {
        let data = piece.data(stream);
        if !is_frame(piece) {
            control = data.slice(0, CONTROL_LEN).ok();
            continue;
        }
        let mut pixels = None;
        let mut offset = 0;
        // A frame is a PDAT chunk and perhaps a PLUT chunk, in either order.
        for _ in 0..2 {
            let Ok(head) = data.slice(offset, 8) else { break };
            let head = head.array::<8>(0)?;
            let len = u64::from(head.be_u32_at(4)?).next_multiple_of(4);
            match &head[..4] {
                b"PDAT" => pixels = Some(data.clamped(offset, len)),
                b"PLUT" => palette = data.clamped(offset, len),
                _ => {}
            }
            offset += len;
        }
        let name = format!("{:03}.cel", children.len());
        children.push(match control.clone().zip(pixels) {
            Some((control, pixels)) => {
                Child::file(name, Data::joined([header.clone(), control, palette.clone(), pixels]))
            }
            None => {
                let message = "this animation frame has no control block or no pixels; it is given as it is";
                node.report(Finding::damage("stream.cel-frame", message).at(piece.offset));
                Child::file(name, data).plain()
            }
        });
    }
    Ok(children)
}
