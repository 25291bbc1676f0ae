//! A whole format in one file: a made-up grey picture. docs/adding-a-format.md walks through it.

use discdig::media::Picture;
use discdig::{
    Audit, Check, Data, Evidence, Facts, Format, Layer, Media, Node, Opening, ReadAt, Result, Span, SpanKind,
    View, confirm,
};
use serde::Serialize;

static GREY: Format = Format {
    id: "grey",
    name: "Grey picture",
    evidence: Evidence::Published("made up for this example"),
    views: &[View::new("picture", "the picture").by_default()],
    checks: &[&ENDS_AT_PIXELS],
    sniff: |probe| probe.head.starts_with(b"GREY"),
    open,
    ..Format::BASE
};

static ENDS_AT_PIXELS: Check = Check::habit("grey.ends-at-pixels", "nothing follows the last pixel");

/// `GREY`, a width and a height of 16 bits each, then one byte for each pixel.
const HEADER: u64 = 8;

#[derive(Serialize)]
struct Size {
    width: u16,
    height: u16,
}

struct Grey {
    size: Size,
    pixels: Data,
    trailing: u64,
}

fn open(opening: &Opening<'_>) -> Result<Box<dyn Layer>> {
    let head = opening.probe.head;
    let size = Size { width: head.be_u16_at(4)?, height: head.be_u16_at(6)? };
    confirm(size.width > 0 && size.height > 0)?;
    let pixels = opening.data.slice(HEADER, u64::from(size.width) * u64::from(size.height))?;
    Ok(Box::new(Grey { trailing: opening.data.len() - HEADER - pixels.len(), size, pixels }))
}

impl Layer for Grey {
    fn facts(&self, _: &Node) -> Result<Facts> {
        Facts::of(&self.size)
    }

    fn spans(&self, _: &Node) -> Result<Vec<Span>> {
        Ok(vec![
            Span::new(SpanKind::Structure, "header", 0, HEADER),
            Span::new(SpanKind::Content, "pixels", HEADER, self.pixels.len()),
        ])
    }

    fn check(&self, _: &Node, audit: &mut Audit) -> Result<()> {
        let message = || format!("{} bytes follow the last pixel", self.trailing);
        audit.check(&ENDS_AT_PIXELS, self.trailing == 0, HEADER + self.pixels.len(), message);
        Ok(())
    }

    fn render(&self, _: &Node, _: &str) -> Result<Media> {
        let mut picture = Picture::new(self.size.width.into(), self.size.height.into())?;
        for (pixel, &grey) in picture.pixels_mut().iter_mut().zip(self.pixels.read_all()?.iter()) {
            *pixel = [grey, grey, grey, 255];
        }
        Ok(picture.into())
    }
}

fn main() -> Result<()> {
    let node = discdig::open_bytes("example.grey", b"GREY\0\x02\0\x01\x00\xFF!".to_vec()).read_as(&GREY)?;
    println!("{:?}", discdig::jobs::map(&node)?.kinds.kinds);
    let scope = node.into();
    discdig::jobs::verify(&scope)?.findings.iter().for_each(|finding| println!("{finding}"));
    println!("{} bytes of PNG", discdig::export::to_vec(discdig::views::render(&scope, None)?)?.len());
    Ok(())
}
