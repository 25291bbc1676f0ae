//! The `IMAG` chunk, which describes a screen.

use discdig_core::{Cursor, Data, Error, Result};

use crate::pictures::colour::{self, Palette};
use crate::pictures::screen::Screen;
use crate::pictures::screen::order::Order;

/// The screen that a chunk's `body` describes, as yet with no pixels.
pub(super) fn parse(body: &[u8]) -> Result<Screen> {
    let mut cursor = Cursor::new(body);
    let size @ [width, height] = [cursor.be_u32()?, cursor.be_u32()?];
    let stride = u64::from(cursor.be_u32()?);
    let [depth, components, planes, colour_space, compression, _spare_bits, order] = cursor.array()?;
    let refusal = match (depth, order) {
        _ if planes > 1 => Some("planar".to_owned()),
        _ if colour_space != 0 => Some("YCrCb".to_owned()),
        _ if compression != 0 => Some("compressed".to_owned()),
        (8, 0) if components == 1 => None,
        (16, 0..=2) | (24, 0) | (32, 3) => None,
        _ => Some(format!("{depth} bits a pixel with {components} components in pixel order {order}")),
    };
    if let Some(refusal) = refusal {
        return Err(Error::unsupported(format!("the image is {refusal}, which discdig cannot draw")));
    }
    let orders: &[Order] = match (depth, order) {
        // The SDK's loader never reads this byte, so Crash 'n Burn calls 31 LRform screens linear.
        (16, 0) if height % 2 == 0 => &[Order::Lrform, Order::Linear],
        (16, 1) => &[Order::Lrform],
        (16, 2) => &[Order::LrformSwapped],
        _ => &[Order::Linear],
    };
    let screen = Screen::new(size, depth.into(), orders, &Data::default());
    if width == 0 || height == 0 || stride < screen.stride {
        return Err(Error::damaged(
            0,
            format!("the image declares {width}x{height} in rows of {stride} bytes"),
        ));
    }
    Ok(Screen { stride, ..screen })
}

/// `screen` with the pixels of one `PDAT`.
pub(super) fn filled(screen: &Screen, pixels: Data, palette: Option<Palette>) -> Screen {
    let palette = palette.map(|palette| palette.iter().copied().map(colour::opaque).collect());
    Screen { pixels, palette, ..screen.clone() }
}
