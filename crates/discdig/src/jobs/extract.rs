//! Files onto the host, as they are stored.

use discdig_core::walk::{Job, Step, walk};
use discdig_core::{Data, Error, Finding, Node, Result, Scope};
use serde::Serialize;

use super::Taking;
use crate::output::{Output, Place, Written};

/// The unit in which a damaged file is rescued.
const SECTOR: usize = 2048;

/// One node, and the file that it became.
#[derive(Clone, Debug, Serialize)]
pub struct Extracted {
    /// The node.
    pub path: String,
    /// The file.
    #[serde(flatten)]
    pub written: Written,
}

/// Writes the files under `scope` into `output`; the members of `X` go under `X.d/`. A file that cannot be
/// read whole is written as `NAME.partial`, with zeros for what is missing.
pub fn extract(scope: &Scope, taking: Taking, output: &Output) -> Result<Vec<Extracted>> {
    walk(scope, &Extracting { scope, taking, output }, &Place::default())
}

struct Extracting<'a> {
    scope: &'a Scope,
    taking: Taking,
    output: &'a Output,
}

impl Job for Extracting<'_> {
    type State = Place;
    type Output = Extracted;

    fn enter(&self, node: &Node, place: &Place) -> Result<Step<Place, Extracted>> {
        let (takes, descends) = self.taking.decide(self.scope, node, place.is_top());
        let written = if takes { node.salvage(self.write(node, place))? } else { None };
        let output = written
            .map(|written| Extracted { path: self.scope.relative(node.address()).to_owned(), written });
        let folder = || if node.is_folder() { place.path(node) } else { place.extended(node, "d", false) };
        let inside = if descends { node.salvage(place.inside(node, folder()))? } else { None };
        if let Some(inside) = inside.as_ref().filter(|_| node.is_folder() && self.scope.only().is_none()) {
            self.output.folder(inside.folder())?;
        }
        Ok(Step { output, descend: inside })
    }
}

impl Extracting<'_> {
    fn write(&self, node: &Node, place: &Place) -> Result<Written> {
        let data = self.taking.bytes_of(node)?;
        match self.output.copy(&place.path(node), &data) {
            Err(error) if error.is_damage() => {
                self.rescue(node, &data, &place.extended(node, "partial", false), error)
            }
            written => written,
        }
    }

    fn rescue(&self, node: &Node, data: &Data, path: &str, cause: Error) -> Result<Written> {
        let mut missing = 0;
        let written = self.output.write(path, |sink| {
            for offset in (0..data.len()).step_by(SECTOR) {
                let piece = data.clamped(offset, SECTOR as u64);
                match piece.read_all() {
                    Ok(bytes) => sink.write_all(&bytes)?,
                    Err(_) => {
                        missing += piece.len();
                        sink.write_all(&[0; SECTOR][..piece.len() as usize])?;
                    }
                }
            }
            // A file of nothing but zeros would be no rescue.
            if missing == data.len() { Err(cause.clone().into()) } else { Ok(()) }
        })?;
        let message = format!(
            "{missing} of {} bytes cannot be read and are zeros in {}: {}",
            data.len(),
            written.file,
            cause.kind()
        );
        node.report(Finding::damage("file.partial", message));
        Ok(written)
    }
}
