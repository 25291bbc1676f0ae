//! Several pictures laid out as one.

use discdig_core::media::{Picture, Rgba};
use discdig_core::{Result, limits};

/// A grid of equal cells with a line between them.
pub(crate) struct Sheet {
    pub columns: u32,
    /// The width and height of one cell.
    pub cell: [u32; 2],
    pub gap: u32,
}

impl Sheet {
    /// As near a square as `count` cells allow.
    pub fn square(count: usize, cell: [u32; 2], gap: u32) -> Self {
        let columns = (count as f64 * f64::from(cell[1]) / f64::from(cell[0].max(1))).sqrt().ceil() as usize;
        Self { columns: columns.min(count).max(1) as u32, cell, gap }
    }

    /// The top left corner of a cell of the sheet.
    pub fn corner(&self, index: usize) -> [u32; 2] {
        let (index, [width, height]) = (index as u32, self.cell);
        [index % self.columns * (width + self.gap), index / self.columns * (height + self.gap)]
    }

    /// Pastes `count` pictures on `ground`, taking them one at a time.
    pub fn draw(
        &self,
        count: usize,
        ground: Rgba,
        pictures: impl Iterator<Item = Result<Picture>>,
    ) -> Result<Picture> {
        let side = |cells: u64, cell: u32| {
            let len =
                cells.max(1).saturating_mul(u64::from(cell) + u64::from(self.gap)) - u64::from(self.gap);
            limits::within("the side of a sheet", len.max(1), limits::PIXELS).map(|len| len as u32)
        };
        let rows = (count as u64).div_ceil(self.columns.into());
        let mut sheet = Picture::new(side(self.columns.into(), self.cell[0])?, side(rows, self.cell[1])?)?;
        sheet.pixels_mut().fill(ground);
        for (index, picture) in pictures.take(count).enumerate() {
            let [x, y] = self.corner(index);
            sheet.paste(&picture?, x, y);
        }
        Ok(sheet)
    }
}
