//! Pictures as PNG, and animations as APNG.

use std::io::{self, Write};

use discdig_core::Error;
use discdig_core::media::{Animation, Picture};

pub fn write(picture: &Picture, sink: impl Write) -> io::Result<()> {
    let mut writer = encoder(picture.width(), picture.height(), sink)?.write_header()?;
    writer.write_image_data(picture.pixels().as_flattened())?;
    Ok(writer.finish()?)
}

pub fn write_animation(animation: &Animation, sink: impl Write) -> io::Result<()> {
    let width = animation.frames.iter().map(Picture::width).max().unwrap_or(0);
    let height = animation.frames.iter().map(Picture::height).max().unwrap_or(0);
    let mut encoder = encoder(width, height, sink)?;
    encoder.set_animated(animation.frames.len() as u32, 0)?;
    encoder.set_frame_delay(animation.delay.as_millis().try_into().unwrap_or(u16::MAX), 1000)?;
    let mut writer = encoder.write_header()?;
    for frame in &animation.frames {
        let mut canvas = Picture::new(width, height)?;
        canvas.paste(frame, 0, 0);
        writer.write_image_data(canvas.pixels().as_flattened())?;
    }
    Ok(writer.finish()?)
}

fn encoder<W: Write>(width: u32, height: u32, sink: W) -> io::Result<png::Encoder<'static, W>> {
    if width == 0 || height == 0 {
        return Err(Error::unsupported("a picture with no pixels has no PNG").into());
    }
    let mut encoder = png::Encoder::new(sink, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    // Trying every filter on each row takes longer than it is worth: game art comes out only 3% smaller.
    encoder.set_filter(png::Filter::Paeth);
    Ok(encoder)
}
