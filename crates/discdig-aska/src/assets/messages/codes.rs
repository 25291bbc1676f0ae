//! The glyph and control codes of a message.

use std::fmt;

use discdig_core::{Cursor, Error, Result};

const LONGEST_STRING: usize = 1024;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Code<'a> {
    Glyph(u16),
    /// A control, and the raw bytes that follow it.
    Control(u16, &'a [u8]),
}

impl<'a> Code<'a> {
    /// The next code; `None` at the end of the message.
    pub fn next(text: &mut Cursor<'a>) -> Result<Option<Self>> {
        let offset = text.position() as u64;
        let code = match text.u8()? {
            byte @ ..0x80 => u16::from(byte),
            low => u16::from(low & 0x7F) + 128 * u16::from(text.u8()?),
        };
        let len = match code {
            0 => return Ok(None),
            1..0x4000 => return Ok(Some(Self::Glyph(code))),
            0x4001 | 0x4009 | 0x4018 => 1,
            0x400A => 2,
            0x4003 | 0x4007 | 0x4008 | 0x400C | 0x400E => 4,
            0x4010 => {
                let end = text.rest().iter().take(LONGEST_STRING).position(|&byte| byte == 0);
                1 + end.ok_or_else(|| Error::damaged(offset, "the string of a control code has no end"))?
            }
            0x4000..=0x4019 => 0,
            _ => return Err(Error::unsupported(format!("control code {code:04X} is not known")).at(offset)),
        };
        Ok(Some(Self::Control(code, text.take(len)?)))
    }

    pub fn breaks_line(&self) -> bool {
        matches!(self, Self::Control(0x4000 | 0x4005, _))
    }
}

impl fmt::Display for Code<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Glyph(code) => write!(f, "{code}"),
            Self::Control(code, []) => write!(f, "<{code:04X}>"),
            Self::Control(code, bytes) => write!(f, "<{code:04X}:{}>", hex::encode_upper(bytes)),
        }
    }
}
