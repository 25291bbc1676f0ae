//! Xbox 360 executables that hold no program.

use super::{padded, words};

/// A memory image with a type descriptor for each mangled name, and a page of zeros at its end.
pub fn unpacked_image(names: &[&str]) -> Vec<u8> {
    let header = [padded(*b"MZ", 0x3C), vec![0x40, 0, 0, 0], padded(*b"PE\0\0\xF2\x01", 0xC0)].concat();
    let descriptors =
        names.iter().flat_map(|name| padded([&words(&[0x8200_1000, 0]), name.as_bytes(), &[0]].concat(), 4));
    header.into_iter().chain(descriptors).chain([0; 0x1000]).collect()
}

/// A XEX2 file with Infinite Undiscovery's published header values, around an [`unpacked_image`]. The body is
/// never really encrypted.
pub fn xex(image: &[u8], claims_encryption: bool) -> Vec<u8> {
    const SECURITY: usize = 0x80;
    const BODY: usize = 0x400;
    let stored = &image[..image.len() - 0x1000];
    let with_size = |body: &[&[u8]]| [words(&[4 + body.concat().len() as u32]), body.concat()].concat();
    // These 15 bytes are real.
    let execution = [0, 0, 0, 2, 0, 0, 0, 2, 0x53, 0x51, 0x07, 0xDB, 0, 0, 1];
    let blocks = [
        (0x0000_02FF, with_size(&[b"535107DB", &words(&[0x82AB_0000, 159_023])])),
        (
            0x0000_03FF,
            with_size(&[&words(&[u32::from(claims_encryption) << 16 | 1, stored.len() as u32, 0x1000])]),
        ),
        (0x0001_03FF, with_size(&[&words(&[24, 2]), b"xam.xex\0xboxkrnl.exe\0\0\0\0"])),
        (0x0001_8002, words(&[0x00AE_6EBB, 0x4874_4044])),
        (0x0001_83FF, with_size(&[b"default.exe\0"])),
        (0x0002_00FF, with_size(&[b"XAPILIB\0", &words(&[2 << 16, 6534 << 16])])),
        (0x0004_0006, [&[0; 4][..], &execution, &[2, 0, 0, 0, 0]].concat()),
        (0x0004_0310, [&[0xFF, 0x0D, 0x0C, 0x0D, 0x0D, 0xFF, 4, 2, 2][..], &[0xFF; 55]].concat()),
        (0x0004_0404, vec![0x5E; 16]),
    ];
    let mut rest = vec![0; 0x184];
    for (offset, word) in [
        (0, 0x184),
        (4, image.len() as u32),
        (0x110, 0x8200_0000),
        (0x150, 0x5E5E_5E5E),
        (0x178, 0x00FF_0000),
    ] {
        rest[offset..offset + 4].copy_from_slice(&words(&[word]));
    }
    let mut table =
        vec![1, BODY as u32, 0, SECURITY as u32, blocks.len() as u32 + 1, 0x0001_0100, 0x821C_BA90];
    for (id, block) in blocks {
        table.extend([id, (SECURITY + rest.len()) as u32]);
        rest.extend(block);
    }
    let headers = [padded([&b"XEX2"[..], &words(&table)].concat(), SECURITY), rest].concat();
    [&padded(headers, BODY), stored].concat()
}
