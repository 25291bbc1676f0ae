//! Writes Xenosaga's mails, their list, event text and fixed tables.

use crate::Fixture;

/// `text` as the game stores it.
pub fn euc_jp(text: &str) -> Vec<u8> {
    encoding_rs::EUC_JP.encode(text).0.into_owned()
}

/// A grey JPEG of 8 by 8 pixels, with a comment that holds an end marker as a thumbnail would.
pub fn jpeg() -> Vec<u8> {
    let segment = |marker: u8, body: &[u8]| [&[0xFF, marker, 0, body.len() as u8 + 2], body].concat();
    let one_code = |class: u8| segment(0xC4, &[&[class, 1][..], &[0; 16]].concat());
    [
        vec![0xFF, 0xD8],
        segment(0xFE, &[0xFF, 0xD9]),
        segment(0xDB, &[&[0][..], &[1; 64]].concat()),
        segment(0xC0, &[8, 0, 8, 0, 8, 1, 1, 0x11, 0]),
        one_code(0x00),
        one_code(0x10),
        segment(0xDA, &[1, 1, 0, 0, 63, 0]),
        vec![0x3F, 0xFF, 0xD9],
    ]
    .concat()
}

/// A page with this `text`, which may hold control codes, and so many pictures. Mails 3 and 4 answer it.
pub fn page(text: &str, pictures: usize) -> Vec<u8> {
    let mut file = b"UML\0@@@@\x03\x04\0\0\x17\0\0\0\xF4\x01".to_vec();
    file.resize(0x60, 0);
    file.extend(euc_jp(text));
    file.push(0);
    for slot in 0..pictures {
        file.resize(file.len().next_multiple_of(16), 0);
        let offset = file.len() as u32;
        file[0x20 + 8 * slot..][..4].copy_from_slice(&offset.to_le_bytes());
        file.extend(jpeg());
    }
    file.resize(file.len().next_multiple_of(16), 0);
    file
}

/// A list of pages, each a number and its first two lines.
pub fn page_list(pages: &[(u32, &str, &str)]) -> Vec<u8> {
    let mut list = Vec::new();
    for (number, first, second) in pages {
        let lines = euc_jp(&format!("{first}\0{second}\0"));
        let mut record = [&number.to_le_bytes(), &page("", 0)[..0x60], &lines].concat();
        record.resize(record.len().next_multiple_of(4), 0);
        list.extend((record.len() as u32).to_le_bytes());
        list.extend(record);
    }
    [list, vec![0; 4]].concat()
}

/// A table of `size` bytes with each text at its offset, and zeros elsewhere.
pub fn table(size: usize, texts: &[(usize, &str)]) -> Vec<u8> {
    let mut file = vec![0; size];
    for &(offset, text) in texts {
        let text = euc_jp(text);
        file[offset..][..text.len()].copy_from_slice(&text);
    }
    file
}

/// Two speeches, of which the second is cut from the game.
pub const EVENT: &str = "\n<speech>01\n<char>UKUN\n<mot>2\n<msg>\n\\15\\2やあ\\37\nCaf#28?\\15\\0\\37\n</msg>\n</speech>\n\n\
    <memo>\n<speech>02\n<char>SHION\n<msg>\nNo.\\37\n</msg>\n</speech>\n</memo>\n";

/// A sound instance of each format that this module writes.
pub fn fixtures() -> Vec<Fixture> {
    let mail = page("Subject: \x0D\x02Tea\nSender: Ann\n\x0D\0お茶\n", 2);
    vec![
        Fixture::new("0002.uml", mail.clone()),
        Fixture::new("header.lst", page_list(&[(2, "Subject: \x0D\x02Tea", "Sender: Ann")]))
            .beside("0002.uml", mail),
        Fixture::new("event01.txt", euc_jp(EVENT)),
        Fixture::new("umntxt.bin", table(768, &[(0, "Kettle"), (32, "Boils\nwater.")])),
        Fixture::new("mapex.bin", table(1920, &[(0, "A lid."), (0x3C0, "Lid"), (0x540, "Kitchen")])),
    ]
}
