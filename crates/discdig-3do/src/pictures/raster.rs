//! Pixels with no header, read as the user describes them.

use discdig_core::{Error, Evidence, Finding, Format, Layer, Opening, Result, Span, SpanKind, limits};

use super::layer::{Frame, Pictures, VIEWS};
use super::screen::Screen;
use super::screen::order::Order;
use super::settings::{self, DEPTH, ORDER, PALETTE, SIZE, Size};

pub(super) static FORMAT: Format = Format {
    id: "raster",
    name: "Raster with no header",
    evidence: Evidence::RealFiles(
        "real screens, cut from their headers, give the same pictures in the order measured",
    ),
    views: VIEWS,
    settings: &[SIZE, DEPTH, ORDER, PALETTE],
    open,
    ..Format::BASE
};

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    let (node, data) = (opening.node, opening.data);
    let Size(size @ [width, height]) = node.required_setting(SIZE.key)?;
    let depth = settings::depth(node, &[1, 2, 4, 8, 16, 24, 32])?;
    let orders = node.setting::<Order>(ORDER.key)?.map_or(Order::ALL.to_vec(), |order| vec![order]);
    let start = if opening.probe.head.starts_with(b"PDAT") { 8 } else { 0 };
    let screen = Screen::new(size, depth, &orders, &data.tail(start));
    let (len, available) = (screen.stored_len(), screen.pixels.len());
    if available < len {
        let message =
            format!("{width}x{height} at {depth} bits needs {len} bytes, and there are {available}");
        return Err(Error::usage(message));
    }
    let count = limits::within("the number of pictures", available / len, limits::CHILDREN)? as u64;
    if available % len != 0 {
        let message = format!("{} bytes are left over, so the size or depth may be wrong", available % len);
        opening.report(Finding::note("raster.left-over", message).at(start + count * len));
    }
    let frames = (0..count).map(|index| start + index * len);
    let frames = frames
        .map(|offset| Frame::new(offset, Screen { pixels: data.clamped(offset, len), ..screen.clone() }));
    let header = (start > 0).then(|| Span::new(SpanKind::Structure, "PDAT header", 0, start));
    let spans = header.into_iter().chain([Span::new(SpanKind::Content, "pixels", start, count * len)]);
    Ok(Box::new(Pictures::new(frames.collect(), spans.collect())))
}
