//! Films of flat grey pictures that brighten, as MPEG-2 and as IPU. Sides are multiples of 16.

/// Binary digits as bytes, with zeros to fill the last. Spaces are passed over.
fn bits(digits: &str) -> Vec<u8> {
    let digits: Vec<_> = digits.bytes().filter(|&digit| digit != b' ').collect();
    let byte = |digits: &[u8]| (0..).zip(digits).map(|(place, digit)| (digit - b'0') << (7 - place)).sum();
    digits.chunks(8).map(byte).collect()
}

fn header(code: u8, digits: &str) -> Vec<u8> {
    [vec![0, 0, 1, code], bits(digits)].concat()
}

/// A run of intra macroblocks whose brightness is 160 + `frame`, for 32 frames. The first lacks its address.
fn macroblocks(count: usize, frame: usize) -> String {
    const REST: &str = "100 10 100 10 100 10 00 10 00 10";
    let first = format!("1 11110 {:06b} 10 {REST}", 32 + frame % 32);
    first + &format!(" 1 1 100 10 {REST}").repeat(count - 1)
}

/// An MPEG-2 elementary stream at 29.97 frames a second, each frame with its own sequence header.
pub fn mpeg2(width: usize, height: usize, frames: usize) -> Vec<u8> {
    let frame = |frame| {
        let mut headers = vec![
            header(0xB3, &format!("{width:012b} {height:012b} 0001 0100 {:018b} 1 {:010b} 000", 10_000, 112)),
            header(0xB5, "0001 01001000 1 01 00 00 000000000000 1 00000000 0 00 00000"),
            header(0xB8, "0 00000 000000 1 000000 000000 1 0"),
            header(0x00, "0000000000 001 1111111111111111 0"),
            header(0xB5, "1000 1111 1111 1111 1111 00 11 0 1 0 0 0 0 0 1 1 0"),
        ];
        let slice = format!("00001 0 1 {}", macroblocks(width / 16, frame));
        headers.extend((1..=height / 16).map(|row| header(row as u8, &slice)));
        headers.concat()
    };
    (0..frames).flat_map(frame).chain(header(0xB7, "")).collect()
}

/// An IPU movie. Every second frame has a whole byte of padding, as some real ones do.
pub fn ipu(width: usize, height: usize, frames: usize) -> Vec<u8> {
    let frame = |frame| {
        let picture = bits(&macroblocks(width / 16 * (height / 16), frame));
        [vec![0], picture, vec![0; frame % 2], header(0xB0, "")].concat()
    };
    let body: Vec<_> = (0..frames).flat_map(frame).chain(header(0xB1, "")).collect();
    let fields = [body.len() + 8, width | height << 16, frames].map(|field| (field as u32).to_le_bytes());
    [b"ipum", fields.as_flattened(), &body].concat()
}
