//! MPEG-2 program streams as Sony's multiplexer writes them.

/// Bytes in a pack.
pub const PACK: usize = 16_384;
const PACKET: usize = 4096;
const PACK_HEADER: [u8; 14] = [0, 0, 1, 0xBA, 0x44, 0, 4, 0, 4, 1, 1, 0x22, 0x97, 0xF8];
const SYSTEM_HEADER: [u8; 15] = [0, 0, 1, 0xBB, 0, 9, 0x80, 0x91, 0x4B, 0, 0x21, 0x7F, 0xE0, 0xE7, 6];
const START: u64 = 6491;

/// ADPCM at 48,000 Hz, in blocks of 1,024 bytes, behind Sony's header.
pub fn ads(channels: u32, body: &[u8]) -> Vec<u8> {
    let fields = [24, 0x10, 48_000, channels, 1024, u32::MAX, u32::MAX].map(u32::to_le_bytes);
    [b"SShd", fields.as_flattened(), b"SSbd", &(body.len() as u32).to_le_bytes(), body].concat()
}

/// A movie.
pub struct Pss {
    /// An MPEG-2 elementary stream.
    pub video: Vec<u8>,
    /// What [`ads`] gives, or nothing.
    pub sound: Vec<u8>,
    /// How long after the video the sound is stamped to begin, in 90,000ths of a second.
    pub sound_delay: u64,
}

impl Pss {
    /// A movie whose streams begin together.
    pub fn new(video: Vec<u8>, sound: Vec<u8>) -> Self {
        Self { video, sound, sound_delay: 0 }
    }

    /// Its file. Whichever stream has the larger share left takes the next packet.
    pub fn bytes(&self) -> Vec<u8> {
        let (mut video, mut sound, mut file) = (&self.video[..], &self.sound[..], Vec::new());
        while !video.is_empty() || !sound.is_empty() {
            let end = file.len() + PACK;
            file.extend(PACK_HEADER);
            if end == PACK {
                file.extend(SYSTEM_HEADER);
            }
            // A packet leaves room for the header of a padding packet, or none.
            while end - file.len() >= 32 && !(video.is_empty() && sound.is_empty()) {
                let room = PACKET.min(end - file.len());
                let is_video =
                    !video.is_empty() && video.len() * self.sound.len() >= sound.len() * self.video.len();
                file.extend(if is_video {
                    let stamp = (video.len() == self.video.len()).then_some(START);
                    packet(0xE0, stamp, &[], &mut video, room)
                } else {
                    let stamp = (sound.len() == self.sound.len()).then_some(START + self.sound_delay);
                    packet(0xBD, stamp, &[0xFF, 0xA1, 0, 0], &mut sound, room)
                });
            }
            if let Some(padding) = (end - file.len()).checked_sub(6) {
                file.extend([0, 0, 1, 0xBE].into_iter().chain((padding as u16).to_be_bytes()));
                file.resize(end, 0xFF);
            }
        }
        file.extend([0, 0, 1, 0xB9]);
        file
    }
}

/// A packet that takes what fits from `stream`. Stuffing fills a `room` that it would all but fill.
fn packet(id: u8, stamp: Option<u64>, tag: &[u8], stream: &mut &[u8], room: usize) -> Vec<u8> {
    let mut fields = stamp.map_or(Vec::new(), |stamp| {
        let bits = 2 << 36 | (stamp >> 30) << 33 | (stamp >> 15 & 0x7FFF) << 17 | (stamp & 0x7FFF) << 1;
        (bits | 0x1_0001_0001).to_be_bytes()[3..].to_vec()
    });
    let capacity = room - 9 - fields.len() - tag.len();
    let payload;
    (payload, *stream) = stream.split_at(capacity.min(stream.len()));
    if capacity - payload.len() < 6 {
        fields.resize(fields.len() + capacity - payload.len(), 0xFF);
    }
    let len = (3 + fields.len() + tag.len() + payload.len()) as u16;
    let flags = [0x83, if stamp.is_some() { 0x80 } else { 0 }, fields.len() as u8];
    [&[0, 0, 1, id][..], &len.to_be_bytes(), &flags, &fields, tag, payload].concat()
}
