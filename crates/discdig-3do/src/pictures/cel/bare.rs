//! Control blocks as the hardware reads them, with no chunks around them, as in Logicware's archives.

use discdig_core::{Cursor, Data, Error, ErrorKind, Opening, Result, Span, SpanKind, confirm};

use super::control::{ControlBlock, Preamble, flag, read_scale};
use super::{Cel, shader};
use crate::pictures::colour;
use crate::pictures::frame::Frame;
use crate::pictures::layer::Pictures;

/// A block with every optional word.
const LONGEST: u64 = 60;
/// A whole palette, which may lie between the block and its pixels.
const PALETTE_BYTES: u64 = 64;

struct Block {
    control: ControlBlock,
    len: u64,
    source: u64,
    palette: Option<u64>,
}

fn parse(head: &[u8]) -> Result<Block> {
    let mut cursor = Cursor::new(head);
    let mut control = ControlBlock { flags: cursor.be_u32()?, ..ControlBlock::PLAIN };
    cursor.skip(4)?;
    // A relative pointer counts from the word after it.
    let source = 12 + u64::from(cursor.be_u32()?);
    let palette = Some(cursor.be_u32()?)
        .filter(|&pointer| pointer != 0 && control.has(flag::LOAD_PALETTE))
        .filter(|_| !control.has(flag::PALETTE_IS_ABSOLUTE))
        .map(|pointer| 16 + u64::from(pointer));
    control.position = [cursor.be_i32()?, cursor.be_i32()?];
    if control.has(flag::LOAD_SIZE) {
        control.scale = read_scale(&mut cursor)?;
    }
    if control.has(flag::LOAD_PERSPECTIVE) {
        cursor.skip(8)?;
    }
    if control.has(flag::LOAD_PIXC) {
        control.pixc = cursor.be_u32()?;
    }
    if control.has(flag::HOLDS_PREAMBLE) {
        let first = cursor.be_u32()?;
        control.preamble = Preamble([first, if control.has(flag::PACKED) { 0 } else { cursor.be_u32()? }]);
    }
    Ok(Block { control, len: cursor.position() as u64, source, palette })
}

/// Whether the flags are those of a cel that is drawn, and the pixels follow the block closely.
pub(crate) fn sniff(head: &[u8]) -> bool {
    parse(head).is_ok_and(|Block { control, len, source, .. }| {
        control.has(flag::LOAD_SIZE)
            && control.has(flag::FACES)
            && !control.has(flag::SOURCE_IS_ABSOLUTE)
            && source.is_multiple_of(4)
            && (len..=LONGEST + 8 + PALETTE_BYTES).contains(&source)
    })
}

/// Opens the block that the bytes start with. Outside the archives that are known to hold such blocks, its rows
/// and palette must also reach the end.
pub(crate) fn open(opening: &Opening<'_>) -> Result<Pictures> {
    let opened = read(opening.data);
    if opening.is_named {
        let no_block =
            || Error::unsupported("it opens with no chunk or control block; try --as pdat or --as raster");
        return opened.map_err(|error| if sniff(opening.probe.head) { error } else { no_block() });
    }
    let pictures = opened.map_err(|error| match error.kind() {
        ErrorKind::Input(_) => error,
        _ => Error::mismatch(),
    })?;
    let end = pictures.spans.iter().map(|span| span.range.end).max().unwrap_or(0);
    confirm(opening.probe.container == Some("brgr") || opening.data.len() - end <= PALETTE_BYTES)?;
    Ok(pictures)
}

fn read(data: &Data) -> Result<Pictures> {
    let Block { control, len, source, palette } = parse(&data.head(LONGEST as usize)?)?;
    let mut cel = Cel::new(control, &data.tail(source), None).map_err(|error| error.shifted(source))?;
    let missing = || Error::damaged(source, "the data ends before the cel's last row");
    let rows_len = cel.stored_len()?.ok_or_else(missing)?;
    let preamble_len = data.tail(source).len() - cel.pixels.len();
    cel.pixels = cel.pixels.clamped(0, rows_len);
    let mut spans = vec![
        Span::new(SpanKind::Structure, "control block", 0, len),
        Span::new(SpanKind::Content, "pixels", source, preamble_len + rows_len),
    ];
    // Wolfenstein 3D keeps the PRE1 that a packed cel does not need, and it gives the width.
    if cel.is_packed()
        && control.has(flag::HOLDS_PREAMBLE)
        && palette.unwrap_or(source).min(source) == len + 4
    {
        let width = Preamble([0, u32::from_be_bytes(data.array(len)?)]).row_pixels() as u32;
        let [longest, height] = cel.size()?;
        cel.control.size = (width >= longest).then_some([width, height]);
        spans[0].range.end += 4;
    }
    if let Some(offset) = palette.filter(|&offset| cel.kind.is_coded && offset >= len) {
        let room = source.checked_sub(offset).unwrap_or(PALETTE_BYTES);
        let bytes = data.read_up_to(offset, room.min(2 * shader::reach(cel.kind) as u64))?;
        if !bytes.is_empty() {
            spans.push(Span::new(SpanKind::Content, "palette", offset, bytes.len() as u64));
            cel.palette = Some(colour::palette(&bytes));
        }
    }
    Ok(Pictures::new(vec![Frame::new(source, cel)], spans))
}
